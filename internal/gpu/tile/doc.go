// Package tile plans matrix products for the CUDA template in tile.cuh, on which dense layers and convolutions
// are built.
//
// A warp holds one tile of the result in registers, and loads its operands straight into those: on tensor cores in
// TF32, or exactly with fused multiply-adds. Warps share what they read through the first-level cache, and never wait
// for each other. Staging in shared memory pays for wide results, but these networks' are 16 to 128 wide, so that most of
// what a warp reads is for it alone. An operand is anything that can fetch four values, so a convolution reads its
// patches straight from the volume.
//
// A result of few tiles would leave most of the card idle. Then the depth is cut among the warps of a block, and if it
// is long among blocks too, whose sums a second launch adds. The cut and the order of the sums depend on the shape
// alone, so a product has the same bits on every run.
package tile
