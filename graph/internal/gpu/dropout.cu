// The mask of a dropout, as plan.Dropout defines it. A thread draws four elements.

#include "../../../internal/simd/philox/philox.cuh"

constexpr int kThreads = 256;

extern "C" __global__ void __launch_bounds__(kThreads)
    dropout(bool* kept, const uint64_t* count, uint64_t size, uint64_t seed, uint32_t stream, uint64_t threshold) {
  for (uint64_t block = uint64_t(blockIdx.x) * kThreads + threadIdx.x; 4 * block < size; block += gridDim.x * kThreads) {
    const uint4 drawn = Stream{seed, 0, int64_t(*count)}.block(uint32_t(block), stream);
    const uint32_t words[4] = {drawn.x, drawn.y, drawn.z, drawn.w};
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if (4 * block + i < size) kept[4 * block + i] = words[i] >= threshold;
    }
  }
}
