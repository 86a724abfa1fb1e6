// Orient: a thread for each lane.
#include "symmetry.cuh"
#include "threads.cuh"

// out, offsets: (lanes, 3). symmetries: (lanes). The offsets are unsigned so that negation wraps, as in Go.
extern "C" __global__ void orient(uint32_t* __restrict__ out, const uint32_t* __restrict__ offsets,
                                  const int32_t* __restrict__ symmetries, int64_t lanes) {
  threadPerItem(lanes, [&](int64_t lane) {
    const Symmetry s(symmetries[lane]);
#pragma unroll
    for (int a = 0; a < 3; a++) out[3 * lane + s.axis(a)] = s.sign(a) * offsets[3 * lane + a];
  });
}
