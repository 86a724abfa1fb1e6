package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startStoring is only a hint, so its error can wait for the flush to report.
func startStoring(f *os.File) { _ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }
