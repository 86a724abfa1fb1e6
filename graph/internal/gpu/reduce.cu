// Folds the middle axis of an (outer, length, inner) array, in an order fixed by its shape. See reduce.go.

#include <type_traits>

#include "../../../internal/rowwise/rowwise.cuh"

typedef unsigned long long u64;

constexpr int kThreadBits = 8;

enum Fold { kSum, kLeast, kMost };

// combine follows Go: integers wrap, a NaN wins a comparison, and -0 is less than 0.
template <Fold F, class T>
__device__ T combine(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    if constexpr (F == kSum) return T(Unsigned(a) + Unsigned(b));
    return (a < b) == (F == kLeast) ? a : b;
  } else {
    if (F == kSum || a != a || b != b) return a + b;
    const bool less = a == b ? __double_as_longlong(a) < 0 : a < b;
    return less == (F == kLeast) ? a : b;
  }
}

// The axis is cut into parts of partLength, and dst is (outer, parts, inner). An item of work is 2^columnBits
// columns of one part. Each column has 2^laneBits threads, and a block takes as many items as it has room for.
struct Shape {
  u64 length, inner, parts, partLength, columnTiles, items;
  int columnBits, laneBits;
};

template <Fold F, class Total, class Out, class In>
__device__ void reduce(Out* dst, const In* src, const Shape& s, Total* totals) {
  const int itemBits = s.columnBits + s.laneBits, lanes = 1 << s.laneBits;
  const int lane = (threadIdx.x >> s.columnBits) & (lanes - 1);
  const u64 itemsPerBlock = 1 << (kThreadBits - itemBits);

  const rowwise::Share share = rowwise::blockShare(s.items);
  for (u64 first = share.first; first < share.end; first += itemsPerBlock) {
    const u64 item = first + (threadIdx.x >> itemBits), row = item / s.columnTiles, outer = row / s.parts;
    const u64 column = ((item - row * s.columnTiles) << s.columnBits) + (threadIdx.x & ((1 << s.columnBits) - 1));
    const bool live = item < share.end && column < s.inner;

    Total total = 0;
    if (live) {
      const u64 begin = (row - outer * s.parts) * s.partLength, end = min(begin + s.partLength, s.length);
      const In* values = src + outer * s.length * s.inner + column;
      if (F != kSum) total = values[begin * s.inner];
#pragma unroll 4
      for (u64 i = begin + lane; i < end; i += lanes) total = combine<F, Total>(total, values[i * s.inner]);
    }
    for (int half = lanes / 2; half > 0; half /= 2) {
      if (half <= lane && lane < 2 * half) totals[threadIdx.x] = total;
      __syncthreads();
      if (lane < half) total = combine<F>(total, totals[threadIdx.x + (half << s.columnBits)]);
    }
    if (live && lane == 0) dst[row * s.inner + column] = Out(total);
    __syncthreads();
  }
}

#define REDUCE(name, In, Total, Out)                                                                         \
  extern "C" __global__ void __launch_bounds__(1 << kThreadBits, 6)                                          \
      reduce_##name(Out* __restrict__ dst, const In* __restrict__ src, int fold, u64 length, u64 inner,      \
                    u64 parts, u64 partLength, u64 columnTiles, u64 items, int columnBits, int laneBits) {   \
    __shared__ Total totals[1 << kThreadBits];                                                               \
    const Shape shape = {length, inner, parts, partLength, columnTiles, items, columnBits, laneBits};        \
    if (fold == kSum) reduce<kSum>(dst, src, shape, totals);                                                 \
    else if (fold == kLeast) reduce<kLeast>(dst, src, shape, totals);                                        \
    else reduce<kMost>(dst, src, shape, totals);                                                             \
  }

REDUCE(f32_f32, float, double, float)
REDUCE(f32_f64, float, double, double)
REDUCE(f64_f32, double, double, float)
REDUCE(f64_f64, double, double, double)
REDUCE(i32_i32, int, int, int)
REDUCE(i64_i64, long long, long long, long long)
REDUCE(u8_u8, unsigned char, unsigned char, unsigned char)
