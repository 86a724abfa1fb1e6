// The twins of the types in bits.go.
#pragma once

#include "mask.cuh"
#include "volumes.cuh"

// inBricks returns a shape counted in bricks, which are numbered in C order.
__device__ inline Voxel inBricks(Voxel shape) { return {(shape.z + 7) >> 3, (shape.y + 7) >> 3, (shape.x + 7) >> 3}; }

// A BitVolume is the binary volume of one lane.
struct BitVolume {
  Voxel shape;
  const uint16_t* table;  // null if every brick is stored, in order
  const Brick* bricks;

  // brick returns null for a brick that is known to be empty.
  __device__ const Brick* brick(uint32_t index) const {
    if (table == nullptr) return bricks + index;
    const int slot = table[index];
    return slot > 0 ? bricks + (slot - 1) : nullptr;
  }

  __device__ bool at(Voxel v) const {
    if (!inside(v, shape)) return false;
    const Brick* b = brick(indexOf({v.z >> 3, v.y >> 3, v.x >> 3}, inBricks(shape)));
    return b != nullptr && (b->planes[v.z & 7] >> ((v.y & 7) * 8 + (v.x & 7)) & 1);
  }
};

// Bits is Regions or a mask, laid out by bitsLayout.onCUDA.
struct Bits {
  Grids grids;
  const int64_t* starts;  // each case's first brick; null for a mask
  MaskStore store;        // for Regions, only its words mean anything

  __device__ BitVolume volume(int64_t lane, int32_t index) const {
    if (!grids.has(index)) return {};
    const Voxel shape = grids.shapes[index];
    if (starts != nullptr) return {shape, nullptr, reinterpret_cast<const Brick*>(store.words) + starts[index]};
    const LaneMask mask = store.lane(lane);
    return {shape, mask.table, mask.pool};
  }
};
