// AdamW: one launch, with a block for each piece of a parameter. The arithmetic is that of simd.AdamW.
#include "threads.cuh"

struct Piece {
  float* weights;
  const float* gradients;
  int64_t joined;  // where its moments start
  int64_t length;
};

// batch is how many weights a thread loads before it stores any.
constexpr int batch = 4;

__device__ double power(double x, uint64_t n) {
  double result = 1;
  for (; n != 0; n >>= 1, x *= x) {
    if (n & 1) result *= x;
  }
  return result;
}

// flush is simd's, which keeps moments from becoming subnormal.
__device__ float flush(float moment) { return fabsf(moment) < 1e-30f ? 0 : moment; }

// means, squares: (weights of all the parameters). pieces: (blocks).
extern "C" __global__ void adamw(float* means, float* squares, const Piece* pieces, const int64_t* steps,
                                 const float* rate, const float* factor, float beta1, float beta2, float epsilon,
                                 float weightDecay) {
  const Piece piece = pieces[blockIdx.x];
  const int length = piece.length;
  if (threadIdx.x >= length) return;
  means += piece.joined;
  squares += piece.joined;

  const float gradScale = *factor, decay = 1 - *rate * weightDecay;
  const float stepSize = *rate / (1 - power(beta1, *steps));
  const float invSqrtBias2 = 1 / sqrt(1 - power(beta2, *steps));

  for (int first = threadIdx.x; first < length; first += batch * blockThreads) {
    float w[batch], g[batch], m[batch], v[batch];
#pragma unroll
    for (int j = 0, i = first; j < batch; j++, i += blockThreads) {
      if (i >= length) break;
      w[j] = piece.weights[i];
      g[j] = piece.gradients[i];
      m[j] = means[i];
      v[j] = squares[i];
    }
#pragma unroll
    for (int j = 0, i = first; j < batch; j++, i += blockThreads) {
      if (i >= length) break;
      const float grad = g[j] * gradScale;
      const float mean = flush(beta1 * m[j] + (1 - beta1) * grad);
      const float square = flush(beta2 * v[j] + (1 - beta2) * grad * grad);
      means[i] = mean;
      squares[i] = square;
      piece.weights[i] = w[j] * decay - stepSize * mean / (sqrtf(square) * invSqrtBias2 + epsilon);
    }
  }
}
