// Advantages: a thread for each environment, going back through its steps.
#include "threads.cuh"

// Every array is (steps, envs).
extern "C" __global__ void advantages(float* __restrict__ out, const float* __restrict__ rewards,
                                      const float* __restrict__ values, const float* __restrict__ nextValues,
                                      const bool* __restrict__ terminated, const bool* __restrict__ truncated,
                                      int64_t steps, int64_t envs, float gamma, float lambda) {
  threadPerItem(envs, [&](int64_t env) {
    float later = 0;
    // No load depends on a condition or on the step after, so those of several steps can be in flight together.
#pragma unroll 4
    for (int64_t step = steps - 1; step >= 0; step--) {
      const int64_t i = step * envs + env;
      const float alone = rewards[i] - values[i];
      const float bootstrapped = alone + gamma * nextValues[i];
      const float continued = bootstrapped + gamma * lambda * later;
      const float unterminated = truncated[i] ? bootstrapped : continued;
      out[i] = later = terminated[i] ? alone : unterminated;
    }
  });
}
