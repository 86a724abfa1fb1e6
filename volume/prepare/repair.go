package prepare

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/clew/clew/internal/imaging/curve"
	"github.com/clew/clew/volume"
)

// A mender repairs a mask in place, on the mask's own grid.
type mender struct {
	structure
	scan    *volume.Volume
	toScan  func(volume.Voxel) volume.Point
	repairs []volume.Repair

	labels []int32 // and sizes are the mask's pieces, or nil once it has changed
	sizes  []int
}

func newMender(s structure, scan *volume.Volume) *mender {
	return &mender{structure: s, scan: scan, toScan: between(s.affine, scan.Affine)}
}

// mend makes one piece of what is one tube, and then fills its holes.
func (m *mender) mend(ctx context.Context) error {
	for _, step := range []func(){m.joinCorners, m.fillBlankSlices, m.bridgeGaps} {
		if _, sizes := m.pieces(); len(sizes) > 1 && ctx.Err() == nil {
			step()
		}
	}
	for _, cavity := range m.Cavities() {
		m.add(volume.Filled, cavity, 0)
	}
	return ctx.Err()
}

func (m *mender) pieces() (labels []int32, sizes []int) {
	if m.labels == nil {
		m.labels, m.sizes = m.Pieces()
	}
	return m.labels, m.sizes
}

// add sets voxels, and records that as one repair if any was unset.
func (m *mender) add(kind volume.RepairKind, voxels []int, gapMM float64) {
	var sum r3.Vec
	count := 0.0
	for _, i := range voxels {
		if !m.Inside[i] {
			m.Inside[i], sum, count = true, r3.Add(sum, m.at(i)), count+1
		}
	}
	if count > 0 {
		m.labels = nil
		m.repairs = append(m.repairs, m.repair(kind, r3.Scale(1/count, sum), int(count)))
		m.repairs[len(m.repairs)-1].GapMM = roundDigits(gapMM, 3)
	}
}

func (s structure) repair(kind volume.RepairKind, at r3.Vec, voxels int) volume.Repair {
	return volume.Repair{Kind: kind, Position: curve.World(at), VolumeML: roundDigits(float64(voxels)*voxelML(s.affine), 3)}
}

// joinCorners joins pieces that touch by an edge or a corner, with all the voxels around it so as to favour no side.
func (m *mender) joinCorners() {
	labels, sizes := m.pieces()
	largest := int32(1 + slices.Index(sizes, slices.Max(sizes)))
	joints := map[[2]int32][]int{}
	var pairs [][2]int32
	for i, label := range labels {
		if label == 0 || label == largest {
			continue
		}
		for k := range 27 {
			step := volume.Voxel{k/9 - 1, k/3%3 - 1, k%3 - 1}
			other := labels[i+m.Shape.Index(step)]
			if other == 0 || other == label {
				continue
			}
			pair := [2]int32{min(label, other), max(label, other)}
			if joints[pair] == nil {
				pairs = append(pairs, pair)
			}
			for corner := range 8 {
				joints[pair] = append(joints[pair], i+m.Shape.Index(volume.Voxel{corner >> 2 * step[0], corner >> 1 & 1 * step[1], corner & 1 * step[2]}))
			}
		}
	}
	for _, pair := range pairs {
		m.add(volume.Joined, joints[pair], 0)
	}
}
