// The twins of the types in mask.go.
#pragma once

#include <cstdint>

// A Brick holds one bit for each voxel of an 8³ cube: plane z, bit 8y + x.
struct Brick {
  uint64_t planes[8];
};

struct MaskHeader {
  int64_t voxels, inRegion, full, used;
};

struct LaneMask {
  MaskHeader* header;
  uint16_t* table;   // for each brick of the volume, 1 + its place in the pool, or 0
  uint32_t* owners;  // for each brick of the pool, its place in the table
  Brick* pool;
};

// A MaskStore is laid out by maskLayout.onCUDA.
struct MaskStore {
  uint64_t* words;
  int64_t rowWords;
  int64_t tableAt, ownersAt, poolAt;  // in words, from the start of a lane's row
  int64_t poolLen;

  __device__ LaneMask lane(int64_t lane) const {
    uint64_t* row = words + lane * rowWords;
    return {reinterpret_cast<MaskHeader*>(row), reinterpret_cast<uint16_t*>(row + tableAt),
            reinterpret_cast<uint32_t*>(row + ownersAt), reinterpret_cast<Brick*>(row + poolAt)};
  }
};
