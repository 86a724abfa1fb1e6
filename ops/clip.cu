// The gradients' norm: a block for each piece of a gradient, and then one block for the pieces' sums.
// Sums are in double precision, in an order that depends on the sizes alone.
#include "threads.cuh"

struct Piece {
  const float* values;
  int64_t length;
};

// blockSum returns the sum over the block to its first warp. A kernel may call it once.
__device__ double blockSum(double x) {
  constexpr int warps = blockThreads / warpThreads;
  __shared__ double sums[warps];
  x = warpSum(x);
  if (warpLane() == 0) sums[threadIdx.x / warpThreads] = x;
  __syncthreads();
  return warpSum(threadIdx.x < warps ? sums[threadIdx.x] : 0);
}

// sums, pieces: (blocks).
extern "C" __global__ void norm_pieces(double* sums, const Piece* pieces) {
  const Piece piece = pieces[blockIdx.x];
  double sum = 0;
#pragma unroll 8
  for (int i = threadIdx.x; i < int(piece.length); i += blockThreads) {
    const double x = __ldg(piece.values + i);
    sum += x * x;
  }
  sum = blockSum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

// sums: (count).
extern "C" __global__ void norm_total(float* norm, const double* sums, int64_t count) {
  double sum = 0;
  for (int64_t i = threadIdx.x; i < count; i += blockThreads) sum += sums[i];
  sum = blockSum(sum);
  if (threadIdx.x == 0) *norm = sqrt(sum);
}
