package cpu

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/clew/clew/graph/internal/plan"
)

// A kernel is given its inputs' own memory. If it wrote there, every later reader would see the change, and the op's
// own gradient is one. Nothing shows that before the kernel runs, so this file compares checksums around it.

var checksumSeed = maphash.MakeSeed()

// alwaysWatchedBytes bounds the inputs that the CPU checks in every run. It checks larger ones in runs 1, 2, 4, 8
// and so on, so that a kernel that reads a few voxels of a scan does not pay for all of it.
const alwaysWatchedBytes = 64 << 10

// A watch checks the inputs of one launch on the CPU. Those of the library's kernels have none.
type watch struct {
	in   [][]byte
	sums []uint64
	runs uint64
}

func newWatch(l *plan.Launch, in [][]byte) watch {
	if !plan.IsUsers(l.Kernel) {
		return watch{}
	}
	return watch{in: slices.Clone(in), sums: make([]uint64, len(in))}
}

func (w *watch) due(i int) bool {
	return len(w.in[i]) <= alwaysWatchedBytes || bits.OnesCount64(w.runs) == 1
}

func (w *watch) before() {
	w.runs++
	for i, b := range w.in {
		if w.due(i) {
			w.sums[i] = maphash.Bytes(checksumSeed, b)
		}
	}
}

// changed returns the index of an input that differs from what it was before, or -1.
func (w *watch) changed() int {
	for i, b := range w.in {
		if w.due(i) && w.sums[i] != maphash.Bytes(checksumSeed, b) {
			return i
		}
	}
	return -1
}
