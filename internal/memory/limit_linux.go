package memory

import (
	"os"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

func findLimits() (limits []limit) {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		unit := uint64(info.Unit)
		limits = append(limits, residentLimit(uint64(info.Totalram)*unit, uint64(info.Totalswap)*unit, memlimit.FromCgroup))
	}
	var addresses unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &addresses) == nil && addresses.Cur != unix.RLIM_INFINITY {
		limits = append(limits, limit{addresses.Cur, "the %s of memory that ulimit -v allows, over 1 GB of which Go reserves for itself", mapped})
	}
	return limits
}

// residentLimit is the lesser of the installed memory and the control group's, whose parents' limits bind it too. A
// group gets no swap, since containers and jobs are mostly denied it.
func residentLimit(installed, swap uint64, group memlimit.Provider) limit {
	if bytes, err := group(); err == nil && bytes < installed {
		return limit{bytes, "the %s of memory that this container or job may use", resident}
	}
	return limit{installed + swap, installedWords, resident}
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
