package tfevents

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// example returns the events of testdata/golden.py, and the file's length after each.
func example() (file []byte, ends [3]int) {
	at := time.UnixMilli(1_700_000_000_250)
	file = AppendStart(nil, at)
	ends[0] = len(file)
	file = AppendScalars(file, at, 64, []Scalar{{"charts/SPS", 1500}, {"losses/entropy", -0.75}})
	ends[1] = len(file)
	file = AppendScalars(file, at, 1<<33, []Scalar{{"reward/" + strings.Repeat("long", 40), 0}})
	ends[2] = len(file)
	return file, ends
}

func TestTheBytesAreTensorBoardsOwn(t *testing.T) {
	want, err := os.ReadFile("testdata/golden.tfevents")
	require.NoError(t, err)
	got, _ := example()
	assert.Equal(t, want, got)
}

func TestThroughStopsAtALaterStepOrAtDamage(t *testing.T) {
	file, ends := example()
	check := func(data []byte, last, wantLength int, wantSteps ...int) {
		t.Helper()
		length, steps, err := Through(bytes.NewReader(data), last)
		require.NoError(t, err)
		require.Equal(t, int64(wantLength), length)
		require.Equal(t, wantSteps, steps)
	}
	check(nil, 0, 0)
	check(file, 63, ends[0])
	check(file, 64, ends[1], 64)
	check(file, math.MaxInt, ends[2], 64, 1<<33)
	for i := ends[1]; i < ends[2]; i++ {
		flipped := slices.Clone(file)
		flipped[i] ^= 0x10
		check(flipped, math.MaxInt, ends[1], 64)
		check(file[:i], math.MaxInt, ends[1], 64)
	}
}
