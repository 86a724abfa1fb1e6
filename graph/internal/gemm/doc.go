// Package gemm multiplies dense float32 matrices.
//
// An item of work is a block of C. It packs the columns of B that it needs into panels in its scratch, a stretch
// of the depth at a time, so that a panel is still in the first cache when [simd.Product] runs down the rows. A is
// read where it lies, unless it is stored transposed.
//
// Where much of A is zero, as behind a ReLU, [simd.SparseProduct] skips those terms. The bits are the same.
//
// The result must not overlap an operand or the workspace.
package gemm
