package conv

import "slices"

// An axis says how the destination depends on the source in one dimension. Position q of a phase is destination
// first + q*dstStep, and each tap takes it to source q*srcStep + offset.
type axis struct {
	kernel           int
	srcStep, dstStep int
	phases           []axisPhase
}

// An axisPhase has count positions, the least being from. Its taps are in the order of their offsets.
type axisPhase struct {
	first, from, count int
	taps               []axisTap
}

// An axisTap has an index in the kernel.
type axisTap struct{ index, offset int }

// positions returns the count of the first phase, which is the longest.
func (x axis) positions() int { return x.phases[0].count }

// reach returns the least offset of any tap, and how many source voxels n positions span from there.
func (x axis) reach(n int) (origin, span int) {
	var offsets []int
	for _, p := range x.phases {
		for _, t := range p.taps {
			offsets = append(offsets, t.offset)
		}
	}
	if len(offsets) == 0 {
		offsets = []int{0}
	}
	origin = slices.Min(offsets)
	return origin, (n-1)*x.srcStep + slices.Max(offsets) - origin + 1
}

// withinSource returns the axis without the taps that fall outside a source of the given size. Each phase is cut into
// runs of positions that keep the same taps.
func (x axis) withinSource(size int) axis {
	var runs []axisPhase
	for _, p := range x.phases {
		for q := range p.count {
			taps := slices.DeleteFunc(slices.Clone(p.taps), func(t axisTap) bool {
				at := q*x.srcStep + t.offset
				return at < 0 || at >= size
			})
			if q == 0 || !slices.Equal(taps, runs[len(runs)-1].taps) {
				runs = append(runs, axisPhase{first: p.first, from: q, taps: taps})
			}
			runs[len(runs)-1].count++
		}
	}
	x.phases = runs
	return x
}

// eachPhase visits every combination of the axes' phases.
func eachPhase(axes [3]axis, visit func(d, h, w axisPhase)) {
	for _, d := range axes[0].phases {
		for _, h := range axes[1].phases {
			for _, w := range axes[2].phases {
				visit(d, h, w)
			}
		}
	}
}

// eachTap visits the taps of a combination of phases, with their indices in the kernel and their offsets.
func eachTap(axes [3]axis, d, h, w axisPhase, visit func(index int, offset [3]int)) {
	for _, i := range d.taps {
		for _, j := range h.taps {
			for _, k := range w.taps {
				visit((i.index*axes[1].kernel+j.index)*axes[2].kernel+k.index, [3]int{i.offset, j.offset, k.offset})
			}
		}
	}
}
