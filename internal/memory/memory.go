package memory

import "unsafe"

// Alignment is the boundary, in bytes, on which every block starts: one cache line.
const Alignment = 64

// Zeros returns n zero values that start on a cache line. T must hold no pointers.
// The system commits pages as they are first written, so the untouched part of a block costs nothing.
func Zeros[T any](n int) []T {
	var zero T
	raw := Large[byte](n*int(unsafe.Sizeof(zero)) + Alignment)
	skip := -uintptr(unsafe.Pointer(&raw[0])) % Alignment
	return unsafe.Slice((*T)(unsafe.Pointer(&raw[skip])), n)
}

// Dense is Zeros, on huge pages, for a block that will be used throughout.
func Dense[T any](n int) []T {
	block := Zeros[T](n)
	PreferHugePages(block)
	return block
}

// PreferHugePages asks the system to keep a block on huge pages, which spare scattered reads most of their
// address translation. The block's contents and address stay as they are.
func PreferHugePages[T any](block []T) { adviseHugePages(As[byte](block)) }

// As returns the memory of s as values of another pointer-free type.
func As[To, From any](s []From) []To {
	var to To
	var from From
	n := len(s) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}
