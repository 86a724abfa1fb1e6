// Kernels that move data without looking at it. See move.go.

#include "../../../internal/rowwise/rowwise.cuh"

typedef unsigned long long u64;

constexpr int kThreads = 256;
constexpr int kTileBits = 10;

// transpose turns a stack of (rows, cols) matrices into (cols, rows) ones, through tiles of 2^kTileBits
// elements that are 2^colBits wide.
extern "C" __global__ void __launch_bounds__(kThreads)
    transpose(unsigned* __restrict__ dst, const unsigned* __restrict__ src, u64 rows, u64 cols, int colBits,
              u64 tilesDown, u64 tilesAcross, u64 tiles) {
  // An odd stride puts the elements of a column in different banks.
  __shared__ unsigned tile[3 << kTileBits >> 1];
  const int rowBits = kTileBits - colBits, stride = 1 << colBits | 1;

  for (u64 t = blockIdx.x; t < tiles; t += gridDim.x) {
    const u64 band = t / tilesAcross, matrix = band / tilesDown;
    const u64 top = (band - matrix * tilesDown) << rowBits, left = (t - band * tilesAcross) << colBits;
    const u64 start = matrix * rows * cols;
#pragma unroll
    for (int pass = 0; pass < (1 << kTileBits) / kThreads; pass++) {
      const int i = pass * kThreads + threadIdx.x, r = i >> colBits, c = i - (r << colBits);
      if (top + r < rows && left + c < cols) tile[r * stride + c] = src[start + (top + r) * cols + left + c];
    }
    __syncthreads();
#pragma unroll
    for (int pass = 0; pass < (1 << kTileBits) / kThreads; pass++) {
      const int i = pass * kThreads + threadIdx.x, c = i >> rowBits, r = i - (c << rowBits);
      if (top + r < rows && left + c < cols) dst[start + (left + c) * rows + top + r] = tile[r * stride + c];
    }
    __syncthreads();
  }
}

// A Source is one input of concat: (outer, piece) words, which go to column at of the result.
struct Source {
  u64 address, piece, at;
};

// dst: (outer, width)
template <class Word>
__device__ void concat(Word* dst, const Source* sources, int count, u64 outer, u64 width) {
  for (int s = blockIdx.y; s < count; s += gridDim.y) {
    const Source source = sources[s];
    const Word* src = reinterpret_cast<const Word*>(source.address);
    const auto [first, end] = rowwise::blockShare(outer * source.piece);
    for (u64 i = first + threadIdx.x; i < end; i += kThreads) {
      const u64 row = i / source.piece;
      dst[row * width + source.at + (i - row * source.piece)] = src[i];
    }
  }
}

// dst: (outer, length, inner), of size words; src: (outer, rows, inner)
template <class Word>
__device__ void embed(Word* dst, const Word* src, u64 size, u64 length, u64 rows, u64 inner, u64 start, u64 step) {
  const auto [first, end] = rowwise::blockShare(size);
  for (u64 i = first + threadIdx.x; i < end; i += kThreads) {
    const u64 line = i / inner, outer = line / length, at = line - outer * length;
    Word word = {};
    if (at >= start) {
      const u64 row = (at - start) / step;
      if (row < rows && start + row * step == at) word = src[(outer * rows + row) * inner + (i - line * inner)];
    }
    dst[i] = word;
  }
}

#define MOVES(bytes, Word)                                                                                  \
  extern "C" __global__ void __launch_bounds__(kThreads)                                                    \
      concat_##bytes(Word* __restrict__ dst, const Source* __restrict__ sources, int count, u64 outer,      \
                     u64 width) {                                                                           \
    concat(dst, sources, count, outer, width);                                                              \
  }                                                                                                         \
  extern "C" __global__ void __launch_bounds__(kThreads)                                                    \
      embed_##bytes(Word* __restrict__ dst, const Word* __restrict__ src, u64 size, u64 length, u64 rows,   \
                    u64 inner, u64 start, u64 step) {                                                       \
    embed(dst, src, size, length, rows, inner, start, step);                                                \
  }

MOVES(1, unsigned char)
MOVES(4, unsigned)
MOVES(16, uint4)
