package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"unsafe"
)

// largeBytes is the least for which a collection takes far less time than filling the array.
const largeBytes = 32 << 20

// Large is make for an array that may be large. It collects first, so that the array can take the place of one that is
// dead: the runtime would collect only afterwards.
func Large[T any](n int) []T {
	var zero T
	if n*int(unsafe.Sizeof(zero)) >= largeBytes {
		runtime.GC()
	}
	return make([]T, n)
}

// Filled is Large with a value throughout.
func Filled[T any](n int, value T) []T {
	array := Large[T](n)
	if n > 0 {
		array[0] = value
	}
	// Bounded copies, since nothing can interrupt one.
	for done := 1; done < n; {
		done += copy(array[done:], array[:min(done, 1<<16)])
	}
	return array
}

// garbage returns the most that CollectOften lets gather beside a live heap.
func garbage(live int) int { return max(live/20, largeBytes) }

// CollectOften is for a program whose heap is a few huge arrays, and so is quick to collect. By default garbage grows as
// large as they are. It does nothing if the user has set GOGC.
func CollectOften() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

// retune runs after each collection, since it leaves an object for the next to find dead.
func retune(struct{}) {
	live := max(readMetrics("/gc/heap/live:bytes"), 1)
	debug.SetGCPercent(min(100*garbage(live)/live+1, 100))
	runtime.AddCleanup(new([64]byte), retune, struct{}{})
}
