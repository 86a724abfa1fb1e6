// The view: a thread for each lane. Random numbers: a thread for each draw, which fills four columns.
#include "../../../internal/simd/philox/philox.cuh"
#include "state.cuh"

extern "C" __global__ void lanes_view(float3* points, float3* headings, bool* active, bool* fresh, bool* backward,
                                      int32_t* steps, int32_t* kept, int64_t* seeds, int32_t* branches,
                                      const Lane* lanes, int64_t count) {
  threadPerItem(count, [&](int64_t i) {
    const Lane& l = lanes[i];
    points[i] = l.point;
    headings[i] = l.heading;
    active[i] = l.active != 0;
    fresh[i] = l.active != 0 && (l.half | l.steps) == 0;
    backward[i] = l.half != 0;
    steps[i] = l.steps;
    kept[i] = l.kept;
    seeds[i] = l.index;
    branches[i] = l.branch;
  });
}

// out: (count, columns).
extern "C" __global__ void lanes_random(float* out, const Lane* lanes, uint64_t seed, int64_t count, int columns) {
  const int draws = (columns + 3) / 4;
  threadPerItem(count * draws, [&](int64_t i) {
    const Lane& l = lanes[i / draws];
    const int draw = i % draws;
    const uint4 block = l.active ? Stream{seed, uint32_t(l.branch), l.key}.block(2 * l.steps + l.half, draw) : uint4{};
    const uint32_t words[] = {block.x, block.y, block.z, block.w};
#pragma unroll
    for (int j = 0; j < 4; j++) {
      if (4 * draw + j < columns) out[i / draws * columns + 4 * draw + j] = float(words[j] >> 8) * 0x1p-24f;
    }
  });
}
