package atomicfile

import (
	"io"
	"os"
)

// eagerBytes is how much an eager writer lets gather in the system's cache.
const eagerBytes = 4 << 20

// Eager returns a writer that has the system start storing a long file as it grows. The flush before the rename then
// waits only for the last part.
func Eager(f *os.File) io.Writer { return &eager{file: f} }

type eager struct {
	file    *os.File
	waiting int
}

func (e *eager) Write(p []byte) (int, error) {
	n, err := e.file.Write(p)
	if e.waiting += n; e.waiting >= eagerBytes {
		e.waiting = 0
		startStoring(e.file)
	}
	return n, err
}
