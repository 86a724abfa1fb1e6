// A block's share of a large product in TF32, whose operands pass through shared memory. See doc.go.
//
// Four warps each hold a quarter of a square of C. While they multiply one step, cp.async brings the next two. The unit
// of all copies is a quad, of four values.
#pragma once

#include "tile.cuh"

namespace tile {

constexpr int kStagedSide = 128, kStagedThreads = 128, kStages = 3;
// kSlabQuads is one step of one operand. A band is the lines of one Sums.
constexpr int kSlabQuads = kStagedSide * kStep / 4, kBand = 32;

// slabPlace returns where a quad of a slab's row lies. If the depth is fast a row is a line, and else a depth. Shared
// memory serves eight quads at once if their places differ modulo 8, and the exchange within rows sees to that.
template <bool DepthFast>
constexpr __host__ __device__ int slabPlace(int row, int quad) {
  return DepthFast ? row * (kStep / 4) + (quad ^ (row / 2 % 4)) : row * (kStagedSide / 4) + (quad ^ (row % 4 * 2));
}

template <class Place>
constexpr bool servedAtOnce(Place place) {
  for (int first = 0; first < 32; first += 8) {
    int banks = 0;
    for (int lane = first; lane < first + 8; lane++) banks |= 1 << place(lane) % 8;
    if (banks != 0xff) return false;
  }
  return true;
}

// A Stream brings an operand to shared memory a slab at a time, and from there to fragments. The operand must be wide.
template <bool DepthFast, class Lines>
struct Stream {
  static constexpr int kRowQuads = (DepthFast ? kStep : kStagedSide) / 4;
  // A thread copies the same quad of kCopies rows, which lie kRowsApart apart.
  static constexpr int kCopies = kSlabQuads / kStagedThreads, kRowsApart = kStagedThreads / kRowQuads;

  // copyPlace is where a thread's first copy goes, and readPlace where a lane reads the first of a band's four pieces.
  static constexpr __host__ __device__ int copyPlace(int thread) { return slabPlace<DepthFast>(thread / kRowQuads, thread % kRowQuads); }
  static constexpr __host__ __device__ int readPlace(int lane) {
    return DepthFast ? slabPlace<true>(lane % 8, lane / 8) : slabPlace<false>(lane % 4, lane / 4);
  }
  static_assert(servedAtOnce(copyPlace) && servedAtOnce(readPlace));

  const float *const data, *from;
  const i64 stride;
  int linesLeft, depthLeft;

  __device__ Stream(const Matrix<DepthFast>& m, i64 firstLine, i64 begin, int depth) : data(m.data), stride(m.stride) {
    const int row = threadIdx.x / kRowQuads, along = threadIdx.x % kRowQuads * 4;
    // Row 8 slot + g of a band holds the line that group g has in that slot, so that ldmatrix reads eight rows in a run.
    const int line = DepthFast ? Lines::of(row % 8, row / 8) : along, k = DepthFast ? along : row;
    from = data + (DepthFast ? (firstLine + line) * stride + begin + k : (begin + k) * stride + firstLine + line);
    linesLeft = int(min(m.lines - firstLine, i64(kStagedSide))) - line, depthLeft = depth - k;
  }

  // fill starts to copy the next step, with zeros beyond the operand.
  __device__ void fill(float4* slab) {
    const unsigned to = __cvta_generic_to_shared(slab + copyPlace(threadIdx.x));
#pragma unroll
    for (int i = 0; i < kCopies; i++) {
      const int rows = i * kRowsApart;
      const bool inside = DepthFast ? rows < linesLeft && depthLeft > 0 : rows < depthLeft && linesLeft > 0;
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to + i * kStagedThreads * 16),
                   "l"(inside ? from + rows * stride : data), "r"(inside ? 16 : 0)
                   : "memory");
    }
    from += DepthFast ? kStep : kStep * stride, depthLeft -= kStep;
  }

  // read gives warp lane 4g+t the depths t, t+4, t+8 and t+12 of a band.
  static __device__ Fragment<4> read(const float4* slab, int band) {
    const float4* first = slab + readPlace(threadIdx.x % 32) + band * (DepthFast ? kBand * kRowQuads : kBand / 4);
    Fragment<4> f;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      if constexpr (DepthFast) {
        // To ldmatrix a quad is a row of eight halves. It can transpose only those, so the other layout does without it.
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=f"(f.at[i][0]), "=f"(f.at[i][1]), "=f"(f.at[i][2]), "=f"(f.at[i][3])
                     : "r"(unsigned(__cvta_generic_to_shared(first + 8 * i * kRowQuads)))
                     : "memory");
      } else {
        const float4 v = first[4 * i * kRowQuads];
        f.setDepth(i, {v.x, v.y, v.z, v.w});
      }
    }
    return f;
  }
};

// multiplyStaged sets the square of c, (a.lines, b.lines), whose corner is (top, left), to the terms from begin on.
template <bool DepthFastA, bool DepthFastB>
__device__ void multiplyStaged(float* c, const Matrix<DepthFastA>& a, const Matrix<DepthFastB>& b, i64 top, i64 left, i64 begin,
                               int depth, Finish finish) {
  using Tile = Sums<kBand, kBand, !DepthFastA>;
  extern __shared__ float4 slabs[];  // (kStages, 2, kSlabQuads)
  Stream<DepthFastA, typename Tile::LinesA> streamA(a, top, begin, depth);
  Stream<DepthFastB, typename Tile::LinesB> streamB(b, left, begin, depth);
  // Past the end a group is empty, so that the same wait serves every step.
  const auto fill = [&](int stage, bool exists) {
    if (exists) streamA.fill(slabs + 2 * stage * kSlabQuads), streamB.fill(slabs + (2 * stage + 1) * kSlabQuads);
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
#pragma unroll
  for (int stage = 0; stage < kStages - 1; stage++) fill(stage, stage * kStep < depth);

  const int down = threadIdx.x / 64 * 2, across = threadIdx.x / 32 % 2 * 2;  // in bands
  Tile tiles[4];
#pragma unroll 1
  for (int stage = 0, spent = kStages - 1; depth > 0; depth -= kStep, spent = stage, stage = (stage + 1) % kStages) {
    // After the barrier all of this step has come, and no warp still reads the step before.
    asm volatile("cp.async.wait_group %0;" ::"n"(kStages - 2) : "memory");
    __syncthreads();
    const float4* slab = slabs + 2 * stage * kSlabQuads;
    const Fragment<4> x[] = {streamA.read(slab, down), streamA.read(slab, down + 1)};
    const Fragment<4> y[] = {streamB.read(slab + kSlabQuads, across), streamB.read(slab + kSlabQuads, across + 1)};
    fill(spent, (kStages - 1) * kStep < depth);
#pragma unroll
    for (int i = 0; i < 4; i++) tiles[i].addOnTensorCores(x[i / 2], y[i % 2]);
  }

  // The tiles take turns in the first one's registers, which spares three copies of a long stretch of code.
#pragma unroll 1
  for (int i = 0; i < 4; i++) {
    tiles[0].write(c, top + (down + i / 2) * kBand, left + (across + i % 2) * kBand, b.lines, 1, finish,
                   [&](i64 row) { return row < a.lines ? row * b.lines : -1; });
    tiles[0] = tiles[1], tiles[1] = tiles[2], tiles[2] = tiles[3];
  }
}

}  // namespace tile
