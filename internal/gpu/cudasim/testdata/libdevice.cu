// Evaluates NVIDIA's maths library, which is written in PTX and leans on exact rounding and bit tricks.

template <class T>
__device__ void evaluate(double* out, T x) {
  T values[] = {exp(x), expm1(x), log(x), log1p(x), sin(x), cos(x), tanh(x), erf(x), erfc(x), lgamma(x), pow(x, T(1.75))};
  for (T value : values) *out++ = value;
}

// out: (N, 2, 11), single precision first. in: (N).
extern "C" __global__ void k(double* out, const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  evaluate<float>(out + 22 * i, in[i]);
  evaluate<double>(out + 22 * i + 11, in[i]);
}
