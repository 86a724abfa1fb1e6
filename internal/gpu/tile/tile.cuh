// A warp's share of the product C(m, n) = sum over k of A(m, k) B(n, k). See doc.go.
//
// An operand has lines (m or n) and a depth (k). It is a struct with these members:
//
//   kDepthFast    whether neighbours in memory lie along the depth, and not along the lines
//   wide          whether a few such neighbours can be read with one load
//   Reader<Lines> made from the operand, a first line, a depth and how much depth is left from there. Its next<Wide>()
//                 returns the Fragment at that depth, with zeros beyond the end, and goes a step on.
//
// What a line beyond the last holds does not matter, since its results are not stored.
#pragma once

namespace tile {

typedef long long i64;

constexpr int kThreads = 256, kWarps = kThreads / 32;
constexpr unsigned kWholeWarp = 0xffffffff;
// kStep is the depth that a warp takes with one round of loads.
constexpr int kStep = 16;

template <int N>
struct alignas(4 * N) Run {
  float at[N];
};

template <int N>
__device__ Run<N> loadRun(const float* from) {
  if constexpr (N == 4) {
    const float4 v = __ldg(reinterpret_cast<const float4*>(from));
    return {v.x, v.y, v.z, v.w};
  } else {
    const float2 v = __ldg(reinterpret_cast<const float2*>(from));
    return {v.x, v.y};
  }
}

// Lines says which of an operand's 8 Slots lines a thread has. Those of warp lane 4g+t are Slots g and the ones after it
// if they are Together, and else g, g+8 and so on.
template <int Slots, bool Together>
struct Lines {
  static constexpr int kSlots = Slots;
  static __device__ int of(unsigned g, int slot) { return Together ? g * Slots + slot : g + 8 * slot; }
  static __device__ int at(int slot) { return of(threadIdx.x % 32 / 4, slot); }
};

// A Fragment is a thread's part of a step of an operand: four depths of each of its lines. A Reader gives warp lane 4g+t
// the depths 4t to 4t+3.
template <int Slots>
struct Fragment {
  float at[Slots][4];

  __device__ void setLine(int slot, Run<4> run) {
#pragma unroll
    for (int e = 0; e < 4; e++) at[slot][e] = run.at[e];
  }
  __device__ void setDepth(int e, Run<Slots> run) {
#pragma unroll
    for (int i = 0; i < Slots; i++) at[i][e] = run.at[i];
  }
};

// A Matrix is an operand that lies in memory row by row. A row is a line if the depth is fast, and else a depth.
template <bool DepthFast>
struct Matrix {
  static constexpr bool kDepthFast = DepthFast;
  const float* data;
  i64 lines, stride;
  bool wide;

  __device__ Matrix(const float* data, i64 lines, i64 depth)
      : data(data), lines(lines), stride(DepthFast ? depth : lines), wide(stride % 4 == 0 && size_t(data) % 16 == 0) {}

  template <class Lines>
  struct Reader {
    static constexpr int kSlots = Lines::kSlots, kRows = DepthFast ? kSlots : 4;
    const float* rows[kRows];
    const i64 advance;
    int depthLeft, linesLeft;

    __device__ Reader(const Matrix& m, i64 firstLine, i64 depth, int depthLeft)
        : advance(DepthFast ? kStep : kStep * m.stride), depthLeft(depthLeft) {
      const i64 line = firstLine + Lines::at(0);
      linesLeft = int(max(min(m.lines - line, i64(kSlots)), 0ll));
#pragma unroll
      for (int i = 0; i < kRows; i++) {
        rows[i] = m.data + (DepthFast ? min(firstLine + Lines::at(i), m.lines - 1) * m.stride + depth : (depth + i) * m.stride + line);
      }
    }

    template <bool Wide>
    __device__ Fragment<kSlots> next() {
      Fragment<kSlots> f;
#pragma unroll
      for (int i = 0; i < kRows; i++) {
        if constexpr (DepthFast) f.setLine(i, read<4, Wide>(rows[i], depthLeft));
        else f.setDepth(i, read<kSlots, Wide>(rows[i], i < depthLeft ? linesLeft : 0));
        rows[i] += advance;
      }
      depthLeft -= kStep;
      return f;
    }
  };

 private:
  // read gives zeros after the first count values. If Wide, that is none of them or all.
  template <int N, bool Wide>
  static __device__ Run<N> read(const float* from, int count) {
    Run<N> run = {};
    if (Wide && count > 0) run = loadRun<N>(from);
#pragma unroll
    for (int e = 0; e < N && !Wide; e++) {
      // Given this in C++, nvcc keeps an index for each value and runs out of registers.
      asm("{ .reg .pred p; setp.gt.s32 p, %2, 0; @p ld.global.nc.f32 %0, [%1]; }" : "+f"(run.at[e]) : "l"(from + e), "r"(count - e));
    }
    return run;
  }
};

// roundToTF32 adds half of the last place that a tensor core reads, which cuts off the rest. The result is that of
// cvt.rna.tf32.f32 for all but subnormal numbers, in two instructions where that takes three or four.
__device__ inline unsigned roundToTF32(float x) {
  return __float_as_uint(__fmaf_rz(__uint_as_float(__float_as_uint(x) & 0xff800000), 0x1p-11f, x));
}

// A Finish is what is done to a result on its way to memory.
struct Finish {
  const float* bias;        // or null
  bool relu;                // which keeps a NaN
  // Or null. The result, whose pitch must be 1, is the gradient of this ReLU's output, and becomes that of its input.
  const float* activation;

  // activated takes an element that has its bias.
  __device__ float activated(float x, i64 at) const {
    return relu && x <= 0 || activation && !(__ldg(activation + at) > 0) ? 0.0f : x;
  }
};

// A Cut gives each tile 2^sharerBits warps of a block, in each of the grid's rows of blocks. Each takes a stretch of the depth.
struct Cut {
  int sharerBits;
  i64 depth;
  // The shuffle tells the assembler that a warp's threads agree on this, and so on all that follows from it.
  int warp = __shfl_sync(kWholeWarp, threadIdx.x / 32, 0);

  __device__ int sharer() const { return warp & ((1 << sharerBits) - 1); }
  __device__ unsigned tile() const { return (blockIdx.x * kWarps + warp) >> sharerBits; }
  __device__ i64 begin() const { return ((blockIdx.y << sharerBits) + sharer()) * depth; }
};

// Sums is a (Rows, Cols) tile of C, in the registers of a warp.
//
// As the PTX manual lays out mma.m16n8k8 for TF32, warp lane 4g+t has A(g, t), A(g+8, t), A(g, t+4) and A(g+8, t+4);
// B(g, t) and B(g, t+4); and C(g, 2t), C(g, 2t+1), C(g+8, 2t) and C(g+8, 2t+1). Which line or depth of ours each of
// those indices stands for is free, so they are chosen to make a thread's loads and stores wide.
template <int Rows, int Cols, bool RowsTogether>
struct Sums {
  static constexpr int kDown = Rows / 8, kAcross = Cols / 8;
  using LinesA = Lines<kDown, RowsTogether>;
  using LinesB = Lines<kAcross, true>;

  // Row i is LinesA::at(i), and a thread has 2 kAcross neighbouring columns.
  float sum[kDown][2 * kAcross] = {};

  __device__ void addOnTensorCores(const Fragment<kDown>& a, const Fragment<kAcross>& b) {
#pragma unroll
    for (int e = 0; e < 4; e += 2) {
#pragma unroll
      for (int i = 0; i < kDown; i += 2) {
#pragma unroll
        for (int j = 0; j < kAcross; j++) {
          asm volatile(
              "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
              "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : "+f"(sum[i][j]), "+f"(sum[i][kAcross + j]), "+f"(sum[i + 1][j]), "+f"(sum[i + 1][kAcross + j])
              : "r"(roundToTF32(a.at[i][e])), "r"(roundToTF32(a.at[i + 1][e])), "r"(roundToTF32(a.at[i][e + 1])),
                "r"(roundToTF32(a.at[i + 1][e + 1])), "r"(roundToTF32(b.at[j][e])), "r"(roundToTF32(b.at[j][e + 1])));
        }
      }
    }
  }

  // addExactly keeps the same elements of C, and takes the operands from the warp lanes that hold them.
  __device__ void addExactly(const Fragment<kDown>& a, const Fragment<kAcross>& b) {
#pragma unroll 1
    for (int holder = 0; holder < 4; holder++) {
#pragma unroll
      for (int e = 0; e < 4; e++) {
        float y[2 * kAcross];
#pragma unroll
        for (int j = 0; j < 2 * kAcross; j++) {
          y[j] = __shfl_sync(kWholeWarp, b.at[j % kAcross][e], threadIdx.x % 4 * 8 + j / kAcross * 4 + holder);
        }
#pragma unroll
        for (int i = 0; i < kDown; i++) {
          const float x = __shfl_sync(kWholeWarp, a.at[i][e], holder, 4);
#pragma unroll
          for (int j = 0; j < 2 * kAcross; j++) sum[i][j] = fmaf(x, y[j], sum[i][j]);
        }
      }
    }
  }

  // write stores the tile from (top, left) on, in a matrix of cols columns, which lie a pitch apart. Row m starts at element
  // place(m) of c, or goes nowhere if that is negative.
  template <class Place>
  __device__ void write(float* c, i64 top, i64 left, i64 cols, unsigned pitch, Finish finish, Place place) {
    const i64 first = left + threadIdx.x % 4 * 2 * kAcross;
    const int room = int(min(cols - first, i64(Cols)));
    const bool wide = pitch == 1 && cols % 4 == 0 && reinterpret_cast<size_t>(c) % 16 == 0;
    float shift[2 * kAcross] = {};
#pragma unroll
    for (int j = 0; j < 2 * kAcross; j++) {
      if (finish.bias && j < room) shift[j] = __ldg(finish.bias + first + j);
    }
#pragma unroll
    for (int i = 0; i < kDown; i++) {
      const i64 row = place(top + LinesA::at(i)), at = row + first * pitch;
      if (row < 0) continue;
      float* out = c + at;
      const auto value = [&](int j) { return finish.activated(sum[i][j] + shift[j], at + j); };
      if (wide) {
#pragma unroll
        for (int j = 0; j < 2 * kAcross; j += 4) {
          if (j < room) __stwb(reinterpret_cast<float4*>(out + j), make_float4(value(j), value(j + 1), value(j + 2), value(j + 3)));
        }
      } else {
#pragma unroll
        for (int j = 0; j < 2 * kAcross; j++) {
          if (j < room) out[j * pitch] = value(j);
        }
      }
    }
  }
};

// A Product is a warp's tile, whose operands go straight to its registers.
template <int Rows, int Cols, bool TF32, class A, class B>
struct Product {
  using Tile = Sums<Rows, Cols, !A::kDepthFast>;
  using ReadA = typename A::template Reader<typename Tile::LinesA>;
  using ReadB = typename B::template Reader<typename Tile::LinesB>;
  static constexpr int kDown = Tile::kDown, kAcross = Tile::kAcross;
  // The loads of this many steps are in flight together.
  static constexpr int kAhead = Rows * Cols <= 256 ? 4 : 1;

  const i64 top, left;
  Tile tile;

  // This takes the terms from depth first up to end. The whole block calls it.
  __device__ Product(const A& a, const B& b, i64 tileRow, i64 tileCol, Cut cut, i64 first, i64 end)
      : top(tileRow * Rows), left(tileCol * Cols) {
    const i64 begin = first + cut.begin();
    const int depth = int(max(min(end - begin, cut.depth), 0ll)), own = threadIdx.x % 4 * 4;
    ReadA readA(a, top, begin + own, depth - own);
    ReadB readB(b, left, begin + own, depth - own);
    if (a.wide && b.wide) add<true>(readA, readB, depth);
    else add<false>(readA, readB, depth);
    if (cut.sharerBits > 0) addSharers(cut);
  }

  // write is for a tile's first sharer.
  template <class Place>
  __device__ void write(float* c, i64 cols, unsigned pitch, Finish finish, Place place) {
    tile.write(c, top, left, cols, pitch, finish, place);
  }

 private:
  template <bool Wide>
  __device__ void add(ReadA& a, ReadB& b, int depth) {
    constexpr int ahead = Wide ? kAhead : (kAhead + 1) / 2;
#pragma unroll 1
    for (; depth > 0; depth -= ahead * kStep) {
      Fragment<kDown> x[ahead];
      Fragment<kAcross> y[ahead];
#pragma unroll
      for (int s = 0; s < ahead; s++) x[s] = a.template next<Wide>(), y[s] = b.template next<Wide>();
#pragma unroll
      for (int s = 0; s < ahead; s++) {
        if (s == 0 || s * kStep < depth) TF32 ? tile.addOnTensorCores(x[s], y[s]) : tile.addExactly(x[s], y[s]);
      }
    }
  }

  // addSharers leaves the sum of a tile's warps in the first of them.
  __device__ void addSharers(Cut cut) {
    extern __shared__ float4 shares[];  // (warps, quads, 32)
    constexpr int quads = kDown * kAcross / 2;
    float4* own = shares + threadIdx.x / 32 * quads * 32 + threadIdx.x % 32;
    const auto quad = [&](int q) { return &tile.sum[q / (kAcross / 2)][q % (kAcross / 2) * 4]; };
    if (cut.sharer() > 0) {
#pragma unroll
      for (int q = 0; q < quads; q++) own[32 * q] = {quad(q)[0], quad(q)[1], quad(q)[2], quad(q)[3]};
    }
    __syncthreads();
    if (cut.sharer() > 0) return;
    for (int other = 1; other < 1 << cut.sharerBits; other++) {
#pragma unroll
      for (int q = 0; q < quads; q++) {
        const float4 v = own[32 * (other * quads + q)];
        quad(q)[0] += v.x, quad(q)[1] += v.y, quad(q)[2] += v.z, quad(q)[3] += v.w;
      }
    }
  }
};

// multiply returns this warp's tile.
template <int Rows, int Cols, bool TF32, class A, class B>
__device__ auto multiply(const A& a, const B& b, i64 tileRow, i64 tileCol, Cut cut, i64 first, i64 end) {
  return Product<Rows, Cols, TF32, A, B>(a, b, tileRow, tileCol, cut, first, end);
}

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

// sumAndFinish is sumParts for matrices of cols columns, which lie a pitch apart.
__device__ inline void sumAndFinish(float* c, const float* partial, Finish finish, int parts, i64 size, i64 cols, i64 pitch) {
  sumParts(partial, parts, size, [=](i64 i, double sum) {
    c[i] = finish.activated(float(finish.bias ? sum + __ldg(finish.bias + i / pitch % cols) : sum), i);
  });
}

}  // namespace tile
