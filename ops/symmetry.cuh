// The twin of the table in symmetry.go, and what a window sees through a symmetry.
#pragma once

#include "volumes.cuh"

// A Symmetry takes a step along axis a of a patch to sign(a) steps along axis(a) of the volume.
struct Symmetry {
  int number;

  __device__ explicit Symmetry(int32_t given) : number(inside(given, 48) ? given : 0) {}

  __device__ int sign(int a) const { return 1 - 2 * (number >> a & 1); }

  // In lexicographic order, permutation p starts with p/2, and the other two axes ascend if p is even.
  __device__ int axis(int a) const {
    const int p = number / 8, first = p / 2;
    if (a == 0) return first;
    const int lower = first == 0 ? 1 : 0, higher = first == 2 ? 1 : 2;
    return (a == 1) == (p % 2 == 0) ? lower : higher;
  }
};

// A WindowAxis says where the elements along one axis of a patch lie in a case.
struct WindowAxis {
  int axis, length;  // of the case
  int origin, sign;

  __device__ int coordinate(int element) const { return origin + sign * element; }
};

__device__ inline WindowAxis windowAxis(int a, Voxel size, Voxel centre, Symmetry s, Voxel shape) {
  // A window this far out meets no case, and arithmetic on its coordinates cannot overflow.
  constexpr int far = 1 << 16;
  const int axis = s.axis(a), sign = s.sign(a), middle = min(max(centre.along(axis), -far), far);
  return {axis, shape.along(axis), middle - sign * (size.along(a) / 2), sign};
}
