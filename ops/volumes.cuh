// The twins of what volumes.go gives a kernel.
#pragma once

#include <cstdint>

// A Voxel is also a shape, an offset, or a stride for each axis.
struct Voxel {
  int32_t z, y, x;

  // along picks a component without indexing, which would move the three out of registers.
  __device__ int32_t along(int axis) const { return axis == 0 ? z : axis == 1 ? y : x; }
};

__device__ inline bool inside(int32_t coordinate, int32_t length) { return uint32_t(coordinate) < uint32_t(length); }

__device__ inline bool inside(Voxel v, Voxel shape) {
  return inside(v.z, shape.z) && inside(v.y, shape.y) && inside(v.x, shape.x);
}

// stridesOf returns the strides of C order. A case has at most 2³¹ voxels, so the index of one fits in 32 bits,
// although its offset in bytes does not.
__device__ inline Voxel stridesOf(Voxel shape) { return {shape.y * shape.x, shape.x, 1}; }

__device__ inline uint32_t indexOf(Voxel v, Voxel shape) { return (uint32_t(v.z) * shape.y + v.y) * shape.x + v.x; }

struct Grids {
  const Voxel* shapes;
  int64_t cases;

  __device__ bool has(int32_t index) const { return 0 <= index && index < cases; }

  // A case that does not exist has no voxels.
  __device__ Voxel shapeOf(int32_t index) const { return has(index) ? shapes[index] : Voxel{}; }
};

// Volumes is laid out by volumesOnCUDA.
struct Volumes {
  Grids grids;
  const float* const* arrays;

  __device__ const float* arrayOf(int32_t index) const { return grids.has(index) ? arrays[index] : nullptr; }
};
