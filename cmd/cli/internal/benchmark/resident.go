package benchmark

import (
	"bytes"
	"os"
	"strconv"
)

// The fields of Linux's /proc/self/status for the resident memory now, and at its highest. The latter is used in
// place of getrusage, whose figure starts at the parent process's.
const (
	residentNow  = "\nVmRSS:"
	residentPeak = "\nVmHWM:"
)

// residentBytes returns one of those fields, or 0 on a system that does not have it.
func residentBytes(field string) int {
	file, err := os.Open("/proc/self/status")
	if err != nil {
		return 0
	}
	defer file.Close()
	// On the stack, so that watching the heap does not grow it.
	var status [8 << 10]byte
	n, _ := file.Read(status[:])
	_, rest, _ := bytes.Cut(status[:n], []byte(field))
	number, _, _ := bytes.Cut(rest, []byte("kB"))
	kib, _ := strconv.Atoi(string(bytes.TrimSpace(number)))
	return kib << 10
}
