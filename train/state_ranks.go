package train

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/internal/ranks"
	"github.com/clew/clew/train/internal/checkpoint"
)

// Every rank holds the same weights, optimiser and clocks, and a snapshot has them once. The state of the episodes is
// each rank's own: rank 0's goes by its plain name, and another's has rankPrefix and its number in front.
const rankPrefix = "rank "

func prefixOf(rank int) string {
	if rank == 0 {
		return ""
	}
	return fmt.Sprint(rankPrefix, rank, "/")
}

func (t *Trainer) isOwn(state *G.Node) bool {
	return state.Value() != &t.rolloutClock && slices.Contains(t.rollout.State(), state)
}

// arrayName is what a snapshot calls a state of this rank.
func (t *Trainer) arrayName(state *G.Node) string {
	if t.isOwn(state) {
		return prefixOf(t.group.Rank()) + state.Name()
	}
	return state.Name()
}

func (s *snapshot) ranks() int { return 1 + len(s.OtherRanks) }

// gatherSnapshot returns, on rank 0, the snapshot of all the ranks. It checks that their weights are still the same.
func (t *Trainer) gatherSnapshot() (snapshot, error) {
	s, err := t.snapshot()
	if err != nil || t.group.Size() == 1 {
		return s, err
	}
	type part struct {
		Weights  uint32
		Snapshot []byte
	}
	var mine part
	for _, w := range t.weights {
		mine.Weights = crc32.Update(mine.Weights, crc32.IEEETable, memory.As[byte](graph.DataOf(w).([]float32)))
	}
	if rank := t.group.Rank(); rank > 0 {
		mine.Snapshot = s.encode(func(name string) bool { return strings.HasPrefix(name, prefixOf(rank)) })
	}
	parts, err := ranks.Gather(t.ranks(), mine)
	for rank := 1; rank < len(parts); rank++ {
		if parts[rank].Weights != mine.Weights {
			return s, fmt.Errorf("rank %d no longer has the weights of rank 0: give every rank the same kind of device and processor", rank)
		}
		theirs, err := decodeSnapshot(parts[rank].Snapshot)
		if err != nil {
			return s, err
		}
		s.OtherRanks = append(s.OtherRanks, theirs.tallies)
		maps.Copy(s.arrays, theirs.arrays)
	}
	return s, err
}

// scatterSnapshot gives each rank what it needs of rank 0's snapshot, which may be nil.
func scatterSnapshot(group *ranks.Group, s *snapshot) (*snapshot, error) {
	data, err := ranks.Scatter(group, func(rank int) []byte {
		if rank == 0 || s == nil {
			return nil
		}
		return s.encode(func(name string) bool {
			return !strings.HasPrefix(name, rankPrefix) || strings.HasPrefix(name, prefixOf(rank))
		})
	})
	if err != nil || data == nil {
		return s, err
	}
	return decodeSnapshot(data)
}

func (s *snapshot) encode(wanted func(name string) bool) []byte {
	var data bytes.Buffer
	_ = checkpoint.Write(&data, s, s.sortedArrays(wanted)) // if it fails, so does decodeSnapshot
	return data.Bytes()
}

func decodeSnapshot(data []byte) (s *snapshot, err error) {
	s = new(snapshot)
	if s.arrays, err = checkpoint.Read(data, s); err != nil {
		return nil, fmt.Errorf("another rank's state: %w", err)
	}
	return s, nil
}
