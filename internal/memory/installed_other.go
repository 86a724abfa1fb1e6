//go:build !linux

package memory

func installed() (bytes uint64, known bool) { return 0, false }
