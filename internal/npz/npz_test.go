package npz

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func save(t *testing.T, file []byte) string {
	path := filepath.Join(t.TempDir(), "a.npz")
	require.NoError(t, os.WriteFile(path, file, 0o666))
	return path
}

func TestRoundTripAndDamage(t *testing.T) {
	want := make([]float64, 50*701)
	for i := range want {
		want[i] = float64(i) / 7
	}
	var file bytes.Buffer
	require.NoError(t, Write(&file, []Entry{{"ramp", []int{50, 701}, want}, {"note", nil, "1.5 µm"}}))

	path := save(t, file.Bytes())
	shape, got, err := Load(path, "ramp")
	require.NoError(t, err)
	assert.Equal(t, []int{50, 701}, shape)
	assert.Equal(t, want, got)

	a, err := Open(path)
	require.NoError(t, err)
	defer a.Close()
	assert.Equal(t, []string{"note", "ramp"}, a.Names())
	note, err := a.Text("note")
	require.NoError(t, err)
	assert.Equal(t, "1.5 µm", note)

	file.Bytes()[file.Len()/2] ^= 1
	_, _, err = Load(save(t, file.Bytes()), "ramp")
	assert.ErrorContains(t, err, "a.npz: array ramp")
}

func TestUnusableDtypesAreNamed(t *testing.T) {
	for want, descr := range map[string]string{`"O"`: "'|O'", `"c16"`: "'<c16'", `"M8"`: "'<M8[ns]'", "structured": "[('a', '<f4')]"} {
		_, err := parseHeader("{'descr': " + descr + ", 'fortran_order': False, 'shape': (2,), }")
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadArray(f *testing.F) {
	plain := append(header(">i2", []int{2, 3, 1}), make([]byte, 12)...)
	f.Add(plain)
	f.Add(bytes.Replace(plain, []byte("False"), []byte("True "), 1))
	f.Add(append(header("<U1", nil), 'a', 0, 0, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := readArray(bytes.NewReader(data))
		if err != nil {
			return
		}
		if a.isText() {
			a.text()
			return
		}
		n := 1
		for _, size := range a.shape {
			n *= size
		}
		require.Len(t, values(a, func(v float64) float64 { return v }), n)
	})
}
