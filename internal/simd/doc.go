// Package simd holds the float32 loops that the CPU kernels are made of.
//
// Each routine has a plain Go twin, which defines it, and on amd64 an AVX2+FMA form that is chosen at run time.
// The build tag noasm leaves only the twins. The two forms agree within rounding, not bit for bit; within one
// form an element gets the same bits wherever it lies in a slice, so a loop may be split anywhere.
//
// The destination comes first and gives the length; a shorter source panics. Unless a routine says otherwise,
// the destination may be exactly the same slice as a source but must not overlap one in any other way. No
// routine allocates, needs more than 4-byte alignment, or reads or writes outside its slices.
//
// The assembly is written by the program in asmgen, which go generate runs.
package simd
