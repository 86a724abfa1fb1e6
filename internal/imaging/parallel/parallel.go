package parallel

import (
	"runtime"
	"sync"
)

// Ranges splits 0 to n-1 into one range per processor, calls do on each, and waits for all of them.
// The result of an item must not depend on the range it comes in.
func Ranges(n int, do func(lo, hi int)) {
	parts := min(n, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for part := range parts {
		wg.Go(func() { do(part*n/parts, (part+1)*n/parts) })
	}
	wg.Wait()
}

// Do runs the tasks at the same time and waits for all of them.
func Do(tasks ...func()) {
	var wg sync.WaitGroup
	for _, task := range tasks {
		wg.Go(task)
	}
	wg.Wait()
}
