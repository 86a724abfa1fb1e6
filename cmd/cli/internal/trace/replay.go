package trace

import (
	"errors"
	"fmt"
	"math"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/volume"
)

// Replay runs the trace's actions on a case and returns it with every result filled in. An episode that ends
// before its actions do loses the steps that are left over. The device may be nil.
func (t Trace) Replay(c *volume.Case, rules env.Rules, device graph.Device) (_ Trace, err error) {
	e, err := env.New([]*volume.Case{c}, rules, env.Options{Lanes: 1, Device: device})
	if err != nil {
		return Trace{}, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	if n := len(e.Geometry().Channels); n != channels {
		return Trace{}, fmt.Errorf("a trace is of %d channels, not %d", channels, n)
	}
	runner, err := env.NewRunner(e)
	if err != nil {
		return Trace{}, err
	}
	replayed := Trace{Params: t.Params, Episodes: make([]Episode, len(t.Episodes)), given: t.given}
	for i, recorded := range t.Episodes {
		if replayed.Episodes[i], err = recorded.replay(runner); err != nil {
			return Trace{}, fmt.Errorf("episode %d: %w", i, err)
		}
	}
	return replayed, nil
}

func (recorded Episode) replay(runner *env.Runner) (Episode, error) {
	start := volume.Voxel{*recorded.Start[0], *recorded.Start[1], *recorded.Start[2]}
	first, err := runner.Reset(env.Start{Voxel: start, Reversed: recorded.Toward == "start"})
	if err != nil {
		return Episode{}, err
	}
	e := Episode{
		Start: recorded.Start, Toward: recorded.Toward, PathVoxels: int(first.PathVoxels[0]), Digest: digest(first.Observation),
		Steps: []Step{},
	}
	for _, given := range recorded.Steps {
		s, err := given.replay(runner)
		if err != nil {
			return Episode{}, err
		}
		if e.Steps = append(e.Steps, s); s.Done {
			break
		}
	}
	return e, nil
}

func (given Step) replay(runner *env.Runner) (Step, error) {
	var action [3]float32
	for i, a := range given.Action {
		if action[i] = float32(math.NaN()); a != nil {
			action[i] = float32(*a)
		}
	}
	result, err := runner.Step(action[:])
	if err != nil {
		return Step{}, err
	}
	observation, err := runner.FinalObservation()
	if err != nil {
		return Step{}, err
	}

	at := result.Position[0]
	s := Step{
		Action: given.Action, Position: volume.Voxel{int(at[0]), int(at[1]), int(at[2])},
		Reward: result.Reward[0], Terms: map[string]float32{},
		Done: result.Cause[0] != env.Running, Cause: result.Cause[0].String(),
		PathVoxels: int(result.PathVoxels[0]), Digest: digest(observation),
	}
	for name, values := range result.Terms {
		if s.Terms[name] = 0; values[0] != 0 { // never -0
			s.Terms[name] = values[0]
		}
	}
	if s.Done {
		s.FinalCoverage = result.Dice[0]
	}
	return s, nil
}

// channels is the number of patches that a trace has digests of.
const channels = 3

func digest(observation []float32) (sums [channels]float64) {
	const period = 251
	voxels := len(observation) / channels
	for i, value := range observation {
		sums[i/voxels] += float64(value) * float64(i%voxels%period+1)
	}
	return sums
}
