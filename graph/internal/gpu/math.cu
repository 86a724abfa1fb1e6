// The functions that a fused chain calls, in both precisions. The compiler copies the ones it needs out of this
// module's PTX. Those that lose digits in float32 work in float64, as they do on the CPU.

namespace special {

constexpr double asymptotic = 10;  // from where the series below are good to about 1e-12

template <typename T>
__device__ T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

template <typename T>
__device__ T softplus(T x) {
  return (x < 0 ? 0 : x) + log1p(exp(-fabs(x)));
}

template <typename T>
__device__ T normal_cdf(T x) {
  return erfc(x * T(-0.70710678118654752440)) / 2;
}

template <typename T>
__device__ T gelu_slope(T x) {
  return normal_cdf(x) + x * exp(-x * x / 2) * T(0.39894228040143267794);
}

__device__ inline double digamma(double x) {
  if (!(x > 0)) return nan("");
  double sum = 0;
  for (; x < asymptotic; x++) sum -= 1 / x;
  const double r = 1 / (x * x);
  return sum + log(x) - 0.5 / x - r * (1. / 12 - r * (1. / 120 - r * (1. / 252 - r * (1. / 240 - r / 132))));
}

__device__ inline double trigamma(double x) {
  if (!(x > 0)) return nan("");
  double sum = 0;
  for (; x < asymptotic; x++) sum += 1 / (x * x);
  const double r = 1 / (x * x);
  return sum + r / 2 + (1 + r * (1. / 6 - r * (1. / 30 - r * (1. / 42 - r * (1. / 30 - r * 5 / 66))))) / x;
}

}  // namespace special

// Each is named after its Fn. All take two operands, so that there is one way to call them.
#define FUNCTIONS(F)                          \
  F(Exp, exp(a))                              \
  F(Expm1, expm1(a))                          \
  F(Log, log(a))                              \
  F(Log1p, log1p(a))                          \
  F(Sin, sin(a))                              \
  F(Cos, cos(a))                              \
  F(Tanh, tanh(a))                            \
  F(Sigmoid, special::sigmoid(a))             \
  F(Softplus, special::softplus(a))           \
  F(GELU, a * special::normal_cdf(a))         \
  F(LogGamma, lgamma(static_cast<double>(a))) \
  F(Digamma, special::digamma(a))             \
  F(Trigamma, special::trigamma(a))           \
  F(Pow, pow(a, b))                           \
  F(GELUGrad, b * special::gelu_slope(a))

#define DEFINE(name, formula)                                                               \
  extern "C" __device__ __noinline__ float name##_f32(float a, float b) { return formula; } \
  extern "C" __device__ __noinline__ double name##_f64(double a, double b) { return formula; }
FUNCTIONS(DEFINE)
