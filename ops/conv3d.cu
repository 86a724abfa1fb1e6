// A convolution, and the gradient of its input, as the product of patches with a packed weight.
// See conv3d_cuda.go.

#include "conv3d.cuh"

// conv_pack sets packed, (channels, depth). Tap k of a channel is at weightAt[k] from its start in the weight,
// or is 0 if that is negative.
extern "C" __global__ void __launch_bounds__(tile::kThreads)
    conv_pack(float* __restrict__ packed, const float* __restrict__ weight, const i64* __restrict__ weightAt,
              i64 channels, i64 channelFloats, i64 depth) {
  const i64 i = i64(blockIdx.x) * tile::kThreads + threadIdx.x, channel = i / depth;
  if (channel >= channels) return;
  const i64 at = weightAt[i - channel * depth];
  packed[i] = at < 0 ? 0 : weight[channel * channelFloats + at];
}

// A Phase is the voxels of the result that are (z, y, x) modulo its step, and the range of taps that reach them.
struct Phase {
  i64 beginTap, endTap, z, y, x;
};

// A Result is (parts, samples, sizeZ, sizeY, sizeX, channels). Neighbouring positions are a step apart in it. If its
// channels lie a pitch of more than 1 apart, it is (parts, samples, channels, sizeZ, sizeY, sizeX), and has one phase.
struct Result {
  float* data;
  i64 partFloats;
  unsigned channels, pitch, sizeZ, sizeY, sizeX, stepZ, stepY, stepX;
};

struct PackedWeight : tile::Matrix<true> {
  using Matrix::Matrix;
  static constexpr bool wide = true;
};

// PatchRows is the operand whose lines are a sweep's positions, and whose depth is its taps.
template <bool Wide>
struct PatchRows {
  static constexpr bool kDepthFast = true, wide = true;  // it makes its own choice of loads
  const Sweep& sweep;

  template <class Lines>
  struct Reader {
    const Sweep& sweep;
    Corner corners[Lines::kSlots];
    int tap, endTap;

    __device__ Reader(const PatchRows& rows, i64 firstLine, int tap, int tapsLeft)
        : sweep(rows.sweep), tap(tap), endTap(tap + tapsLeft) {
#pragma unroll
      for (int i = 0; i < Lines::kSlots; i++) {
        const u64 index = firstLine + Lines::at(i);
        corners[i] = sweep.corner(sweep.locate(index), index < sweep.positions);
      }
    }

    template <bool>
    __device__ tile::Fragment<Lines::kSlots> next() {
      Tap taps[4];
#pragma unroll
      for (int e = 0; e < (Wide ? 1 : 4); e++) taps[e] = tap < endTap ? sweep.tap(tap + e) : Tap{0, kNowhere};
      tap += tile::kStep;
      tile::Fragment<Lines::kSlots> f;
#pragma unroll
      for (int i = 0; i < Lines::kSlots; i++) {
        tile::Run<4> values = {};
        sweep.read<Wide>(values, corners[i], taps);
        f.setLine(i, values);
      }
      return f;
    }
  };
};

// Tiles are numbered (down, phases, across), so warps that read the same voxels run together.
template <int Cols, bool TF32, bool Wide>
__device__ void convolve(tile::Cut cut, const Sweep& sweep, const Result& out, const float* packed, tile::Finish finish,
                         const Phase* phases, unsigned phaseCount, int depth) {
  const unsigned tilesAcross = (out.channels + Cols - 1) / Cols, band = cut.tile() / tilesAcross;
  const Phase* phase = phases + band % phaseCount;
  const int endTap = __ldg(&phase->endTap);
  auto product = tile::multiply<kTileRows, Cols, TF32>(
      PatchRows<Wide>{sweep}, PackedWeight(packed, out.channels, depth), band / phaseCount,
      cut.tile() % tilesAcross, cut, __ldg(&phase->beginTap), endTap);
  if (cut.sharer() > 0) return;
  product.write(out.data + blockIdx.y * out.partFloats, out.channels, out.pitch, finish, [&](i64 index) -> i64 {
    if (index >= sweep.positions) return -1;
    if (phaseCount == 1 && out.pitch == 1) return index * out.channels;
    asm volatile("" : "+l"(index));  // or the positions would be kept in registers since they were first located
    if (phaseCount == 1) {
      u64 sample = index;
      const unsigned voxel = sweep.perSample.split(sample);
      return sample * (out.channels * out.pitch) + voxel;
    }
    const Position p = sweep.locate(index);
    const unsigned z = p.z * out.stepZ + __ldg(&phase->z), y = p.y * out.stepY + __ldg(&phase->y),
                   x = p.x * out.stepX + __ldg(&phase->x);
    if (z >= out.sizeZ || y >= out.sizeY || x >= out.sizeX) return -1;
    return (p.sample * (out.sizeZ * out.sizeY * out.sizeX) + ((z * out.sizeY + y) * out.sizeX + x)) * out.channels;
  });
}

#define CONVOLVE(name, Cols, TF32, Wide)                                                                           \
  extern "C" __global__ void __launch_bounds__(tile::kThreads, 2)                                                  \
      name(SWEEP_PARAMETERS, float* out, i64 partFloats, unsigned channels, unsigned pitch, unsigned outZ,         \
           unsigned outY, unsigned outX, unsigned stepZ, unsigned stepY, unsigned stepX, const float* packed,      \
           const float* bias, bool relu, const float* activation, const Phase* phases, unsigned phaseCount,        \
           int depth) {                                                                                            \
    convolve<Cols, TF32, Wide>(SWEEP, {out, partFloats, channels, pitch, outZ, outY, outX, stepZ, stepY, stepX},   \
                               packed, {bias, relu, activation}, phases, phaseCount, depth);                       \
  }

VARIANTS(CONVOLVE, conv)

extern "C" __global__ void __launch_bounds__(tile::kThreads)
    conv_sum(float* out, const float* partial, const float* bias, bool relu, const float* activation, int parts, i64 size,
             i64 channels, i64 pitch) {
  tile::sumAndFinish(out, partial, {bias, relu, activation}, parts, size, channels, pitch);
}
