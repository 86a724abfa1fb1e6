package ops

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clew/clew/graph"
	"github.com/clew/clew/internal/memory"
)

// Fetch brings what is drawn to the host, for MarshalBinary, and leaves the unused pools on the device. Before
// UnmarshalBinary, fetch the whole state instead.
func (s *MaskStore) Fetch(device graph.Device) error {
	lanes, err := s.lanes()
	if err != nil {
		return err
	}
	part := func(lane, word, bytes int) [2]int {
		at := 8 * (lane*s.layout.words() + word)
		return [2]int{at, at + bytes}
	}
	var headers, bricks [][2]int
	for lane := range lanes {
		headers = append(headers, part(lane, 0, binary.Size(maskHeader{})))
	}
	if err := device.FetchParts(s.words, headers...); err != nil {
		return err
	}
	for lane, m := range lanes {
		bricks = append(bricks, part(lane, s.layout.ownersAt(), 4*int(m.used)), part(lane, s.layout.poolAt(), binary.Size(brick{})*int(m.used)))
	}
	return device.FetchParts(s.words, bricks...)
}

// MarshalBinary returns what is drawn, as little-endian 64-bit words. For each lane they are the three counts of
// MaskCounts and the number of bricks, and then each brick's place in its volume and its 8 words, in order of place.
// It reads the host's memory, so call Fetch first.
func (s *MaskStore) MarshalBinary() ([]byte, error) {
	lanes, err := s.lanes()
	if err != nil {
		return nil, err
	}
	var words []uint64
	for _, m := range lanes {
		words = append(words, uint64(m.voxels), uint64(m.inRegion), uint64(m.full), uint64(m.used))
		// The order in which bricks were taken depends on the device, and means nothing.
		bricks := map[uint32]*brick{}
		for slot, place := range m.owners[:m.used] {
			bricks[place] = &m.pool[slot]
		}
		for _, place := range slices.Sorted(maps.Keys(bricks)) {
			words = append(append(words, uint64(place)), bricks[place][:]...)
		}
	}
	return binary.Append(nil, binary.LittleEndian, words)
}

// UnmarshalBinary replaces the masks with those that MarshalBinary gave for a store of the same shapes and lanes.
// After an error they are unchanged.
func (s *MaskStore) UnmarshalBinary(data []byte) error {
	lanes, err := s.lanes()
	if err != nil {
		return err
	}
	saved, err := s.layout.decode(data, len(lanes))
	if err != nil {
		return err
	}
	for lane, m := range lanes {
		m.clear()
		m.voxels, m.inRegion, m.full = saved[lane].voxels, saved[lane].inRegion, saved[lane].full
		for _, b := range saved[lane].bricks {
			*m.claim(b.place) = b.words
		}
	}
	return nil
}

// A savedMask is one lane as MarshalBinary gave it.
type savedMask struct {
	voxels, inRegion, full int64
	bricks                 []savedBrick
}

type savedBrick struct {
	place int
	words brick
}

func (l maskLayout) decode(data []byte, lanes int) ([]savedMask, error) {
	short := false
	next := func() (word uint64) {
		if short = short || len(data) < 8; !short {
			word, data = binary.LittleEndian.Uint64(data), data[8:]
		}
		return word
	}
	saved := make([]savedMask, lanes)
	for lane := range saved {
		m := &saved[lane]
		m.voxels, m.inRegion, m.full = int64(next()), int64(next()), int64(next())
		bricks := next()
		if bricks > uint64(l.poolLen) {
			return nil, fmt.Errorf("the mask of lane %d has %d bricks, and its pool holds %d", lane, bricks, l.poolLen)
		}
		for range bricks {
			place := next()
			if place >= uint64(l.tableLen) {
				return nil, fmt.Errorf("the mask of lane %d has a brick at place %d of %d", lane, place, l.tableLen)
			}
			b := savedBrick{place: int(place)}
			for i := range b.words {
				b.words[i] = next()
			}
			m.bricks = append(m.bricks, b)
		}
	}
	if short || len(data) > 0 {
		return nil, fmt.Errorf("the data is not that of %d masks", lanes)
	}
	return saved, nil
}

func (s *MaskStore) lanes() ([]laneMask, error) {
	if s == nil || s.words == nil {
		return nil, errors.New("the store was not made by NewMaskStore")
	}
	lanes := make([]laneMask, s.words.Shape()[0])
	for i := range lanes {
		lanes[i] = s.layout.lane(memory.As[uint64](s.words.Int64s()), i)
	}
	return lanes, nil
}
