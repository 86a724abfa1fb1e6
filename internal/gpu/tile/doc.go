// Package tile plans matrix products for the CUDA template in tile.cuh, on which dense layers and convolutions
// are built.
//
// A block of threads holds one tile of the result in registers. It brings a stretch of the depth of both
// operands to shared memory, and multiplies that while the loads of the next stretch are in flight: on tensor
// cores in TF32, or exactly with fused multiply-adds. An operand is anything that can fetch four values, so a
// convolution reads its patches straight from the volume.
//
// A result of few tiles would leave most of the card idle. Then the depth is cut into parts, each with blocks of
// its own, and a second launch adds their sums in a fixed order. The cut depends on the shape alone, so a
// product has the same bits on every run.
package tile
