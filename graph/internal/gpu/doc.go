// Package gpu runs a plan on a CUDA device, through a cudadriver.Driver. It needs no cgo and no build tag.
//
// It writes the PTX of each program's fused chains, and embeds that of the other kernels, which "make ptx" compiles
// from the .cu files here. A group's kernel calls those of its members as functions.
//
// A program has one allocation for all that it computes. Its launches are captured as a CUDA
// graph on the first run and replayed; a step on the host cuts them into several graphs.
//
// Products and convolutions share one tiled product, internal/gpu/tile. A result with few tiles has its depth split,
// and a second launch adds the parts. No kernel uses floating-point atomics, and offsets are 64-bit.
//
// The device mirrors the host memory that programs use, and finds what the host has changed by comparing with a copy.
package gpu
