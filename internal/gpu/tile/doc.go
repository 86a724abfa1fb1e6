// Package tile plans matrix products for the CUDA templates in tile.cuh and staged.cuh, on which dense layers and convolutions
// are built.
//
// A warp holds one tile of the result in registers, and loads its operands straight into those: on tensor cores in
// TF32, or exactly with fused multiply-adds. Warps share what they read through the first-level cache, and never wait
// for each other. That suits convolutions, whose results are 16 to 64 wide, so that most of what a warp reads is for it
// alone. An operand is anything that can fetch four values, so a convolution reads its patches straight from the volume.
//
// Such a warp reads a byte for every 4 multiply-adds, which is more than the cache gives at the tensor cores' rate. So a
// large product of matrices in TF32 is staged: a block brings its operands to shared memory once, by a pipeline of
// cp.async, and a warp reads a byte from there for every 8, by ldmatrix or by loads of 16 bytes.
//
// A result of few tiles would leave most of the card idle. Then the depth is cut among the warps of a block, and if it
// is long among blocks too, whose sums a second launch adds. The cut and the order of the sums depend on the shape
// alone, so a product has the same bits on every run.
package tile
