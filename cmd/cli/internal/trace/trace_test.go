package trace

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/clew/clew/env"
)

func TestWhatPythonAndWindowsWriteIsRead(t *testing.T) {
	const text = `{"note": "NaN \" 4.0", "params": {"max_steps_in_episode": 30.0, "r_val1": 1.05},` + "\r\n" +
		`"episodes": [{"start": [10.0, 0.0, 3], "toward": "end", "steps": [{"action": [NaN, 1.0e-1, 1.0]}]}]}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, text := range []string{text, "\uFEFF" + text, wide} {
		rules, want := env.Reference(), env.Reference()
		got, err := decode([]byte(text), &rules)
		require.NoError(t, err)
		want.MaxSteps, want.RVal1 = 30, 1.05
		assert.Equal(t, want, rules)
		assert.Equal(t, []*int{new(10), new(0), new(3)}, got.Episodes[0].Start)
		assert.Equal(t, []*float64{nil, new(0.1), new(1.0)}, got.Episodes[0].Steps[0].Action)
		written, err := json.Marshal(got)
		require.NoError(t, err)
		assert.Contains(t, string(written), `"note":"NaN \" 4.0"`)
	}
}

func TestABadTraceNamesItsFault(t *testing.T) {
	episode := func(fields string) string { return `{"episodes": [{` + fields + `}]}` }
	params := func(fields string) string { return `{"episodes": [], "params": {` + fields + `}}` }
	for text, message := range map[string]string{
		"":                                     "the file is empty",
		"{\n\n,}":                              "line 3: it is not JSON",
		"[]":                                   "it has a JSON array, want an object",
		"{}":                                   `it has no "episodes"`,
		episode(`"start": [1, 2]`):             "episode 0: start has 2 numbers",
		episode(`"start": [1, 2, null]`):       "episode 0: start holds null",
		episode("\n" + `"start": [1, 2, 3.5]`): "line 2: start has a JSON number 3.5, want a whole number",
		episode(`"start": [1, 2, 3]`):          `episode 0: toward is ""`,
		episode(`"start": [1, 2, 3], "toward": "end", "steps": [{}]`): "episode 0: step 0: action has 0 numbers",
		params(`"r_val3": 1`):                    `params: these rules have no setting "r_val3"`,
		params(`"r_val1": NaN`):                  "params: r_val1 is null or NaN",
		params(`"r_val1": "NA"`):                 "params: r_val1 has a JSON string, want a number",
		params(`"r_val1": -1`):                   "params: r_val1 is -1",
		params(`"patch_size_vox": [8, 8]`):       "patch_size_vox is 3 whole numbers",
		params(`"patch_size_vox": [8, 8, null]`): "patch_size_vox is 3 whole numbers",
	} {
		_, err := decode([]byte(text), new(env.Reference()))
		assert.ErrorContains(t, err, message)
	}
}
