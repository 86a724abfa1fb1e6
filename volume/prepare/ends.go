package prepare

import (
	"errors"

	"github.com/clew/clew/internal/memory"
	"github.com/clew/clew/volume"
)

// endNames go with arrays of the two ends.
var endNames = [2]string{"start", "end"}

// findEnds returns the start and the end, as far as anything but the mask's shape tells them, and reports where
// each came from.
func (m *member) findEnds(s Subject, piece structure, depthMM []float32, neighbours *[2]neighbour) (ends [2]*volume.World, err error) {
	ends = [2]*volume.World{s.Start, s.End}
	if s.Centerline != nil {
		if err := m.followCenterline(s, piece); err != nil {
			return ends, err
		}
	}
	for i, from := range []*string{&m.StartFrom, &m.EndFrom} {
		switch {
		case ends[i] != nil:
			*from = "given"
		case m.centerline != nil:
			*from, ends[i] = "centerline", &m.centerline[i*(len(m.centerline)-1)]
		case neighbours != nil:
			n := neighbours[i]
			at, contacts, err := n.junction(piece, depthMM, ends[1-i])
			if _, noRoom := errors.AsType[*memory.NoRoomError](err); noRoom { // the ends must not depend on the machine
				return ends, err
			} else if err != nil {
				*from = "mask"
				m.warnf("%s: the %s is a tip of the mask, and may not be the organ's, since %v", m.Seg, endNames[i], err)
				continue
			}
			*from, ends[i] = n.name, &at
			if contacts > 1 {
				m.warnf("%s: the %s touches the small bowel in %d places; check the %s, which is at the one farthest along it", m.Seg, n.name, contacts, endNames[i])
			}
		default:
			*from = "mask"
		}
	}
	return ends, nil
}
