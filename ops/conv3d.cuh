// The patches of a volume as an operand of a tiled product. See conv3d_cuda.go.
#pragma once

#include "../internal/gpu/tile/tile.cuh"

using tile::i64;
typedef unsigned long long u64;

// A Divisor divides by multiplying. The product with the inverse, (2^64-1) / value, is at most one too small.
struct Divisor {
  unsigned value;
  u64 inverse;

  // split returns the remainder of n, and leaves the quotient in it.
  __device__ unsigned split(u64& n) const { return correct(n, u64(__umul64hi(n, inverse))); }
  __device__ unsigned split(unsigned& n) const { return correct(n, __umulhi(n, unsigned(inverse >> 32))); }

 private:
  template <class T>
  __device__ unsigned correct(T& n, T quotient) const {
    const unsigned rest = unsigned(n) - unsigned(quotient) * value;
    n = quotient + (rest >= value);
    return rest >= value ? rest - value : rest;
  }
};

// Coordinates, and offsets within a sample, are modulo 2^32: what is negative compares as too large.
// No sum of a position and a tap is inside a volume if one of them has a coordinate of kNowhere.
constexpr unsigned kNowhere = 1u << 31;

// A Position is where the kernel is laid on the volume. One past the last has a y of kNowhere.
struct Position {
  u64 sample;
  unsigned z, y, x;
};

// A Tap is one channel of one voxel, relative to a position. One that pads a list has a z of kNowhere.
struct __align__(16) Tap {
  unsigned offset, z, y, x;
};

// A Sweep is a lattice of positions, in each of a stack of volumes, and the taps to read there.
struct Sweep {
  const float* volumes;
  const Tap* taps;
  u64 positions;
  unsigned sampleFloats, voxelFloats;
  unsigned sizeZ, sizeY, sizeX, strideZ, strideY, strideX;
  Divisor perSample, perPlane, perRow;  // counts of positions

  // locate returns a position's indices in the lattice.
  __device__ Position locate(u64 index) const {
    Position p = {index};
    p.z = perSample.split(p.sample);
    p.y = perPlane.split(p.z);
    p.x = perRow.split(p.y);
    return p;
  }
};

// A kernel takes a Sweep field by field, so that it stays in constant memory.
#define SWEEP_PARAMETERS                                                                                          \
  const float *volumes, const Tap *taps, u64 positions, unsigned sampleFloats, unsigned voxelFloats,              \
      unsigned sizeZ, unsigned sizeY, unsigned sizeX, unsigned strideZ, unsigned strideY, unsigned strideX,       \
      unsigned perSample, u64 sampleInverse, unsigned perPlane, u64 planeInverse, unsigned perRow, u64 rowInverse
#define SWEEP                                                                                             \
  Sweep{volumes, taps, positions, sampleFloats, voxelFloats, sizeZ, sizeY, sizeX, strideZ, strideY, strideX, \
        {perSample, sampleInverse}, {perPlane, planeInverse}, {perRow, rowInverse}}

// Patches is the (positions, taps) matrix of a sweep, up to endTap, which is a multiple of 4. If Wide, every
// four taps are neighbouring channels on a boundary of 16 bytes.
//
// With TapsAreDepth it is the left operand of a convolution. Otherwise it is that of a weight's gradient, and
// the tap onesTap reads 1 everywhere, which makes its line the gradient of the bias.
template <bool TapsAreDepth, bool Wide>
struct Patches {
  static constexpr bool kDepthFast = TapsAreDepth, kScattered = !Wide, wide = Wide;

  struct Slow {
    const float* sample;
    unsigned offset, z, y, x;
  };
  struct Fast {
    int index;
    Tap first;  // if Wide
  };

  const Sweep& sweep;
  int endTap, onesTap;

  __device__ Slow slow(i64 index) const {
    const Position p = sweep.locate(index);
    const unsigned z = p.z * sweep.strideZ, y = p.y * sweep.strideY, x = p.x * sweep.strideX;
    return {sweep.volumes + p.sample * sweep.sampleFloats, ((z * sweep.sizeY + y) * sweep.sizeX + x) * sweep.voxelFloats,
            z, index < sweep.positions ? y : kNowhere, x};
  }

  __device__ Fast fast(int index) const {
    Fast f = {index, {0, kNowhere}};
    if (Wide && index < endTap) f.first = tap(index);
    return f;
  }

  template <bool>
  __device__ float4 quad(const Slow& p, const Fast& f) const {
    if constexpr (Wide) {
      float4 v = {outside(f.index)};
      if (inside(p, f.first)) v = __ldg(reinterpret_cast<const float4*>(p.sample + (p.offset + f.first.offset)));
      return v;
    } else {
      if (f.index >= endTap) return {};
      const Tap taps[4] = {tap(f.index), tap(f.index + 1), tap(f.index + 2), tap(f.index + 3)};
      float v[4];
#pragma unroll
      for (int e = 0; e < 4; e++) {
        v[e] = outside(f.index + e);
        if (inside(p, taps[e])) v[e] = __ldg(p.sample + (p.offset + taps[e].offset));
      }
      return {v[0], v[1], v[2], v[3]};
    }
  }

 private:
  __device__ Tap tap(int index) const {
    const uint4 t = __ldg(reinterpret_cast<const uint4*>(sweep.taps + index));
    return {t.x, t.y, t.z, t.w};
  }

  __device__ bool inside(const Slow& p, const Tap& t) const {
    return (p.z + t.z < sweep.sizeZ) & (p.y + t.y < sweep.sizeY) & (p.x + t.x < sweep.sizeX);
  }

  __device__ float outside(int index) const { return !TapsAreDepth && index == onesTap ? 1 : 0; }
};

// VARIANTS defines a kernel, by ENTRY(name, Cols, TF32, Wide), for each tile, precision and way of reading.
#define PRECISIONS(ENTRY, name, Cols, Wide) \
  ENTRY(name##_128x##Cols##_exact, Cols, false, Wide) ENTRY(name##_128x##Cols##_tf32, Cols, true, Wide)
#define TILES(ENTRY, name, Wide) \
  PRECISIONS(ENTRY, name, 16, Wide) PRECISIONS(ENTRY, name, 32, Wide) PRECISIONS(ENTRY, name, 64, Wide)
#define VARIANTS(ENTRY, name) TILES(ENTRY, name##_wide, true) TILES(ENTRY, name##_single, false)

constexpr int kTileRows = 128;
