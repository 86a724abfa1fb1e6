// A thread for each seed and for each lane.
#include "state.cuh"

// points, indices, keys: (seeds). directions: (seeds, branches). firsts: (seeds + 1).
extern "C" __global__ void lanes_begin(Counts* counts, Row* rows, Lane* lanes, const float3* points,
                                       const int64_t* indices, const float3* directions, const int64_t* firsts,
                                       const int64_t* keys, int64_t seeds, int branches, int64_t laneCount) {
  threadPerItem(1, [&](int64_t) { *counts = Counts{firsts[seeds]}; });
  threadPerItem(laneCount, [&](int64_t i) { lanes[i] = Lane{}; });
  threadPerItem(seeds, [&](int64_t s) {
    for (int k = 0; k < firsts[s + 1] - firsts[s]; k++) {
      rows[firsts[s] + k] = Row{indices[s], 0, keys[s], points[s], directions[s * branches + k], k};
    }
  });
}

extern "C" __global__ void lanes_replay(Counts* counts, const int64_t* window) {
  threadPerItem(1, [&](int64_t) {
    counts->next = counts->finished = counts->pooled = 0;
    counts->replay = 1;
    counts->window = *window;
  });
}
