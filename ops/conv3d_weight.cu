// The gradients of a convolution's weight and bias: the product of the transposed patches with dy, whose depth
// is every position of the batch. See conv3d_cuda.go.

#include "conv3d.cuh"

// PatchColumns is the operand whose lines are a sweep's taps, and whose depth is its positions. The line onesTap reads
// 1 everywhere, which makes it the gradient of the bias.
template <bool Wide>
struct PatchColumns {
  static constexpr bool kDepthFast = false, wide = true;  // it makes its own choice of loads
  const Sweep& sweep;
  int lines, onesTap;

  template <class Lines>
  struct Reader {
    static_assert(Lines::kSlots == 4);
    const Sweep& sweep;
    Tap taps[4];
    int ones;  // which of the four that is, if any
    u64 position;
    int left;

    __device__ Reader(const PatchColumns& c, int firstLine, u64 position, int left)
        : sweep(c.sweep), ones(c.onesTap - firstLine - Lines::at(0)), position(position), left(left) {
      const int first = firstLine + Lines::at(0);
#pragma unroll
      for (int e = 0; e < (Wide ? 1 : 4); e++) taps[e] = first < c.lines ? sweep.tap(first + e) : Tap{0, kNowhere};
    }

    template <bool>
    __device__ tile::Fragment<4> next() {
      tile::Fragment<4> f;
      const auto read = [&](int e, const Corner& corner) {
        tile::Run<4> values = {float(ones == 0), float(!Wide && ones == 1), float(!Wide && ones == 2), float(!Wide && ones == 3)};
        sweep.read<Wide>(values, corner, taps);
        f.setDepth(e, values);
      };
      if (sweep.perRow.value % 4 == 0) {  // the four positions are in one row
        Corner corner = sweep.corner(sweep.locate(position), left > 0);
#pragma unroll
        for (int e = 0; e < 4; e++, corner.x += sweep.strideX, corner.voxel += sweep.strideX * sweep.voxelFloats) read(e, corner);
      } else {
#pragma unroll
        for (int e = 0; e < 4; e++) read(e, sweep.corner(sweep.locate(position + e), e < left));
      }
      position += tile::kStep, left -= tile::kStep;
      return f;
    }
  };
};

// A PlanarGradient is dy as (samples, outs, a sample's positions), which are a multiple of 4.
struct PlanarGradient {
  static constexpr bool kDepthFast = true, wide = true;
  const Sweep& sweep;
  const float* dy;
  int outs;

  template <class Lines>
  struct Reader {
    const PlanarGradient& g;
    int first;
    u64 position;
    int left;

    __device__ Reader(const PlanarGradient& g, int firstLine, u64 position, int left)
        : g(g), first(firstLine + Lines::at(0)), position(position), left(left) {}

    template <bool>
    __device__ tile::Fragment<Lines::kSlots> next() {
      u64 sample = position;
      const unsigned pitch = g.sweep.perSample.value, voxel = g.sweep.perSample.split(sample);
      const float* from = g.dy + (sample * g.outs + first) * pitch + voxel;
      tile::Fragment<Lines::kSlots> f;
#pragma unroll
      for (int i = 0; i < Lines::kSlots; i++) {
        f.setLine(i, left > 0 && first + i < g.outs ? tile::loadRun<4>(from + i * pitch) : tile::Run<4>{});
      }
      position += tile::kStep, left -= tile::kStep;
      return f;
    }
  };
};

// partial: (parts, lines, outs)
template <int Cols, bool TF32, bool Wide, class Gradient>
__device__ void correlate(tile::Cut cut, const Sweep& sweep, float* partial, const Gradient& dy, int weightLines, int lines,
                          int outs) {
  const unsigned tilesAcross = (outs + Cols - 1) / Cols;
  auto product = tile::multiply<kTileRows, Cols, TF32>(PatchColumns<Wide>{sweep, lines, weightLines}, dy,
                                                       cut.tile() / tilesAcross, cut.tile() % tilesAcross, cut, 0, sweep.positions);
  if (cut.sharer() > 0) return;
  product.write(partial + i64(blockIdx.y) * lines * outs, outs, 1, {}, [=](i64 line) { return line < lines ? line * outs : -1; });
}

#define CORRELATE(name, Cols, TF32, Wide, ...)                                                        \
  extern "C" __global__ void __launch_bounds__(tile::kThreads, 2)                                     \
      name(SWEEP_PARAMETERS, float* partial, const float* dy, int weightLines, int lines, int outs) { \
    [&](tile::Cut cut, const Sweep& sweep) {                                                          \
      correlate<Cols, TF32, Wide>(cut, sweep, partial, __VA_ARGS__, weightLines, lines, outs);        \
    }(SWEEP);                                                                                         \
  }
#define CHANNELS_LAST(...) CORRELATE(__VA_ARGS__, tile::Matrix<false>(dy, outs, positions))
#define PLANAR(...) CORRELATE(__VA_ARGS__, PlanarGradient{sweep, dy, outs})

VARIANTS(CHANNELS_LAST, conv_weight)
TILES(PLANAR, conv_weight_planar_single, false)

// conv_weight_sum adds the parts into dweight, (outs, ins, voxels). Its lines are (voxels, ins), and one more
// for dbias if there is a bias.
extern "C" __global__ void __launch_bounds__(tile::kThreads)
    conv_weight_sum(float* dweight, float* dbias, const float* partial, int parts, i64 lines, i64 outs, i64 ins, i64 voxels) {
  tile::sumParts(partial, parts, lines * outs, [=](i64 i, double sum) {
    const i64 line = i / outs, out = i - line * outs, voxel = line / ins, in = line - voxel * ins;
    if (voxel < voxels) dweight[(out * ins + in) * voxels + voxel] = float(sum);
    else dbias[out] = float(sum);
  });
}
