// BetaSample: a thread for each sample, with the CPU's draws and in its double precision.
#include "../internal/simd/philox/philox.cuh"
#include "threads.cuh"

// openUnit maps a word to (0, 1).
__device__ double openUnit(uint32_t word) { return (double(word) + 0.5) * 0x1p-32; }

__device__ double standardNormal(uint32_t a, uint32_t b) {
  return sqrt(-2 * log(openUnit(a))) * cospi(2 * openUnit(b));
}

// A Gamma is the number x·exp(logFactor).
struct Gamma {
  double x, logFactor;
};

// drawGamma is betaSampleKernel.gamma.
__device__ Gamma drawGamma(const Stream& stream, double shape, uint32_t row, uint32_t draw, int attempts) {
  if (!(shape > 0) || isinf(shape)) return {NAN, 0};
  double d = shape - 1.0 / 3;
  if (shape < 1) d++;
  const double c = 1 / sqrt(9 * d);
  for (int attempt = 0; attempt < attempts; attempt++) {
    const uint4 words = stream.block(row, draw + attempt);
    const double z = standardNormal(words.x, words.y), u = openUnit(words.z);
    const double root = 1 + c * z, v = root * root * root;
    if (v > 0 && (u < 1 - 0.0331 * z * z * z * z || log(u) < z * z / 2 + d * (1 - v + log(v)))) {
      return {d * v, shape < 1 ? log(openUnit(words.w)) / shape : 0};
    }
  }
  return {shape, 0};
}

// out, alpha, beta: (count / columns, columns).
extern "C" __global__ void beta_sample(float* out, const int64_t* step, const float* alpha, const float* beta,
                                       uint64_t seed, uint32_t id, int64_t count, int columns, int attempts,
                                       double margin) {
  const Stream stream{seed, id, *step};
  threadPerItem(count, [&](int64_t i) {
    const uint32_t row = i / columns, draw = i % columns * 2 * attempts;
    const Gamma a = drawGamma(stream, alpha[i], row, draw, attempts);
    Gamma b = drawGamma(stream, beta[i], row, draw + attempts, attempts);
    if (a.logFactor != b.logFactor) b.x *= exp(b.logFactor - a.logFactor);
    const double x = a.x / (a.x + b.x);
    out[i] = x < margin ? margin : x > 1 - margin ? 1 - margin : x;  // fmin and fmax would drop a NaN
  });
}
