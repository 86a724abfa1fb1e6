// How kernels share a loop among the threads, warps or blocks of any grid.
#pragma once

#include <cstdint>

#include "../internal/rowwise/rowwise.cuh"

constexpr int warpThreads = 32;
constexpr unsigned wholeWarp = 0xffffffff;

// blockThreads is the size of the blocks that cuda.go asks for.
constexpr int blockThreads = 256;

// shareLoop calls body(i) for the items of a group of threads. Nearly always there is one, and unrolling would only
// add a division.
template <int groupThreads, typename Body>
__device__ void shareLoop(int64_t items, Body body) {
  const auto [first, end] = rowwise::blockShare(items);
#pragma unroll 1
  for (int64_t i = first + threadIdx.x / groupThreads; i < int64_t(end); i += blockThreads / groupThreads) body(i);
}

// Each of these goes with the function of its name in cuda.go.
template <typename Body>
__device__ void threadPerItem(int64_t items, Body body) {
  shareLoop<1>(items, body);
}

template <typename Body>
__device__ void warpPerItem(int64_t items, Body body) {
  shareLoop<warpThreads>(items, body);
}

template <typename Body>
__device__ void blockPerItem(int64_t items, Body body) {
  shareLoop<blockThreads>(items, body);
}

// A plain "lane" is a row of the batch, so a thread's place in its warp is always a warp lane.
__device__ inline int warpLane() { return threadIdx.x % warpThreads; }

// warpLanesBelow returns the bits of a ballot that belong to the warp lanes before the given one.
__device__ inline unsigned warpLanesBelow(unsigned ballot, int index) { return ballot & ((1u << index) - 1); }

// warpSum gives every thread the sum over its warp, added in a fixed order.
template <typename T>
__device__ T warpSum(T x) {
  for (int distance = warpThreads / 2; distance > 0; distance /= 2) x += __shfl_xor_sync(wholeWarp, x, distance);
  return x;
}
