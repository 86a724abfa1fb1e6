// How kernels share a loop among the threads or the warps of a grid that may be smaller than the loop.
#pragma once

#include <cstdint>

constexpr int warpThreads = 32;
constexpr unsigned wholeWarp = 0xffffffff;

// blockThreads is the size of the blocks that cuda.go asks for.
constexpr int blockThreads = 256;

__device__ inline int64_t threadInGrid() { return int64_t(blockIdx.x) * blockThreads + threadIdx.x; }
__device__ inline int64_t threadsInGrid() { return int64_t(gridDim.x) * blockThreads; }

__device__ inline int64_t warpInGrid() { return threadInGrid() / warpThreads; }
__device__ inline int64_t warpsInGrid() { return threadsInGrid() / warpThreads; }

// "Lane" is kept for a row of the batch, so a thread's place in its warp is its seat.
__device__ inline int seat() { return threadIdx.x % warpThreads; }

// seatsBelow returns the bits of a ballot that belong to the seats before the given one.
__device__ inline unsigned seatsBelow(unsigned ballot, int seat) { return ballot & ((1u << seat) - 1); }

// warpSum gives every thread the sum over its warp, added in a fixed order.
template <typename T>
__device__ T warpSum(T x) {
  for (int distance = warpThreads / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(wholeWarp, x, distance);
  return x;
}
