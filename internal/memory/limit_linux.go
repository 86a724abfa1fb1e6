package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func findLimits() (limits []limit) {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		swap := uint64(info.Totalswap) * uint64(info.Unit)
		l := limit{uint64(info.Totalram)*uint64(info.Unit) + swap, installedWords, resident}
		if bytes := cgroupLimit(os.DirFS("/"), swap); bytes < l.bytes {
			l = limit{bytes, "the %s of memory that this container or job may use", resident}
		}
		limits = append(limits, l)
	}
	var addresses unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &addresses) == nil && addresses.Cur != unix.RLIM_INFINITY {
		limits = append(limits, limit{addresses.Cur, "the %s of memory that ulimit -v allows, over 1 GB of which Go reserves for itself", mapped})
	}
	return limits
}

// mapped is the cost of a heap in addresses. The runtime reserves many that it never uses, and gives none back.
func mapped(inUse, more int) int {
	const (
		stackBytes   = 9 << 20
		spareThreads = 5        // beside one for each processor
		arenaBytes   = 64 << 20 // by which the heap grows, and which the C library gives each thread
	)
	threadBytes := stackBytes + arenaBytes
	if os.Getenv("MALLOC_ARENA_MAX") == "1" {
		threadBytes = stackBytes
	}
	status := numbersIn(os.DirFS("/"), "proc/self/status")
	heap := readMetrics("/memory/classes/heap/objects:bytes", "/memory/classes/heap/unused:bytes",
		"/memory/classes/heap/free:bytes", "/memory/classes/heap/released:bytes")
	others := 1024*status["VmSize:"] - heap + threadBytes*max(runtime.GOMAXPROCS(0)+spareThreads-status["Threads:"], 0)
	// An array needs its room in one piece, so some of the heap stays in holes.
	return others + max(heap, inUse+more+more/3+garbage(inUse+more)) + arenaBytes
}

// unlimited leaves room to add the swap.
const unlimited = math.MaxInt64

// cgroupLimit returns the memory and swap that the process's control groups allow, under version 1 or 2.
func cgroupLimit(root fs.FS, swap uint64) uint64 {
	bytes := uint64(unlimited)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3) // number, controllers, group
		if len(fields) < 3 {
			continue
		}
		least := func(mount, file string) uint64 { return leastAbove(root, mount, fields[2], file) }
		if fields[1] == "" {
			const mount = "sys/fs/cgroup"
			bytes = min(bytes, least(mount, "memory.max")+min(swap, least(mount, "memory.swap.max")))
		} else if slices.Contains(strings.Split(fields[1], ","), "memory") {
			const mount = "sys/fs/cgroup/memory"
			bytes = min(bytes, least(mount, "memory.limit_in_bytes")+swap, least(mount, "memory.memsw.limit_in_bytes"))
		}
	}
	return bytes
}

// leastAbove returns the least number in a file of a group and of those above it. In a container, the group's own
// folder may be missing, and its files lie at the top.
func leastAbove(root fs.FS, mount, group, file string) uint64 {
	least := uint64(unlimited)
	for group = path.Join("/", group); ; group = path.Dir(group) {
		text, _ := fs.ReadFile(root, path.Join(mount, group, file))
		if n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			least = min(least, n)
		}
		if group == "/" {
			return least
		}
	}
}
