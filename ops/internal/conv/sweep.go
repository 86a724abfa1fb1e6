package conv

const (
	// slabValues bounds what a slab reads and writes, at 256 KB: half of a small second-level cache.
	slabValues = 64 << 10
	// Small samples share a slab, up to slabVoxels in all, while that leaves fewSlabs for the threads.
	slabVoxels, fewSlabs = 512, 16
	// maxPhases bounds the cutting of phases at the source's faces. A kernel of 3 makes 27. Wider ones would make
	// many of a few voxels, each with its own tables, so they read a padded copy.
	maxPhases = 64
)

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
	// slabSteps is the number of rows times terms times panels in the products of an average slab, and slabNanos a
	// rough time for them.
	slabSteps, slabNanos int
	phases               []phase
	// slots has the place of each tap of the kernel in the packed weights. Those of one stride's phase lie together.
	slots []int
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
		slots:       make([]int, axes[0].kernel*axes[1].kernel*axes[2].kernel),
		dstStep:     dst.at(planes*axes[0].dstStep, 0, 0, 0),
	}
	if s.slabs == 1 {
		s.slabSamples = max(min(slabValues/slabLen(src, dst, axes, planes), slabVoxels/volume(dst.size), samples/fewSlabs), 1)
	}
	// A tap that reaches no phase keeps the last slot, which is then nobody's.
	slot := 0
	for i := range s.slots {
		s.slots[i] = len(s.slots) - 1
	}
	eachPhase(axes, func(d, h, w axisPhase) {
		eachTap(axes, d, h, w, func(index int, _ [3]int) { s.slots[index], slot = slot, slot+1 })
	})

	within := [3]axis{axes[0].withinSource(src.size[0]), axes[1].withinSource(src.size[1]), axes[2].withinSource(src.size[2])}
	if len(within[0].phases)*len(within[1].phases)*len(within[2].phases) <= maxPhases {
		axes, s.window.copied = within, false
	}
	if !s.window.copied {
		s.window.view = src
	}
	eachPhase(axes, func(d, h, w axisPhase) { s.addPhase(axes, d, h, w) })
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
	return w
}
