// Package kerneltest holds the checks that every CPU kernel must pass: it stays inside its buffers, ignores what
// they held, gives the same bits however it is split and at either vector width, and allocates nothing.
package kerneltest

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clew/clew/internal/simd/internal/isa"
	"github.com/clew/clew/internal/simd/work"
)

const (
	// poisonBits is a NaN that no arithmetic on numbers yields. It spoils any result that reads it.
	poisonBits = 0x7fc0dead
	// guardLen is odd, so that buffers are misaligned.
	guardLen = 37
)

// Poisoned returns n NaNs between guards that are checked when the test ends.
func Poisoned(t testing.TB, n int) []float32 {
	all := make([]float32, n+2*guardLen)
	poison(all)
	t.Cleanup(func() {
		require.True(t, Untouched(all[:guardLen]), "written before a buffer of %d", n)
		require.True(t, Untouched(all[guardLen+n:]), "written after a buffer of %d", n)
	})
	return all[guardLen : guardLen+n : guardLen+n]
}

// Untouched reports whether values still hold what Poisoned put there.
func Untouched(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return math.Float32bits(v) != poisonBits })
}

func poison(values []float32) {
	for i := range values {
		values[i] = math.Float32frombits(poisonBits)
	}
}

// Random returns n values between -1 and 1, guarded as by Poisoned.
func Random(t testing.TB, rng *rand.Rand, n int) []float32 {
	return Randomize(rng, Poisoned(t, n))
}

// Randomize fills values with numbers between -1 and 1, and returns it.
func Randomize(rng *rand.Rand, values []float32) []float32 {
	for i := range values {
		values[i] = 2*rng.Float32() - 1
	}
	return values
}

// Thin sets about the given share of values to zero, and returns it.
func Thin(rng *rand.Rand, values []float32, share float32) []float32 {
	for i := range values {
		if rng.Float32() < share {
			values[i] = 0
		}
	}
	return values
}

// RequireClose demands that each value be within tolerance of the one wanted.
func RequireClose(t testing.TB, want []float64, got []float32, tolerance float64, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	for i, w := range want {
		if !(math.Abs(float64(got[i])-w) <= tolerance) {
			require.Failf(t, "not close", "%s[%d] is %v, want %v within %.2g", name, i, got[i], w, tolerance)
		}
	}
}

// RequireSameBits demands that two slices be equal bit for bit.
func RequireSameBits(t testing.TB, want, got []float32, name string) {
	t.Helper()
	require.Len(t, got, len(want), name)
	for i, w := range want {
		if math.Float32bits(got[i]) != math.Float32bits(w) {
			require.Failf(t, "bits differ", "%s: element %d is %v, want %v", name, i, got[i], w)
		}
	}
}

// Run runs the tasks whole, then item by item backwards, then on three threads, each time from a poisoned
// workspace and outputs. If that was under AVX-512, it also runs them under AVX2. It demands equal bits and no
// allocation, and leaves the results in the outputs.
func Run(t testing.TB, tasks []work.Task, workspace []float32, outputs ...[]float32) {
	t.Helper()
	results := func(run func(i int, task *work.Task)) []float32 {
		poison(workspace)
		for _, out := range outputs {
			poison(out)
		}
		for i := range tasks {
			run(i, &tasks[i])
		}
		return slices.Concat(outputs...)
	}
	scratch := make([][]float32, len(tasks))
	for i, task := range tasks {
		scratch[i] = alignedScratch(t, task.Scratch)
	}

	whole := func(i int, task *work.Task) { task.Run(scratch[i], 0, task.Items) }
	want := results(whole)
	RequireSameBits(t, want, results(func(i int, task *work.Task) {
		for item := task.Items; item > 0; item-- {
			poison(scratch[i])
			task.Run(scratch[i], item-1, item)
		}
	}), "item by item")

	pool := work.NewPool(3)
	shared := results(func(_ int, task *work.Task) { pool.Run(task) })
	pool.Close()
	RequireSameBits(t, want, shared, "on three threads")

	if isa.AVX512 {
		RequireSameBits(t, WithoutAVX512(func() []float32 { return results(whole) }), want, "AVX-512 against AVX2")
	}

	require.Zero(t, testing.AllocsPerRun(2, func() {
		for i := range tasks {
			whole(i, &tasks[i])
		}
	}), "allocations")
}

// alignedScratch returns poisoned scratch with the alignment that a pool gives it.
func alignedScratch(t testing.TB, n int) []float32 {
	const line = 16
	all := Poisoned(t, n+line)
	skip := int(-uintptr(unsafe.Pointer(&all[0])) / 4 % line)
	return all[skip : skip+n : skip+n]
}

// Bench times the tasks on GOMAXPROCS threads. It reports the best run, which other load disturbs least, in
// milliseconds and as billions of the given amount a second.
func Bench(b *testing.B, tasks []work.Task, amount int, unit string) {
	pool := work.NewPool(runtime.GOMAXPROCS(0))
	defer pool.Close()
	best := time.Duration(math.MaxInt64)
	for b.Loop() {
		start := time.Now()
		for i := range tasks {
			pool.Run(&tasks[i])
		}
		best = min(best, time.Since(start))
	}
	b.ReportMetric(best.Seconds()*1e3, "best-ms")
	b.ReportMetric(float64(amount)/float64(best.Nanoseconds()), unit)
}

// Operand returns n random values for a benchmark, aligned as the allocator aligns them.
func Operand(n int) []float32 {
	return Randomize(rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n))
}
