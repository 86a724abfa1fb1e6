package memory

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
)

// A limit is a bound on the process's memory, with what sets it.
type limit struct {
	bytes uint64
	words string // with a verb for the size
	// cost returns what counts against the limit if the heap, which has so many bytes in use, is to hold more.
	cost func(inUse, more int) int
}

const installedWords = "this machine's %s of memory"

var processLimits = sync.OnceValue(findLimits)

// resident is the cost of a heap in memory: the program itself, and garbage as [CollectOften] bounds it.
func resident(inUse, more int) int {
	const program = 48 << 20
	return program + inUse + more + garbage(inUse+more)
}

// Free returns the bytes that other programs leave now, swap included, where the system says.
func Free() (bytes int, known bool) { return freeIn(os.DirFS("/")) }

func freeIn(root fs.FS) (bytes int, known bool) {
	values := numbersIn(root, "proc/meminfo")
	available, known := values["MemAvailable:"]
	return 1024 * (available + values["SwapFree:"]), known
}

// numbersIn reads a file of names and numbers, as Linux has them.
func numbersIn(root fs.FS, file string) map[string]int {
	values := map[string]int{}
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		var name string
		var n int
		if _, err := fmt.Sscan(line, &name, &n); err == nil {
			values[name] = n
		}
	}
	return values
}

// CheckFits returns an error if the process is known to have no room for so many bytes beside those that it uses. The
// error gives what it would need in all. An allocation that the system refuses ends the process, and cannot be
// recovered from, so ask first, and for the whole of a job.
func CheckFits(bytes int) error {
	const trifle = 1 << 20
	if bytes < trifle || checkLimits(processLimits(), heapInUse(), bytes) == nil {
		return nil
	}
	runtime.GC()
	return checkLimits(processLimits(), heapInUse(), bytes)
}

func checkLimits(limits []limit, inUse, more int) error {
	for _, l := range limits {
		if need := l.cost(inUse, more); l.bytes > 0 && uint64(need) > l.bytes {
			return &NoRoomError{need, l}
		}
	}
	return nil
}

// A NoRoomError is the error of [CheckFits].
type NoRoomError struct {
	need  int
	limit limit
}

func (e *NoRoomError) Error() string {
	const roundUp = 120e6 // so that what is printed is enough, also for a run that reserves one more arena
	return fmt.Sprintf("it needs about %s, which is more than "+e.limit.words, Size(e.need+roundUp), Size(int(e.limit.bytes)))
}

func heapInUse() int { return readMetrics("/memory/classes/heap/objects:bytes") }

// readMetrics returns the sum of some of the runtime's figures.
func readMetrics(names ...string) (sum int) {
	samples := make([]metrics.Sample, len(names))
	for i, name := range names {
		samples[i].Name = name
	}
	metrics.Read(samples)
	for _, s := range samples {
		sum += int(s.Value.Uint64())
	}
	return sum
}

// Size words a number of bytes for a person.
func Size(bytes int) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}
