// Matrix products: c (m, n) = a (m, k) b (k, n), and then a tile::Finish. See matmul.go.

#include "../../../internal/gpu/tile/staged.cuh"

using tile::i64;

// c is (parts, m, n).
template <int Rows, int Cols, bool TF32, bool TransA, bool TransB>
__device__ void matmul(tile::Cut cut, float* c, const float* a, const float* b, i64 m, i64 n, i64 k, tile::Finish finish) {
  const unsigned tilesAcross = (n + Cols - 1) / Cols;
  auto product = tile::multiply<Rows, Cols, TF32>(tile::Matrix<!TransA>(a, m, k), tile::Matrix<TransB>(b, n, k),
                                                  cut.tile() / tilesAcross, cut.tile() % tilesAcross, cut, 0, k);
  if (cut.sharer() == 0) product.write(c + blockIdx.y * m * n, n, 1, finish, [=](i64 row) { return row < m ? row * n : -1; });
}

#define MATMUL(name, Rows, Cols, ...)                                                                  \
  extern "C" __global__ void __launch_bounds__(tile::kThreads, 2)                                      \
      name(int sharerBits, i64 stretch, float* c, const float* a, const float* b, i64 m, i64 n, i64 k, \
           const float* bias, bool relu, const float* activation) {                                    \
    matmul<Rows, Cols, __VA_ARGS__>({sharerBits, stretch}, c, a, b, m, n, k, {bias, relu, activation}); \
  }

#define PRECISIONS(layout, Rows, Cols, TransA, TransB)                                  \
  MATMUL(matmul_##layout##_##Rows##x##Cols##_exact, Rows, Cols, false, TransA, TransB)  \
  MATMUL(matmul_##layout##_##Rows##x##Cols##_tf32, Rows, Cols, true, TransA, TransB)

// The staged product has no sharers.
#define STAGED(name, TransA, TransB)                                                                                  \
  extern "C" __global__ void __launch_bounds__(tile::kStagedThreads, 2)                                               \
      name(int, i64 stretch, float* c, const float* a, const float* b, i64 m, i64 n, i64 k, const float* bias,        \
           bool relu, const float* activation) {                                                                      \
    constexpr i64 side = tile::kStagedSide;                                                                           \
    const unsigned across = (n + side - 1) / side;                                                                    \
    const i64 begin = blockIdx.y * stretch;                                                                           \
    tile::multiplyStaged(c + blockIdx.y * m * n, tile::Matrix<!TransA>(a, m, k), tile::Matrix<TransB>(b, n, k),       \
                         blockIdx.x / across * side, blockIdx.x % across * side, begin, int(min(k - begin, stretch)), \
                         {bias, relu, activation});                                                                   \
  }

#define TILES(layout, TransA, TransB)          \
  PRECISIONS(layout, 16, 16, TransA, TransB)   \
  PRECISIONS(layout, 32, 32, TransA, TransB)   \
  STAGED(matmul_##layout##_128x128_tf32, TransA, TransB)

TILES(nn, false, false)
TILES(nt, false, true)
TILES(tn, true, false)
TILES(tt, true, true)

extern "C" __global__ void __launch_bounds__(tile::kThreads)
    matmul_sum(float* c, const float* partial, int parts, i64 size, i64 n, const float* bias, bool relu,
               const float* activation) {
  tile::sumAndFinish(c, partial, {bias, relu, activation}, parts, size, n, 1);
}

// matmul_f64 gives each element of c a thread. Element (i, p) of a is at i*aDown + p*aAcross, and so for b.
extern "C" __global__ void __launch_bounds__(tile::kThreads)
    matmul_f64(double* __restrict__ c, const double* __restrict__ a, const double* __restrict__ b,
               const double* __restrict__ bias, i64 m, i64 n, i64 k, i64 aDown, i64 aAcross, i64 bDown, i64 bAcross) {
  for (i64 at = i64(blockIdx.x) * tile::kThreads + threadIdx.x; at < m * n; at += i64(gridDim.x) * tile::kThreads) {
    const i64 i = at / n, j = at - i * n;
    double sum = bias ? bias[j] : 0;
    for (i64 p = 0; p < k; p++) sum += a[i * aDown + p * aAcross] * b[p * bDown + j * bAcross];
    c[at] = sum;
  }
}
