// ClearMask: a block for each lane, touching only the bricks that were drawn.
#include "mask.cuh"
#include "threads.cuh"

// condition: (lanes).
extern "C" __global__ void clear_mask(const MaskStore* store, const bool* condition, int64_t lanes) {
  blockPerItem(lanes, [&](int64_t lane) {
    if (!condition[lane]) return;
    const LaneMask mask = store->lane(lane);
    const int used = mask.header->used;
    for (int i = threadIdx.x; i < used; i += blockThreads) mask.table[mask.owners[i]] = 0;

    constexpr int storesPerBrick = sizeof(Brick) / sizeof(uint4);
    uint4* pool = reinterpret_cast<uint4*>(mask.pool);
    for (int i = threadIdx.x; i < used * storesPerBrick; i += blockThreads) pool[i] = {};

    __syncthreads();  // every thread has read the header
    if (threadIdx.x == 0) *mask.header = {};
  });
}
