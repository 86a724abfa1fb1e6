// Package simd holds the float32 loops that the CPU kernels are made of.
//
// Each routine has a plain Go twin, which defines it, and on amd64 an AVX2+FMA form that is chosen at run time.
// [SparseProduct] exists in that form alone, and [Product] defines it.
// On arm64 all but those in dispatch_other.go have a NEON form, which is tested under emulation and whose speed is
// unmeasured. The build tag noasm leaves only the twins. The forms agree within rounding, not bit for bit; within
// one form an element gets the same bits wherever it lies in a slice, so a loop may be split anywhere.
//
// Where the processor has AVX-512 (F and DQ), most routines use it, and give exactly the bits of AVX2.
// GODEBUG=cpu.avx512f=off switches it off. These keep to AVX2: the sums, whose fixed order leaves them waiting on
// each addition at any width; the turns of a box, whose rows are short; and Mix, which only the image filters use.
//
// The destination comes first and gives the length; a shorter source panics. Unless a routine says otherwise,
// the destination may be exactly the same slice as a source but must not overlap one in any other way. No
// routine allocates, needs more than 4-byte alignment, or reads or writes outside its slices.
//
// The amd64 assembly is written by the program in asmgen, which go generate runs. The arm64 assembly is not
// generated.
package simd
