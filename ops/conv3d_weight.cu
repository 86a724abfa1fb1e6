// The gradients of a convolution's weight and bias: the product of the transposed patches with dy, whose depth
// is every position of the batch. See conv3d_cuda.go.

#include "conv3d.cuh"

// The grid is (tiles, parts). dy: (positions, outs); partial: (parts, lines, outs)
template <int Cols, bool TF32, bool Wide>
__device__ void correlate(const Sweep& sweep, float* partial, const float* dy, int weightLines, int lines, int outs,
                          i64 partDepth) {
  const unsigned tilesAcross = (outs + Cols - 1) / Cols;
  const i64 positions = sweep.positions, begin = blockIdx.y * partDepth;
  tile::Product<kTileRows, Cols, TF32> product(blockIdx.x / tilesAcross, blockIdx.x % tilesAcross);
  product.add(Patches<false, Wide>{sweep, (lines + 3) / 4 * 4, weightLines}, tile::dense<false>(dy, positions, outs), begin,
              min(begin + partDepth, positions));
  product.write(partial + i64(blockIdx.y) * lines * outs, outs, nullptr, [=](i64 line) { return line < lines ? line : -1; });
}

#define CORRELATE(name, Cols, TF32, Wide)                                                                            \
  extern "C" __global__ void __launch_bounds__(tile::kThreads, 2)                                                    \
      name(SWEEP_PARAMETERS, float* partial, const float* dy, int weightLines, int lines, int outs, i64 partDepth) { \
    correlate<Cols, TF32, Wide>(SWEEP, partial, dy, weightLines, lines, outs, partDepth);                            \
  }

VARIANTS(CORRELATE, conv_weight)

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
