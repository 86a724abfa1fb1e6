// The twin of fitKernel.CPU: a block for each point.
#include "amplitudes.cuh"

constexpr float leastSignal = 1e-5f, leastAttenuation = 0.001f, mostAttenuation = 0.999f;

__device__ float log32(float x) {
  const uint32_t bits = __float_as_uint(x);
  const int32_t exponent = int32_t(bits - 0x3f3504f3u) >> 23;
  const float m = __uint_as_float(bits - (uint32_t(exponent) << 23)), s = (m - 1) / (m + 1), z = s * s;
  return s * (z * (z * (z * float(2.0 / 7) + float(2.0 / 5)) + float(2.0 / 3)) + 2) + exponent * 0.693147180559945f;
}

// mix is simd.Mix, by the whole warp.
__device__ void mix(float* dst, int columns, const float* matrix, const float* weights, int rows) {
  for (int j = threadIdx.x; j < columns; j += warpThreads) {
    float sum = 0;
    for (int i = 0; i < rows; i++) sum = fmaf(weights[i], __ldg(matrix + i * columns + j), sum);
    dst[j] = sum;
  }
  __syncwarp();
}

// active and randoms may both be null.
extern "C" __global__ void fodf_fit(const Tables* tables, float* out, const Vector* points, const bool* active,
                                    const float* randoms, const float* table, int n, int stride, bool isOPDT) {
  const Tables& t = *tables;
  const int64_t row = blockIdx.x;
  const int count = t.count, channels = t.channels;
  float* coefficients = out + row * channels;
  for (int k = threadIdx.x; k < channels; k += warpThreads) coefficients[k] = 0;
  if ((active && !active[row]) || !t.inside(points[row])) return;
  const Corners around(t, points[row], stride);
  const float unweighted = around.blend(t.coefficients + n);
  if (!(unweighted > leastSignal)) return;

  extern __shared__ __align__(16) float room[];
  float *signal = room, *terms = signal + n, *fitted = terms + 2 * n, *residuals = fitted + n, *harmonics = residuals + n;
  const float *toSignal = table + n * count, *toODF = toSignal + count * n, *corrections = toODF + 2 * n * channels, *bias = corrections + n;
  for (int i = threadIdx.x; i < n; i += warpThreads) signal[i] = around.blend(t.coefficients + i);
  __syncwarp();
  if (randoms) {
    mix(harmonics, count, table, signal, n);
    mix(fitted, n, toSignal, harmonics, count);
    for (int i = threadIdx.x; i < n; i += warpThreads) residuals[i] = (signal[i] - fitted[i]) * corrections[i];
    __syncwarp();
    float sum = 0;
    for (int i = 0; i < n; i++) sum += residuals[i];
    for (int i = threadIdx.x; i < n; i += warpThreads) {
      signal[i] = fitted[i] + (residuals[min(int(randoms[row * n + i] * n), n - 1)] - sum / n);
    }
  }
  for (int i = threadIdx.x; i < n; i += warpThreads) {
    const float e = fmaxf(signal[i], leastSignal) / unweighted;
    if (isOPDT) {
      const float d = -log32(fmaxf(e, 1e-30f));
      terms[i] = d * (1.5f - d) * e, terms[n + i] = e;
    } else {
      terms[i] = log32(-log32(fminf(fmaxf(e, leastAttenuation), mostAttenuation)));
    }
  }
  __syncwarp();
  mix(coefficients, channels, toODF, terms, isOPDT ? 2 * n : n);
  for (int k = threadIdx.x; k < channels; k += warpThreads) coefficients[k] += bias[k];
}
