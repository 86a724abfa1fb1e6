package graph

import (
	"context"
	"fmt"
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"
	"strings"
)

// A kernel is given its inputs' own memory. If it wrote there, every later reader would see the change, and the op's
// own gradient is one. Nothing shows that before the kernel runs, so this file compares checksums around it.

// alwaysWatchedBytes bounds the inputs that the CPU checks in every run. It checks larger ones in runs 1, 2, 4, 8
// and so on, so that a kernel that reads a few voxels of a scan does not pay for all of it.
const alwaysWatchedBytes = 64 << 10

var checksumSeed = maphash.MakeSeed()

// isUsers reports whether a kernel comes from outside the library, whose own are tested against references.
func isUsers(k Kernel) bool {
	t := reflect.TypeOf(k)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	within, ours := strings.CutPrefix(t.PkgPath(), modulePath)
	return !ours || strings.HasPrefix(within, "examples/") || strings.HasSuffix(within, "_test")
}

func wroteInputError(l *launch, i int) error {
	return fmt.Errorf("its kernel %T changed In[%d], which other nodes and gradients read: "+
		"write the result to Out, or list a state that it updates in Call.State", l.kernel, i)
}

// A watch checks the inputs of one launch on the CPU. Those of the library's kernels have none.
type watch struct {
	in   []Buffer
	sums []uint64
	runs uint64
}

func newWatch(l *launch, in []Buffer) watch {
	if !isUsers(l.kernel) {
		return watch{}
	}
	return watch{in: slices.Clone(in), sums: make([]uint64, len(in))}
}

func (w *watch) due(i int) bool {
	return len(w.in[i].bytes) <= alwaysWatchedBytes || bits.OnesCount64(w.runs) == 1
}

func (w *watch) before() {
	w.runs++
	for i, b := range w.in {
		if w.due(i) {
			w.sums[i] = maphash.Bytes(checksumSeed, b.bytes)
		}
	}
}

// changed returns the index of an input that differs from what it was before, or -1.
func (w *watch) changed() int {
	for i, b := range w.in {
		if w.due(i) && w.sums[i] != maphash.Bytes(checksumSeed, b.bytes) {
			return i
		}
	}
	return -1
}

// runWatched is a run on a GPU that downloads the inputs of the user's kernels before and after each.
// That takes waits, so a program does it only once.
func (p *Program) runWatched(ctx context.Context, step func(i int) error) error {
	return p.runBy(ctx, 1, func(i int) error {
		l := p.plan.launches[i]
		if !isUsers(l.kernel) {
			return step(i)
		}
		before, err := p.checksums(l)
		if err != nil {
			return err
		}
		if err := step(i); err != nil {
			return err
		}
		after, err := p.checksums(l)
		for j := range after {
			if after[j] != before[j] {
				return fmt.Errorf("%s failed: %w", describe(l.node), wroteInputError(l, j))
			}
		}
		return err
	})
}

func (p *Program) checksums(l *launch) (sums []uint64, err error) {
	for _, v := range l.in {
		data, err := p.executable.peek(v.array)
		if err != nil {
			return nil, err
		}
		sums = append(sums, maphash.Bytes(checksumSeed, data))
	}
	return sums, nil
}

// readsByUsersKernel reports whether a launch needs watching.
func readsByUsersKernel(l *launch) bool { return len(l.in) > 0 && isUsers(l.kernel) }
