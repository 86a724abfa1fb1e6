//go:build gpu

package cudasim

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

typedef struct {
	int64_t kernelLaunches, graphLaunches, allocations, uploads, uploadBytes, downloads, downloadBytes,
		deviceCopies, waits;
} counts;

// The symbol is looked up at run time, because NVIDIA's driver does not have it.
static int readCounts(counts *c) {
	void (*read)(counts *) = dlsym(RTLD_DEFAULT, "clewSimCounts");
	if (read) read(c);
	return read != 0;
}

static int64_t storedBytes(void) {
	int64_t bytes = 0;
	void (*read)(int64_t *) = dlsym(RTLD_DEFAULT, "clewSimStoredBytes");
	if (read) read(&bytes);
	return bytes;
}
*/
import "C"

// Counts is what the process has asked of the simulator, in all contexts. Work counts when it is submitted to
// run: capturing it counts for nothing, and each launch of a graph counts all the kernels and copies inside.
type Counts struct {
	KernelLaunches, GraphLaunches int
	// Allocations includes those of pinned memory.
	Allocations              int
	Uploads, UploadBytes     int
	Downloads, DownloadBytes int
	DeviceCopies             int
	// Waits includes synchronous copies, and asynchronous ones with pageable memory, which may block.
	Waits int
}

// Active reports whether the CUDA driver that this process has loaded is the simulator.
func Active() bool {
	var c C.counts
	return C.readCounts(&c) != 0
}

// Read returns the counts so far. They are all zero on real hardware.
func Read() Counts {
	var c C.counts
	C.readCounts(&c)
	return Counts{
		KernelLaunches: int(c.kernelLaunches),
		GraphLaunches:  int(c.graphLaunches),
		Allocations:    int(c.allocations),
		Uploads:        int(c.uploads),
		UploadBytes:    int(c.uploadBytes),
		Downloads:      int(c.downloads),
		DownloadBytes:  int(c.downloadBytes),
		DeviceCopies:   int(c.deviceCopies),
		Waits:          int(c.waits),
	}
}

// StoredBytes returns what the kernels that have run so far have stored in global memory. It is 0 on real hardware.
func StoredBytes() int { return int(C.storedBytes()) }

// Sub returns what has been counted since an earlier reading.
func (c Counts) Sub(earlier Counts) Counts {
	return Counts{
		KernelLaunches: c.KernelLaunches - earlier.KernelLaunches,
		GraphLaunches:  c.GraphLaunches - earlier.GraphLaunches,
		Allocations:    c.Allocations - earlier.Allocations,
		Uploads:        c.Uploads - earlier.Uploads,
		UploadBytes:    c.UploadBytes - earlier.UploadBytes,
		Downloads:      c.Downloads - earlier.Downloads,
		DownloadBytes:  c.DownloadBytes - earlier.DownloadBytes,
		DeviceCopies:   c.DeviceCopies - earlier.DeviceCopies,
		Waits:          c.Waits - earlier.Waits,
	}
}
