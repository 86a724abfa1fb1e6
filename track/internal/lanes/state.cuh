// The twins of the structs in state.go, grid.go and regions.go.
#pragma once

#include "../../../ops/threads.cuh"

struct Row {
  int64_t index, offset, key;
  float3 seed, direction;
  int32_t branch, steps[2], stops[2], size;

  __device__ int64_t outputPlace(int32_t place, int64_t window, int64_t pool) const {
    const int64_t at = offset + (steps[1] + place) - window;
    return size == 0 || place > steps[0] || -place > steps[1] || at < 0 || at >= pool ? -1 : at;
  }
};

struct Lane {
  int64_t index, key;
  double lengthMM, firmLengthMM;
  float3 point, heading, back;
  int32_t active, row, branch, half, steps, firmSteps, kept;
  uint32_t marks, firmMarks;
};

struct Entry {
  int32_t row, place;
  float3 point;
};

struct Counts {
  int64_t rows, next, finished, pooled, tooShort, tooLong, rejected, streamlines, points, replay, window;
};

struct Record {
  int64_t index, offset;
  int32_t stops[2];
};

struct Grid {
  double affine[3][4], shape[3], minMM, maxMM, keepLong, oneWay;

  // along returns a component in the world of a vector (z, y, x) in voxels.
  __device__ double along(int axis, double z, double y, double x) const {
    return affine[axis][0] * x + affine[axis][1] * y + affine[axis][2] * z;
  }
};

struct Region {
  int64_t first;
  float toVoxel[3][4];
  int32_t shape[3];
  uint32_t mark, padding[2];
};

static_assert(sizeof(Row) == 72 && sizeof(Lane) == 104 && sizeof(Region) == 80 && sizeof(Entry) == 20 && sizeof(Record) == 24);
