// A block's share of the product C(m, n) = sum over k of A(m, k) B(n, k). See doc.go.
//
// Of an operand's two axes, its lines (m or n) and the depth (k), one is fast: it is read four values at a time.
// The other is slow. An operand is a struct with these members:
//
//   kDepthFast        whether the depth is the fast axis
//   kScattered        whether neighbours in memory lie along the slow axis, and not along the fast one
//   wide              whether four values can be read with one load
//   slow(i), fast(j)  what it needs to know of an index: a Slow or a Fast, kept for as long as the index stays
//   quad<Wide>(s, f)  the values at (i, j) to (i, j+3), with zeros beyond the operand's edges
#pragma once

namespace tile {

typedef long long i64;

constexpr int kThreads = 256;
// kStage is the depth that shared memory holds at a time.
constexpr int kStage = 32;

// A Matrix is an operand that lies in memory row by row. Rows are its slow axis.
template <bool DepthFast>
struct Matrix {
  static constexpr bool kDepthFast = DepthFast, kScattered = false;
  using Slow = i64;
  using Fast = i64;

  const float* data;
  i64 rows, cols, stride;
  bool wide;

  __device__ Slow slow(i64 i) const { return i < rows ? i * stride : -1; }
  __device__ Fast fast(i64 j) const { return j; }

  template <bool Wide>
  __device__ float4 quad(Slow row, Fast j) const {
    float4 v = {};
    const float* at = data + row + j;
    if constexpr (Wide) {
      if (row >= 0 && j < cols) v = __ldg(reinterpret_cast<const float4*>(at));
    } else {
      if (row >= 0 && j < cols) v.x = __ldg(at);
      if (row >= 0 && j + 1 < cols) v.y = __ldg(at + 1);
      if (row >= 0 && j + 2 < cols) v.z = __ldg(at + 2);
      if (row >= 0 && j + 3 < cols) v.w = __ldg(at + 3);
    }
    return v;
  }
};

// dense returns a matrix with no gaps between its rows.
template <bool DepthFast>
__device__ Matrix<DepthFast> dense(const float* data, i64 rows, i64 cols) {
  return {data, rows, cols, cols, cols % 4 == 0 && reinterpret_cast<size_t>(data) % 16 == 0};
}

__device__ inline float roundToTF32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
}

// A Loader brings stages of some lines of an operand to shared memory, by way of a thread's registers.
template <class Operand, int Lines>
struct Loader {
  static constexpr bool kDepthFast = Operand::kDepthFast;
  // A stage is (kSlow, 4 kQuads), padded so that the 8 lines by 4 depths that a warp reads are in 32 banks.
  static constexpr int kSlow = kDepthFast ? Lines : kStage, kQuads = (kDepthFast ? kStage : Lines) / 4;
  static constexpr int kStride = 4 * kQuads + (kDepthFast ? 4 : 8), kFloats = kSlow * kStride;
  // kRun neighbouring threads take neighbouring quads. Each choice puts the stores of 8 threads in 32 banks.
  static constexpr int kRun = !Operand::kScattered && kQuads >= 8 ? 8 : kDepthFast ? 1 : 2;
  // The block is kDown threads along the slow axis by kAcross along the fast one, which may be too many.
  static constexpr int kDown = kThreads / kRun < kSlow ? kThreads / kRun : kSlow, kAcross = kThreads / kDown;
  static constexpr int kSlowEach = kSlow / kDown, kQuadsEach = (kQuads + kAcross - 1) / kAcross;

  const Operand& operand;
  const int down = threadIdx.x / kRun % kDown, across = threadIdx.x % kRun + threadIdx.x / (kRun * kDown) * kRun;
  typename Operand::Slow slow[kSlowEach];
  typename Operand::Fast fast[kQuadsEach];
  float4 held[kSlowEach][kQuadsEach];

  __device__ Loader(const Operand& operand, i64 firstLine) : operand(operand) { seek<!kDepthFast>(firstLine); }

  static __device__ float at(const float* stage, int line, int k) {
    return kDepthFast ? stage[line * kStride + k] : stage[k * kStride + line];
  }

  // fetch starts the loads of the stage at the given depth. Nothing waits for them until store.
  __device__ void fetch(i64 depth) {
    if (idle()) return;
    seek<kDepthFast>(depth);
    if (operand.wide) load<true>();
    else load<false>();
  }

  template <bool TF32>
  __device__ void store(float* stage) const {
    if (idle()) return;
#pragma unroll
    for (int i = 0; i < kSlowEach; i++) {
#pragma unroll
      for (int j = 0; j < kQuadsEach; j++) {
        float4 v = held[i][j];
        if (TF32) v = {roundToTF32(v.x), roundToTF32(v.y), roundToTF32(v.z), roundToTF32(v.w)};
        *reinterpret_cast<float4*>(stage + (down + i * kDown) * kStride + 4 * (across + j * kAcross)) = v;
      }
    }
  }

 private:
  __device__ bool idle() const { return kAcross > kQuads && across >= kQuads; }

  template <bool Fast>
  __device__ void seek(i64 first) {
    if constexpr (Fast) {
#pragma unroll
      for (int j = 0; j < kQuadsEach; j++) fast[j] = operand.fast(first + 4 * (across + j * kAcross));
    } else {
#pragma unroll
      for (int i = 0; i < kSlowEach; i++) slow[i] = operand.slow(first + down + i * kDown);
    }
  }

  template <bool Wide>
  __device__ void load() {
#pragma unroll
    for (int i = 0; i < kSlowEach; i++) {
#pragma unroll
      for (int j = 0; j < kQuadsEach; j++) held[i][j] = operand.template quad<Wide>(slow[i], fast[j]);
    }
  }
};

// activated applies a ReLU, which keeps a NaN, if one is asked for.
__device__ inline float activated(float x, bool relu) { return relu && x <= 0 ? 0.0f : x; }

// A Product is a (Rows, Cols) tile of C, in the registers of a block.
//
// Each warp holds fragments of 16 by 8. As the PTX manual lays out mma.m16n8k8 for TF32, lane 4g+t has
// A(g, t), A(g+8, t), A(g, t+4) and A(g+8, t+4); B(g, t) and B(g, t+4); and C(g, 2t), C(g, 2t+1), C(g+8, 2t)
// and C(g+8, 2t+1). The exact product keeps the same elements of C.
template <int Rows, int Cols, bool TF32>
struct Product {
  static constexpr int kWarpsAcross = Cols == 16 ? 1 : Cols < Rows ? 2 : 4;
  static constexpr int kWarpRows = Rows / (kThreads / 32 / kWarpsAcross), kWarpCols = Cols / kWarpsAcross;
  static constexpr int kDown = kWarpRows / 16, kAcross = kWarpCols / 8;

  const i64 top, left;
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const int warpTop = threadIdx.x / 32 / kWarpsAcross * kWarpRows, warpLeft = threadIdx.x / 32 % kWarpsAcross * kWarpCols;
  float sum[kDown][kAcross][4] = {};

  __device__ Product(i64 tileRow, i64 tileCol) : top(tileRow * Rows), left(tileCol * Cols) {}

  // add adds the terms from depth begin up to end, which is a whole number of stages on or the operands' edge.
  template <class A, class B>
  __device__ void add(const A& a, const B& b, i64 begin, i64 end) {
    using LoadA = Loader<A, Rows>;
    using LoadB = Loader<B, Cols>;
    __shared__ __align__(16) float stageA[LoadA::kFloats], stageB[LoadB::kFloats];
    LoadA loadA(a, top);
    LoadB loadB(b, left);

    // Each turn multiplies one stage while the loads of the next are in flight. The first only loads.
    int staged = 0;
    for (i64 next = begin;; next += kStage) {
      if (next < end) {
        loadA.fetch(next);
        loadB.fetch(next);
      }
#pragma unroll 1
      for (int k = 0; k < staged; k += TF32 ? 8 : 4) {
        if constexpr (TF32) addOnTensorCores<LoadA, LoadB>(stageA, stageB, k);
        else addExactly<LoadA, LoadB>(stageA, stageB, k);
      }
      if (next >= end) return;
      __syncthreads();
      loadA.template store<TF32>(stageA);
      loadB.template store<TF32>(stageB);
      __syncthreads();
      staged = int(min(end - next, i64(kStage)));
    }
  }

  // write stores the tile, plus the bias unless that is null, in a matrix of cols columns. Row m goes to row
  // place(m) of c, or nowhere if that is negative.
  template <class Place>
  __device__ void write(float* c, i64 cols, const float* bias, Place place, bool relu = false) {
    const i64 first = left + warpLeft + 2 * t;
    const int room = int(min(cols - first, i64(Cols)));
    const bool paired = cols % 2 == 0 && reinterpret_cast<size_t>(c) % 8 == 0;
    float2 shift[kAcross] = {};
#pragma unroll
    for (int j = 0; j < kAcross; j++) {
      if (bias && 8 * j < room) shift[j].x = __ldg(bias + first + 8 * j);
      if (bias && 8 * j + 1 < room) shift[j].y = __ldg(bias + first + 8 * j + 1);
    }
#pragma unroll
    for (int i = 0; i < 2 * kDown; i++) {
      const i64 row = place(top + warpTop + 8 * i + g);
      if (row < 0) continue;
      float* out = c + row * cols + first;
#pragma unroll
      for (int j = 0; j < kAcross; j++) {
        const float2 v = {activated(sum[i / 2][j][i % 2 * 2] + shift[j].x, relu),
                          activated(sum[i / 2][j][i % 2 * 2 + 1] + shift[j].y, relu)};
        if (paired) {
          if (8 * j < room) *reinterpret_cast<float2*>(out + 8 * j) = v;
        } else {
          if (8 * j < room) out[8 * j] = v.x;
          if (8 * j + 1 < room) out[8 * j + 1] = v.y;
        }
      }
    }
  }

 private:
  // addOnTensorCores adds depths k to k+7 of a stage.
  template <class LoadA, class LoadB>
  __device__ void addOnTensorCores(const float* stageA, const float* stageB, int k) {
    unsigned b[kAcross][2];
#pragma unroll
    for (int j = 0; j < kAcross; j++) {
#pragma unroll
      for (int e = 0; e < 2; e++) b[j][e] = __float_as_uint(LoadB::at(stageB, warpLeft + 8 * j + g, k + t + 4 * e));
    }
#pragma unroll
    for (int i = 0; i < kDown; i++) {
      unsigned a[4];
#pragma unroll
      for (int e = 0; e < 4; e++) {
        a[e] = __float_as_uint(LoadA::at(stageA, warpTop + 16 * i + g + e % 2 * 8, k + t + e / 2 * 4));
      }
#pragma unroll
      for (int j = 0; j < kAcross; j++) {
        float(&c)[4] = sum[i][j];
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
            "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[j][0]), "r"(b[j][1]));
      }
    }
  }

  // addExactly adds depths first to first+3 of a stage.
  template <class LoadA, class LoadB>
  __device__ void addExactly(const float* stageA, const float* stageB, int first) {
    // The largest tile has no registers to spare for the operands of several depths.
#pragma unroll(kDown * kAcross > 8 ? 1 : 4)
    for (int k = first; k < first + 4; k++) {
      float b[kAcross][2];
#pragma unroll
      for (int j = 0; j < 2 * kAcross; j++) b[j / 2][j % 2] = LoadB::at(stageB, warpLeft + j / 2 * 8 + 2 * t + j % 2, k);
#pragma unroll
      for (int i = 0; i < 2 * kDown; i++) {
        const float a = LoadA::at(stageA, warpTop + 8 * i + g, k);
#pragma unroll
        for (int j = 0; j < 2 * kAcross; j++) {
          float& c = sum[i / 2][j / 2][i % 2 * 2 + j % 2];
          c = fmaf(a, b[j / 2][j % 2], c);
        }
      }
    }
  }
};

// sumParts adds up partial, which is (parts, size), in a fixed order, and calls put(i, sum) for each element.
// The threads along a block's y axis share one element.
template <class Put>
__device__ void sumParts(const float* partial, int parts, i64 size, Put put) {
  __shared__ double shares[kThreads];
  const i64 i = i64(blockIdx.x) * blockDim.x + threadIdx.x;
  double sum = 0;
  if (i < size) {
#pragma unroll 4
    for (int part = threadIdx.y; part < parts; part += blockDim.y) sum += __ldg(partial + part * size + i);
  }
  shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (i >= size || threadIdx.y > 0) return;
#pragma unroll 1
  for (int y = 1; y < blockDim.y; y++) sum += shares[y * blockDim.x + threadIdx.x];
  put(i, sum);
}

// sumPartsWithBias is sumParts for a matrix of cols columns, with a bias that may be null.
__device__ inline void sumPartsWithBias(float* c, const float* partial, const float* bias, int parts, i64 size, i64 cols,
                                        bool relu = false) {
  sumParts(partial, parts, size,
           [=](i64 i, double sum) { c[i] = activated(float(bias ? sum + __ldg(bias + i % cols) : sum), relu); });
}

}  // namespace tile
