// DrawSpheres: a warp for each lane, with a thread for each pair of a centre and a brick that its sphere can touch.
// The pairs are in the CPU's order, and so take the same bricks from the pool: the two devices leave the same bytes,
// even when the pool runs out.
#include "bits.cuh"
#include "threads.cuh"

constexpr int brickPlanes = 8;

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

  // draw adds a sphere's part in one of the span³ bricks from its corner on. z runs fastest in those, then x, then y.
  __device__ void draw(const Stamps& s, Voxel centre, unsigned nth) {
    const Voxel corner = {centre.z - s.reach, centre.y - s.reach, centre.x - s.reach};
    const unsigned column = nth / s.span;
    const Voxel offset = {int(nth % s.span), int(column / s.span), int(column % s.span)};
    const Voxel brick = {(corner.z >> 3) + offset.z, (corner.y >> 3) + offset.y, (corner.x >> 3) + offset.x};
    const bool touches = inside(centre, shape) && inside(brick, inBricks(shape));
    if (!__any_sync(wholeWarp, touches)) return;

    const uint32_t index = indexOf(brick, inBricks(shape));
    uint64_t words[brickPlanes] = {}, counted[brickPlanes] = {}, any = 0;
    int slot = 0;
    if (touches) {
      const uint64_t* planes = s.column((corner.y & 7) * 8 + (corner.x & 7), offset.y, offset.x);
      const uint64_t within = firstBits(shape.y - brick.y * 8, shape.x - brick.x * 8);
      slot = mask.table[index];
#pragma unroll
      for (int i = 0; i < brickPlanes; i++) {
        const int z = brick.z * 8 + i;
        if (inside(z - corner.z, 2 * s.reach + 1) && z < shape.z) words[i] = __ldg(planes + (z - corner.z)) & within;
        if (region != nullptr) counted[i] = __ldg(&region[index].planes[i]);
      }
#pragma unroll
      for (int i = 0; i < brickPlanes; i++) any |= words[i] &= onlyInRegion ? counted[i] : ~0ull;
    }
    slot = claim(index, slot, any != 0);
    if (any != 0 && slot != 0) fill(mask.pool[slot - 1], words, counted);
  }

  // Other threads may be drawing in the same brick. Whichever sets a bit first counts it.
  __device__ void fill(Brick& target, const uint64_t* words, const uint64_t* counted) {
    __builtin_assume(__isGlobal(&target));
    uint64_t before[brickPlanes] = {};
#pragma unroll
    for (int i = 0; i < brickPlanes; i++) {
      if (words[i] != 0) before[i] = atomicOr(reinterpret_cast<unsigned long long*>(&target.planes[i]), words[i]);
    }
#pragma unroll
    for (int i = 0; i < brickPlanes; i++) {
      voxels += __popcll(words[i] & ~before[i]);
      inRegion += __popcll(words[i] & ~before[i] & counted[i]);
    }
  }

  // claim takes from the pool, in order of warp lane, the bricks that are drawn in and have no slot. To a thread that
  // draws, it returns its brick's slot, or 0 if none is left.
  __device__ int claim(uint32_t index, int slot, bool draws) {
    const bool lacks = draws && slot == 0;
    if (!__any_sync(wholeWarp, lacks)) return slot;
    __syncwarp();  // every thread has read the table

    // The first warp lane of each brick speaks for it.
    const int speaker = __ffs(__match_any_sync(wholeWarp, lacks ? index : UINT32_MAX)) - 1;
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
    __syncwarp();  // other threads read the table next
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
    const unsigned perCentre = span * span * span;
    int64_t centre = warpLane() / perCentre;
    for (unsigned nth = warpLane() % perCentre; __any_sync(wholeWarp, centre < perLane);) {
      pen.draw({stamps, reach, span}, centre < perLane ? centres[lane * perLane + centre] : Voxel{-1, -1, -1}, nth);
      nth += warpThreads;
      centre += nth / perCentre;
      nth %= perCentre;
    }
    pen.writeHeader();
  });
}
