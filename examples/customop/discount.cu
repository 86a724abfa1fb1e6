// Discount: a thread for each lane, so that neighbouring threads read neighbouring numbers.
#include <stdint.h>

// x, sums: (steps, lanes).
extern "C" __global__ void discount(const float* x, float* sums, int64_t steps, int64_t lanes, float gamma,
                                    int fromEnd) {
  const int64_t lane = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (lane >= lanes) return;
  float sum = 0;
  for (int64_t i = 0; i < steps; i++) {
    const int64_t at = (fromEnd ? steps - 1 - i : i) * lanes + lane;
    sum = x[at] + gamma * sum;
    sums[at] = sum;
  }
}
