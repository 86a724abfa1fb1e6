// Line: a warp for each lane, taking 32 samples at a time. A ballot of the samples that enter a new voxel gives
// each voxel its place in the list, and the voxel before it its count.
#include "threads.cuh"
#include "volumes.cuh"

__device__ int32_t sampleAt(int32_t start, int32_t move, int sample, int divisor) {
  return int32_t(__double2ll_rn(start + double(move) * sample / divisor));
}

// fromWarpLaneBefore returns the value of the warp lane before, and to warp lane 0 its own.
__device__ Voxel fromWarpLaneBefore(Voxel v) {
  return {__shfl_up_sync(wholeWarp, v.z, 1), __shfl_up_sync(wholeWarp, v.y, 1), __shfl_up_sync(wholeWarp, v.x, 1)};
}

__device__ Voxel fromLastWarpLane(Voxel v) {
  constexpr int last = warpThreads - 1;
  return {__shfl_sync(wholeWarp, v.z, last), __shfl_sync(wholeWarp, v.y, last), __shfl_sync(wholeWarp, v.x, last)};
}

__device__ int lastWarpLaneOf(unsigned ballot) { return warpThreads - 1 - __clz(ballot); }

// voxels, counts: (length).
__device__ void traceLine(Voxel* voxels, int32_t* counts, int length, Voxel start, Voxel move, int samples) {
  const int longest = max(max(abs(move.z), abs(move.y)), abs(move.x));
  const int divisor = samples > 0 ? samples : longest, first = samples > 0 ? 0 : 1, end = first + divisor;

  int used = 0, enteredAt = 0;  // the voxels so far, and the first sample on the last of them
  Voxel carried{};              // the voxel of the sample before base
  for (int base = first; base < end; base += warpThreads) {
    const int sample = base + warpLane();
    const Voxel v = {sampleAt(start.z, move.z, sample, divisor), sampleAt(start.y, move.y, sample, divisor),
                     sampleAt(start.x, move.x, sample, divisor)};
    Voxel before = fromWarpLaneBefore(v);
    if (warpLane() == 0) before = carried;
    carried = fromLastWarpLane(v);

    const bool enters = sample < end && (sample == first || v.z != before.z || v.y != before.y || v.x != before.x);
    const unsigned entering = __ballot_sync(wholeWarp, enters);
    if (enters) {
      const unsigned earlier = warpLanesBelow(entering, warpLane());
      const int place = used + __popc(earlier);
      voxels[place] = v;
      if (place > 0) counts[place - 1] = sample - (earlier != 0 ? base + lastWarpLaneOf(earlier) : enteredAt);
    }
    used += __popc(entering);
    if (entering != 0) enteredAt = base + lastWarpLaneOf(entering);
  }

  if (used > 0 && warpLane() == 0) counts[used - 1] = end - enteredAt;
  for (int i = used + warpLane(); i < length; i += warpThreads) {
    voxels[i] = {-1, -1, -1};
    counts[i] = 0;
  }
}

// voxels, counts: (lanes, length). starts, moves: (lanes).
extern "C" __global__ void line(Voxel* voxels, int32_t* counts, const Voxel* starts, const Voxel* moves, int64_t lanes,
                                int length, int reach, int samples) {
  const auto clamped = [reach](int32_t x) { return min(max(x, -reach), reach); };
  warpPerItem(lanes, [&](int64_t lane) {
    const Voxel move = moves[lane];
    traceLine(voxels + lane * length, counts + lane * length, length, starts[lane],
              {clamped(move.z), clamped(move.y), clamped(move.x)}, samples);
  });
}
