package train

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/clew/clew/env"
	"github.com/clew/clew/graph"
	"github.com/clew/clew/train/internal/checkpoint"
)

// maskDtype marks an array that holds masks as ops.MaskStore encodes them.
const maskDtype = "mask"

// A snapshot is a Trainer between two iterations. Random numbers come from the seed and the clocks, so they have
// no state of their own.
type snapshot struct {
	Steps   int         `json:"steps"`
	Scaling env.Scaling `json:"scaling"`
	tallies
	OtherRanks []tallies `json:"other_ranks,omitempty"`

	arrays map[string]checkpoint.Array // by the names of the programs' states
}

// tallies are a rank's running sums. They go by name, so that a release can add a metric or a cause and still take up
// an older run.
type tallies struct {
	Totals  map[string]float64 `json:"totals"`
	Endings map[string]int64   `json:"endings"`
}

func (s *snapshot) sortedArrays(wanted func(name string) bool) (arrays []checkpoint.Array) {
	for _, name := range slices.Sorted(maps.Keys(s.arrays)) {
		if wanted == nil || wanted(name) {
			arrays = append(arrays, s.arrays[name])
		}
	}
	return arrays
}

// fetchState brings all that the programs write to the host, and returns what a snapshot holds of it as arrays.
// Asking the programs leaves no list to keep up to date. Of masks it brings what is drawn, unless the host is to write them.
func (t *Trainer) fetchState(toWrite bool) (arrays []*G.Node, err error) {
	values := slices.Clone(t.metricValues)
	for _, n := range slices.Concat(t.rollout.State(), t.update.State()) {
		// The next rollout fills the storage before anything reads it.
		dense, _ := n.Value().(*tensor.Dense)
		if slices.Contains(t.storage.tensors, dense) || slices.Contains(t.metricValues, n.Value()) {
			continue
		}
		arrays = append(arrays, n)
		if masks := t.env.Masks()[n.Name()]; masks == nil || toWrite {
			values = append(values, n.Value())
		} else if err := masks.Fetch(t.device); err != nil {
			return nil, err
		}
	}
	return arrays, t.device.Fetch(values...)
}

// elements returns a value's memory, as encoding/binary takes it.
func elements(v G.Value) any {
	if dense, ok := v.(*tensor.Dense); ok {
		return graph.DataOf(dense)
	}
	return v
}

// snapshot is of this rank alone.
func (t *Trainer) snapshot() (snapshot, error) {
	s := snapshot{
		Steps: t.steps(), Scaling: t.policy.Scaling,
		tallies: tallies{map[string]float64{}, map[string]int64{}}, arrays: map[string]checkpoint.Array{},
	}
	state, err := t.fetchState(false)
	if err != nil {
		return s, err
	}
	for _, n := range state {
		a := checkpoint.Array{Name: t.arrayName(n), Dtype: maskDtype}
		if _, taken := s.arrays[a.Name]; taken {
			return s, fmt.Errorf("two states are named %q: rename your own", a.Name)
		}
		if masks := t.env.Masks()[n.Name()]; masks != nil {
			a.Data, err = masks.MarshalBinary()
		} else {
			a.Dtype, a.Shape = n.Dtype().String(), n.Shape()
			a.Data, err = binary.Append(nil, binary.LittleEndian, elements(n.Value()))
		}
		if err != nil {
			return s, fmt.Errorf("the state %q: %w", a.Name, err)
		}
		s.arrays[a.Name] = a
	}
	for _, totals := range []*totals{&t.rolloutTotals, &t.updateTotals} {
		for i, name := range totals.names {
			// JSON has no infinity. A total that only reports, such as a sum of squares, may overflow in a sound run.
			if sum := totals.state.Float64s()[i]; !notFinite(sum) {
				s.Totals[name] = sum
			}
		}
	}
	for cause, n := range t.endings.Int64s() {
		s.Endings[env.Cause(cause).String()] = n
	}
	return s, nil
}

// restore must come before the first iteration: after it, the programs are Strict about uploads. From a snapshot of
// another number of ranks it takes all but the episodes under way.
func (t *Trainer) restore(s *snapshot) error {
	// Setting up has run the environment, and a device ignores what the host writes to state that it has not fetched.
	state, err := t.fetchState(true)
	if err != nil {
		return err
	}
	sameRanks, own := s.ranks() == t.group.Size(), tallies{}
	if sameRanks {
		own = append([]tallies{s.tallies}, s.OtherRanks...)[t.group.Rank()]
	}
	for _, n := range state {
		if !sameRanks && t.isOwn(n) {
			continue
		}
		if err := t.restoreArray(n, s.arrays); err != nil {
			return fmt.Errorf("the checkpoint's state %q: %w", n.Name(), err)
		}
	}
	for _, totals := range []*totals{&t.rolloutTotals, &t.updateTotals} {
		for i, name := range totals.names {
			totals.seen[i] = own.Totals[name]
		}
		copy(totals.state.Float64s(), totals.seen)
	}
	for cause := range t.endings.Size() {
		t.seenEndings[cause] = own.Endings[env.Cause(cause).String()]
	}
	copy(t.endings.Int64s(), t.seenEndings[:])
	t.iterations = s.Steps / t.config.PPO.transitions()
	return nil
}

func (t *Trainer) restoreArray(n *G.Node, arrays map[string]checkpoint.Array) error {
	a, found := arrays[t.arrayName(n)]
	switch masks := t.env.Masks()[n.Name()]; {
	case !found && n.Name() == "last move": // version 1 kept none, and no policy of its could see one
		clear(elements(n.Value()).([]int32))
		return nil
	case !found:
		return fmt.Errorf("it is not among its %d arrays", len(arrays))
	case masks != nil && a.Dtype == maskDtype:
		return masks.UnmarshalBinary(a.Data)
	case a.Dtype != n.Dtype().String() || !slices.Equal(a.Shape, n.Shape()) || len(a.Data) != binary.Size(elements(n.Value())):
		return fmt.Errorf("it is %d bytes of %s in the shape %v, want %v of shape %v", len(a.Data), a.Dtype, a.Shape, n.Dtype(), n.Shape())
	}
	_, err := binary.Decode(a.Data, binary.LittleEndian, elements(n.Value()))
	return err
}
