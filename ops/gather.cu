// Gather and GatherBits: a thread for each voxel. out, voxels: (count / perLane, perLane). cases: one for each lane.
#include "bits.cuh"
#include "threads.cuh"

extern "C" __global__ void gather(float* out, const int32_t* cases, const Voxel* voxels, const Volumes* source,
                                  int64_t count, int64_t perLane) {
  const Volumes volumes = *source;
  threadPerItem(count, [&](int64_t i) {
    const int32_t index = cases[i / perLane];
    const Voxel v = voxels[i], shape = volumes.grids.shapeOf(index);
    out[i] = inside(v, shape) ? __ldg(volumes.arrays[index] + indexOf(v, shape)) : 0;
  });
}

extern "C" __global__ void gather_bits(bool* out, const int32_t* cases, const Voxel* voxels, const Bits* source,
                                       int64_t count, int64_t perLane) {
  const Bits bits = *source;
  threadPerItem(count, [&](int64_t i) {
    const int64_t lane = i / perLane;
    out[i] = bits.volume(lane, cases[lane]).at(voxels[i]);
  });
}
