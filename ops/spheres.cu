// DrawSpheres: a warp for each lane. It draws four bricks at a time, with a thread for each of their planes.
// It meets centres and bricks in the CPU's order, and so takes the same bricks from the pool: the two devices
// leave the same bytes, even when the pool runs out.
#include "bits.cuh"
#include "threads.cuh"

constexpr int brickPlanes = 8, bricksPerWarp = warpThreads / brickPlanes;

// Stamps is the twin of stamps, in spheres.go.
struct Stamps {
  const uint64_t* words;
  int reach, span;

  __device__ const uint64_t* column(int place, int y, int x) const {
    return words + ((place * span + y) * span + x) * (2 * reach + 1);
  }
};

// firstBits returns the bits of a brick's plane in its first rows and columns, of which there is at least one.
__device__ uint64_t firstBits(int rows, int columns) {
  constexpr uint64_t everyRow = 0x0101010101010101;
  return ((1u << min(columns, 8)) - 1) * everyRow >> 8 * (8 - min(rows, 8));
}

// A Pen draws in one lane. The whole warp calls its methods together.
struct Pen {
  LaneMask mask;
  int poolLen;
  Voxel shape;
  const Brick* region;  // or null
  bool onlyInRegion;

  int used;                      // the same in every thread
  bool full = false;             // likewise
  int voxels = 0, inRegion = 0;  // what this thread has added

  __device__ void draw(const Stamps& s, Voxel centre) {
    const Voxel corner = {centre.z - s.reach, centre.y - s.reach, centre.x - s.reach};
    const Voxel last = {min(centre.z + s.reach, shape.z - 1), min(centre.y + s.reach, shape.y - 1),
                        min(centre.x + s.reach, shape.x - 1)};
    const int place = (corner.y & 7) * 8 + (corner.x & 7);

    // The box of bricks that the sphere can touch. z runs fastest in it, then x, then y.
    const Voxel low = {max(corner.z, 0) >> 3, max(corner.y, 0) >> 3, max(corner.x, 0) >> 3};
    const Voxel box = {(last.z >> 3) - low.z + 1, (last.y >> 3) - low.y + 1, (last.x >> 3) - low.x + 1};
    const int bricks = box.z * box.y * box.x;

    for (int first = 0; first < bricks; first += bricksPerWarp) {
      const unsigned n = first + warpLane() / brickPlanes, column = n / box.z;
      const Voxel brick = {low.z + int(n % box.z), low.y + int(column / box.x), low.x + int(column % box.x)};
      const int z = brick.z * 8 + warpLane() % brickPlanes;
      uint64_t word = 0;
      if (n < bricks && corner.z <= z && z <= last.z) {
        word = s.column(place, brick.y - (corner.y >> 3), brick.x - (corner.x >> 3))[z - corner.z] &
               firstBits(shape.y - brick.y * 8, shape.x - brick.x * 8);
      }
      fill(indexOf(brick, inBricks(shape)), word);
    }
  }

  // fill draws a word into this thread's plane of a brick. If the word is 0, the index need not be a brick's.
  __device__ void fill(uint32_t index, uint64_t word) {
    const int plane = warpLane() % brickPlanes;
    int slot = 0;
    uint64_t counted = 0;
    if (word != 0) {
      slot = mask.table[index];
      if (region != nullptr) counted = __ldg(&region[index].planes[plane]);
      if (onlyInRegion) word &= counted;
    }
    slot = claim(index, slot, word != 0);
    if (word != 0 && slot != 0) {
      uint64_t& target = mask.pool[slot - 1].planes[plane];
      const uint64_t fresh = word & ~target;
      if (fresh != 0) target |= fresh;
      voxels += __popcll(fresh);
      inRegion += __popcll(fresh & counted);
    }
    __syncwarp();  // other threads may come to these words next
  }

  // claim takes from the pool, in order of warp lane, the bricks that are drawn in and have no slot. To a thread that
  // draws, it returns its brick's slot, or 0 if none is left.
  __device__ int claim(uint32_t index, int slot, bool draws) {
    const unsigned lacking = __ballot_sync(wholeWarp, draws && slot == 0);
    if (lacking == 0) return slot;
    __syncwarp();  // every thread has read the table

    // The first warp lane of each brick speaks for it.
    const int speaker = warpLane() - warpLane() % brickPlanes;
    const bool lacks = (lacking >> speaker & 0xff) != 0;
    const unsigned claims = __ballot_sync(wholeWarp, lacks && warpLane() == speaker);
    const int place = used + __popc(warpLanesBelow(claims, speaker));
    if (lacks && place < poolLen) {
      slot = place + 1;
      if (warpLane() == speaker) {
        mask.owners[place] = index;
        mask.table[index] = slot;
      }
    }
    const int wanted = used + __popc(claims);
    full |= wanted > poolLen;
    used = min(wanted, poolLen);
    return slot;
  }

  __device__ void writeHeader() {
    const int allVoxels = warpSum(voxels), allInRegion = warpSum(inRegion);
    __syncwarp();  // every thread has read the header
    if (warpLane() != 0) return;
    mask.header->voxels += allVoxels;
    mask.header->inRegion += allInRegion;
    mask.header->used = used;
    if (full) mask.header->full = 1;
  }
};

// cases: (lanes). centres: (lanes, perLane). region may be null.
extern "C" __global__ void draw_spheres(const Bits* target, const Bits* region, const int32_t* __restrict__ cases,
                                        const Voxel* __restrict__ centres, int64_t lanes, int64_t perLane,
                                        const uint64_t* __restrict__ stamps, int reach, int span, bool onlyInRegion) {
  warpPerItem(lanes, [&](int64_t lane) {
    const int32_t index = cases[lane];
    const LaneMask mask = target->store.lane(lane);
    const Brick* bricks = region != nullptr ? region->volume(lane, index).bricks : nullptr;
    const int poolLen = target->store.poolLen, used = mask.header->used;
    Pen pen{mask, poolLen, target->grids.shapeOf(index), bricks, onlyInRegion, used};
    for (int64_t i = 0; i < perLane; i++) {
      const Voxel centre = centres[lane * perLane + i];
      if (inside(centre, pen.shape)) pen.draw({stamps, reach, span}, centre);
    }
    pen.writeHeader();
  });
}
