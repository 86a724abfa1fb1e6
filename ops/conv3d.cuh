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

// Coordinates are modulo 2^32: what is negative compares as too large.
// No sum of a position and a tap is inside a volume if one of them has a coordinate of kNowhere.
constexpr unsigned kNowhere = 1u << 31;

// A Position is where the kernel is laid on the volume, as indices in the lattice.
struct Position {
  u64 sample;
  unsigned z, y, x;
};

// A Tap is one channel of one voxel, relative to a position. One that pads a list has a z of kNowhere.
struct __align__(16) Tap {
  int offset;
  unsigned z, y, x;
};

// A Corner is the voxel of a position, from which its taps are counted. One past the last has a y of kNowhere.
struct Corner {
  const float* voxel;
  unsigned z, y, x;
};

// A Sweep is a lattice of positions, in each of a stack of volumes, and the taps to read there.
struct Sweep {
  const float* volumes;
  const Tap* taps;
  u64 positions;
  unsigned sampleFloats, voxelFloats;
  unsigned sizeZ, sizeY, sizeX, strideZ, strideY, strideX;
  Divisor perSample, perPlane, perRow;  // counts of positions

  __device__ Position locate(u64 index) const {
    Position p = {index};
    p.z = perSample.split(p.sample);
    p.y = perPlane.split(p.z);
    p.x = perRow.split(p.y);
    return p;
  }

  __device__ Corner corner(Position p, bool exists) const {
    const unsigned z = p.z * strideZ, y = p.y * strideY, x = p.x * strideX;
    return {volumes + p.sample * sampleFloats + ((z * sizeY + y) * sizeX + x) * voxelFloats, z, exists ? y : kNowhere, x};
  }

  __device__ Tap tap(int index) const {
    const uint4 t = __ldg(reinterpret_cast<const uint4*>(taps + index));
    return {int(t.x), t.y, t.z, t.w};
  }

  // read sets the values of four taps at a corner, unless they are outside. If Wide they are neighbouring channels on a
  // boundary of 16 bytes, and only the first is given.
  template <bool Wide>
  __device__ void read(tile::Run<4>& values, const Corner& c, const Tap* four) const {
#pragma unroll
    for (int e = 0; e < (Wide ? 1 : 4); e++) {
      const Tap& t = four[e];
      if (!((c.z + t.z < sizeZ) & (c.y + t.y < sizeY) & (c.x + t.x < sizeX))) continue;
      if constexpr (Wide) values = tile::loadRun<4>(c.voxel + t.offset);
      else values.at[e] = __ldg(c.voxel + t.offset);
    }
  }
};

// A kernel takes a Cut and a Sweep field by field, so that they stay in constant memory.
#define SWEEP_PARAMETERS                                                                                          \
  int sharerBits, i64 stretch,                                                                                    \
  const float *volumes, const Tap *taps, u64 positions, unsigned sampleFloats, unsigned voxelFloats,              \
      unsigned sizeZ, unsigned sizeY, unsigned sizeX, unsigned strideZ, unsigned strideY, unsigned strideX,       \
      unsigned perSample, u64 sampleInverse, unsigned perPlane, u64 planeInverse, unsigned perRow, u64 rowInverse
#define SWEEP                                                                                             \
  tile::Cut{sharerBits, stretch},                                                                            \
  Sweep{volumes, taps, positions, sampleFloats, voxelFloats, sizeZ, sizeY, sizeX, strideZ, strideY, strideX, \
        {perSample, sampleInverse}, {perPlane, planeInverse}, {perRow, rowInverse}}

// VARIANTS defines a kernel, by ENTRY(name, Cols, TF32, Wide), for each tile, precision and way of reading.
#define PRECISIONS(ENTRY, name, Cols, Wide) \
  ENTRY(name##_32x##Cols##_exact, Cols, false, Wide) ENTRY(name##_32x##Cols##_tf32, Cols, true, Wide)
#define TILES(ENTRY, name, Wide) PRECISIONS(ENTRY, name, 16, Wide) PRECISIONS(ENTRY, name, 32, Wide)
#define VARIANTS(ENTRY, name) TILES(ENTRY, name##_wide, true) TILES(ENTRY, name##_single, false)

constexpr int kTileRows = 32;
