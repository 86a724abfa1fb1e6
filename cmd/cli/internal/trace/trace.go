package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/clew/clew/env"
	"github.com/clew/clew/volume"
)

// A Trace is a list of episodes, with the settings of the rules that they ran under.
type Trace struct {
	Params   json.RawMessage `json:"params,omitempty"`
	Episodes []Episode       `json:"episodes"`

	given json.RawMessage // the whole file, with the keys that Clew does not know
}

// An Episode is replayed from its Start, Toward and each step's Action. The other fields are results.
type Episode struct {
	Start      []*int            `json:"start"`
	Toward     string            `json:"toward"` // "end" or "start"
	PathVoxels int               `json:"path_voxels"`
	Digest     [channels]float64 `json:"obs_digest"`
	Steps      []Step            `json:"steps"`
}

// A Step is an action and what came of it, before any reset.
type Step struct {
	Action     []*float64         `json:"action"` // null is NaN
	Position   volume.Voxel       `json:"pos"`
	Reward     float32            `json:"reward"`
	Terms      map[string]float32 `json:"terms"`
	Done       bool               `json:"done"`
	Cause      string             `json:"cause"`
	PathVoxels int                `json:"path_voxels"`
	// FinalCoverage is the Dice score on an episode's last step, and 0 before it.
	FinalCoverage float32 `json:"final_coverage"`
	// Digest is, for each channel of the observation, the sum of value[i] · (i%251 + 1).
	Digest [channels]float64 `json:"obs_digest"`
}

// Read reads a trace, and stores its params in rules, which must be a pointer.
func Read(path string, rules env.Rules) (Trace, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Trace{}, fmt.Errorf("read the trace: %w", err)
	}
	t, err := decode(text, rules)
	if err != nil {
		return Trace{}, fmt.Errorf("trace %s: %w", path, err)
	}
	return t, nil
}

func decode(text []byte, rules env.Rules) (t Trace, err error) {
	if t.given, err = normalise(text); err != nil {
		return t, err
	}
	if len(bytes.TrimSpace(t.given)) == 0 {
		return t, errors.New("the file is empty")
	}
	if err := json.Unmarshal(t.given, &t); err != nil {
		return t, explain(err, t.given)
	}
	if t.Episodes == nil {
		return t, errors.New(`it has no "episodes"`)
	}
	for i, e := range t.Episodes {
		if err := e.validate(); err != nil {
			return t, fmt.Errorf("episode %d: %w", i, err)
		}
	}
	if t.Params != nil {
		if err := decodeParams(t.Params, rules); err != nil {
			return t, fmt.Errorf("params: %w", err)
		}
	}
	return t, nil
}

func decodeParams(text []byte, rules env.Rules) error {
	// Decoding into an array would hide a wrong length.
	var patch struct {
		Size []*int `json:"patch_size_vox"`
	}
	if err := json.Unmarshal(text, &patch); err != nil || patch.Size != nil && len(patch.Size) != 3 || slices.Contains(patch.Size, nil) {
		return errors.New("they must be an object, in which patch_size_vox is 3 whole numbers")
	}
	// Decoding null would leave the default in place.
	var params map[string]any
	if err := json.Unmarshal(text, &params); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if params[name] == nil {
			return fmt.Errorf("%s is null or NaN: give it a value, or leave it out", name)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(rules); err != nil {
		return explain(err, nil)
	}
	return rules.Validate()
}

func (e Episode) validate() error {
	if len(e.Start) != 3 {
		return fmt.Errorf("start has %d numbers, want 3", len(e.Start))
	}
	if slices.Contains(e.Start, nil) {
		return errors.New("start holds null or NaN, want 3 whole numbers")
	}
	if e.Toward != "end" && e.Toward != "start" {
		return fmt.Errorf(`toward is %q, want "end" or "start"`, e.Toward)
	}
	for i, s := range e.Steps {
		if len(s.Action) != 3 {
			return fmt.Errorf("step %d: action has %d numbers, want 3", i, len(s.Action))
		}
	}
	return nil
}
