package conv

import (
	"slices"

	"github.com/clew/clew/internal/simd"
)

const (
	// slabValues bounds what a slab reads and writes, at 256 KB: half of a small second-level cache.
	slabValues = 64 << 10
	// Small samples share a slab, up to slabVoxels in all, while that leaves fewSlabs for the threads.
	slabVoxels, fewSlabs = 512, 16
)

// An axis says how the destination depends on the source in one dimension. Position q of a phase is destination
// first + q*dstStep, and each tap takes it to source q*srcStep + offset.
type axis struct {
	kernel           int
	srcStep, dstStep int
	phases           []axisPhase
}

type axisPhase struct {
	first, count int
	taps         []axisTap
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

// A sweep is a correlation from one tensor to another, cut into slabs, with the tables that every slab shares.
type sweep struct {
	samples int
	window  window
	// dst has channels last. With planarDst that holds only for a slab's stage in the scratch.
	dst       layout
	planarDst bool
	// A sample has slabs slabs of slabPlanes positions in depth; the last may have fewer. If it has one, that holds
	// slabSamples samples.
	slabs, slabPlanes, slabSamples int
	// dstStep is the number of values from one slab's destination to the next.
	dstStep int
	// slabSteps is the number of rows times terms in all the products of a slab.
	slabSteps int
	phases    []phase
	// taps lists the kernel's indices phase by phase, which is the order of the packed weights.
	taps []int
	// kernelLen is the number of taps in the kernel, those that reach no phase included.
	kernelLen int
}

// A phase is a lattice of destination voxels that the same taps reach.
type phase struct {
	// planes is the depth of the lattice in a whole sample, and perPlane the number of its voxels in a plane.
	planes, perPlane int
	// srcAt and dstAt place its voxels in a slab's window and destination.
	srcAt, dstAt simd.Offsets
	// terms holds the offset of each tap and source channel, the channel varying fastest.
	terms simd.Offsets
	// termBlock is the number of terms that are summed at one time.
	termBlock int
	// firstTap is where its taps start in the sweep's list.
	firstTap int
}

func newSweep(samples int, src, dst layout, axes [3]axis) *sweep {
	planes, planarDst := 1, dst.planar
	dst.planar = false
	for planes < axes[0].positions() && slabLen(src, dst, axes, planes+1) <= slabValues {
		planes++
	}
	planes = evenBlock(axes[0].positions(), planes)
	s := &sweep{
		samples:     samples,
		window:      newWindow(src, axes, planes),
		dst:         dst,
		planarDst:   planarDst,
		slabSamples: 1,
		slabs:       ceilDiv(axes[0].positions(), planes),
		slabPlanes:  planes,
		kernelLen:   axes[0].kernel * axes[1].kernel * axes[2].kernel,
		dstStep:     dst.at(planes*axes[0].dstStep, 0, 0, 0),
	}
	if s.slabs == 1 {
		s.slabSamples = max(min(slabValues/slabLen(src, dst, axes, planes), slabVoxels/volume(dst.size), samples/fewSlabs), 1)
	}
	for _, d := range axes[0].phases {
		for _, h := range axes[1].phases {
			for _, w := range axes[2].phases {
				s.addPhase(axes, d, h, w)
			}
		}
	}
	return s
}

// slabLen returns the number of values that a slab of the given depth reads and writes.
func slabLen(src, dst layout, axes [3]axis, planes int) int {
	for a, n := range [3]int{planes, axes[1].positions(), axes[2].positions()} {
		_, src.size[a] = axes[a].reach(n)
	}
	return src.len() + dst.at(planes*axes[0].dstStep, 0, 0, 0)
}

func newWindow(src layout, axes [3]axis, planes int) window {
	w := window{src: src, view: src, step: planes * axes[0].srcStep}
	for a, x := range axes {
		w.origin[a], w.view.size[a] = x.reach(x.positions())
		w.copied = w.copied || w.origin[a] < 0 || w.origin[a]+w.view.size[a] > src.size[a]
	}
	_, w.depth = axes[0].reach(planes)
	w.view.size[0] = w.depth
	if !w.copied {
		w.view = src
	}
	return w
}

func (s *sweep) addPhase(axes [3]axis, d, h, w axisPhase) {
	view, origin := s.window.view, s.window.origin
	first := s.dst.at(d.first, h.first, w.first, 0)
	var srcAt, dstAt, terms []int
	for n := range s.slabSamples {
		for i := range min(s.slabPlanes, d.count) {
			for j := range h.count {
				for k := range w.count {
					srcAt = append(srcAt, n*view.len()+view.at(i*axes[0].srcStep, j*axes[1].srcStep, k*axes[2].srcStep, 0))
					dstAt = append(dstAt, n*s.dst.len()+first+s.dst.at(i*axes[0].dstStep, j*axes[1].dstStep, k*axes[2].dstStep, 0))
				}
			}
		}
	}
	firstTap := len(s.taps)
	for _, i := range d.taps {
		for _, j := range h.taps {
			for _, k := range w.taps {
				s.taps = append(s.taps, (i.index*axes[1].kernel+j.index)*axes[2].kernel+k.index)
				for c := range view.channels {
					terms = append(terms, view.at(i.offset-origin[0], j.offset-origin[1], k.offset-origin[2], c))
				}
			}
		}
	}
	s.slabSteps += len(srcAt) * len(terms) * simd.Panels(s.dst.channels)
	s.phases = append(s.phases, phase{
		planes:    d.count,
		perPlane:  h.count * w.count,
		srcAt:     simd.NewOffsets(srcAt),
		dstAt:     simd.NewOffsets(dstAt),
		terms:     simd.NewOffsets(terms),
		termBlock: evenBlock(len(terms), blockTerms),
		firstTap:  firstTap,
	})
}

// slabNanos returns a rough time for the products of one slab.
func (s *sweep) slabNanos() (nanos int) {
	for _, p := range s.phases {
		nanos += simd.ProductNanos(p.srcAt.Len(), p.terms.Len(), s.dst.channels)
	}
	return nanos
}
