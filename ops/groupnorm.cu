// Group normalisation of (samples, voxels, channels), and its gradients. See groupnorm_cuda.go.
//
// As on the CPU, one pass takes sums for each channel in double, these are combined by group into an affine map
// for each channel, and a second pass applies the maps.

#include "../internal/gpu/tile/tile.cuh"

using tile::i64;
using tile::kThreads;
using tile::Run;  // some neighbouring channels of a voxel, which move as one

// Moments are the sums of a and of a (x - center) over some voxels of a channel, where a is x or dy.
struct __align__(16) Moments {
  double sum, dot;
};

// An Affine is the map (x - center) scale + shift, to which a gradient adds dy gain.
struct __align__(16) Affine {
  float center, scale, shift, gain;
};

// affine puts what rounding takes from the center into the shift.
__device__ Affine affine(double center, double scale, double shift, float gain) {
  const float rounded = float(center);
  return {rounded, float(scale), float(shift + (rounded - center) * scale), gain};
}

// A Share is what a thread does in a pass: one run of channels in every blockDim.y-th voxel of a part of a
// sample. The grid is (samples × blocks across the channels, parts).
template <int Width>
struct Share {
  i64 sample, channel, start, begin, end, step;  // the last four are offsets
  bool live;

  __device__ Share(i64 voxels, i64 channels, i64 partVoxels) {
    const unsigned blocksAcross = unsigned(channels / Width + blockDim.x - 1) / blockDim.x;
    const i64 first = blockIdx.y * partVoxels;
    sample = blockIdx.x / blocksAcross;
    channel = i64(blockIdx.x % blocksAcross * blockDim.x + threadIdx.x) * Width;
    live = channel < channels;
    start = sample * voxels * channels;
    begin = start + (first + threadIdx.y) * channels + channel;
    end = live ? start + min(first + partVoxels, voxels) * channels : 0;
    step = blockDim.y * channels;
  }

  static __device__ Run<Width> load(const float* at) { return *reinterpret_cast<const Run<Width>*>(at); }
};

// takeMoments sets moments, (samples, parts, channels). A gradient is centered on the group's mean. The forward
// pass takes the group's first value, which keeps a large mean from drowning the spread.
template <int Width, bool Grad>
__device__ void takeMoments(Moments* moments, const float* x, const float* dy, const float* stats, i64 voxels,
                            i64 channels, i64 partVoxels, unsigned groups) {
  __shared__ Moments shared[Width][kThreads];
  const Share<Width> share(voxels, channels, partVoxels);
  const unsigned groupChannels = unsigned(channels) / groups;
  double center[Width] = {};
  if (share.live) {
#pragma unroll
    for (int e = 0; e < Width; e++) {
      const unsigned group = unsigned(share.channel + e) / groupChannels;
      center[e] = Grad ? stats[2 * (share.sample * groups + group)] : x[share.start + group * groupChannels];
    }
  }

  Moments own[Width] = {};
#pragma unroll 4
  for (i64 i = share.begin; i < share.end; i += share.step) {
    const Run<Width> value = share.load(x + i), a = Grad ? share.load(dy + i) : value;
#pragma unroll
    for (int e = 0; e < Width; e++) {
      own[e].sum += a.at[e];
      own[e].dot += a.at[e] * (value.at[e] - center[e]);
    }
  }

  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (int half = blockDim.y / 2; half > 0; half /= 2) {
    if (half <= threadIdx.y && threadIdx.y < 2 * half) {
#pragma unroll
      for (int e = 0; e < Width; e++) shared[e][thread] = own[e];
    }
    __syncthreads();
    if (threadIdx.y < half) {
#pragma unroll
      for (int e = 0; e < Width; e++) {
        const Moments other = shared[e][thread + half * blockDim.x];
        own[e] = {own[e].sum + other.sum, own[e].dot + other.dot};
      }
    }
  }
  if (!share.live || threadIdx.y > 0) return;
#pragma unroll
  for (int e = 0; e < Width; e++) moments[(share.sample * gridDim.y + blockIdx.y) * channels + share.channel + e] = own[e];
}

// maps: (samples, channels)
template <int Width, bool Grad>
__device__ void applyMaps(float* out, const float* x, const float* dy, const Affine* maps, i64 voxels, i64 channels,
                          i64 partVoxels) {
  const Share<Width> share(voxels, channels, partVoxels);
  if (!share.live) return;
  Affine map[Width];
#pragma unroll
  for (int e = 0; e < Width; e++) map[e] = maps[share.sample * channels + share.channel + e];
#pragma unroll 4
  for (i64 i = share.begin; i < share.end; i += share.step) {
    Run<Width> value = share.load(x + i);
    const Run<Width> a = Grad ? share.load(dy + i) : value;
#pragma unroll
    for (int e = 0; e < Width; e++) {
      value.at[e] = (value.at[e] - map[e].center) * map[e].scale + map[e].shift;
      if (Grad) value.at[e] += a.at[e] * map[e].gain;
    }
    *reinterpret_cast<Run<Width>*>(out + i) = value;
  }
}

// The forward passes read neither dy nor stats.
#define PASSES(name, Width, Grad)                                                                                 \
  extern "C" __global__ void __launch_bounds__(kThreads)                                                          \
      name##_moments_##Width(Moments* __restrict__ moments, const float* __restrict__ x,                          \
                             const float* __restrict__ dy, const float* __restrict__ stats, i64 voxels,           \
                             i64 channels, i64 partVoxels, unsigned groups) {                                     \
    takeMoments<Width, Grad>(moments, x, dy, stats, voxels, channels, partVoxels, groups);                        \
  }                                                                                                               \
  extern "C" __global__ void __launch_bounds__(kThreads)                                                          \
      name##_apply_##Width(float* __restrict__ out, const float* __restrict__ x, const float* __restrict__ dy,    \
                           const Affine* __restrict__ maps, i64 voxels, i64 channels, i64 partVoxels) {           \
    applyMaps<Width, Grad>(out, x, dy, maps, voxels, channels, partVoxels);                                       \
  }

PASSES(groupnorm, 1, false)
PASSES(groupnorm, 4, false)
PASSES(groupnorm_grad, 1, true)
PASSES(groupnorm_grad, 4, true)

// A Group is one thread's group of one sample: the channels from first up to end.
struct Group {
  i64 index, sample, first, end;

  __device__ Group(i64 channels, i64 groups) {
    index = i64(blockIdx.x) * kThreads + threadIdx.x;
    sample = index / groups;
    first = (index - sample * groups) * (channels / groups);
    end = first + channels / groups;
  }

  // total adds up the parts of a channel's moments.
  __device__ Moments total(const Moments* moments, int parts, i64 channels, i64 channel) const {
    Moments all = {};
    for (int part = 0; part < parts; part++) {
      const Moments m = moments[(sample * parts + part) * channels + channel];
      all = {all.sum + m.sum, all.dot + m.dot};
    }
    return all;
  }
};

// stats: (samples, groups, 2), the mean and 1/std
extern "C" __global__ void __launch_bounds__(kThreads, 1)
    groupnorm_maps(Affine* __restrict__ maps, float* __restrict__ stats, const Moments* __restrict__ moments,
                   const float* __restrict__ x, const float* __restrict__ weight, const float* __restrict__ bias,
                   i64 samples, i64 voxels, i64 channels, i64 groups, int parts, float epsilon) {
  const Group g(channels, groups);
  if (g.sample >= samples) return;
  double sum = 0, dot = 0;
#pragma unroll 1
  for (i64 c = g.first; c < g.end; c++) {
    const Moments m = g.total(moments, parts, channels, c);
    sum += m.sum;
    dot += m.dot;
  }
  const double count = voxels * (g.end - g.first), center = x[g.sample * voxels * channels + g.first];
  const double mean = sum / count, variance = dot / count - mean * ((sum - count * center) / count);
  const double invStd = 1 / sqrt((variance < 0 ? 0 : variance) + epsilon);
  stats[2 * g.index] = float(mean);
  stats[2 * g.index + 1] = float(invStd);
#pragma unroll 1
  for (i64 c = g.first; c < g.end; c++) maps[g.sample * channels + c] = affine(mean, invStd * weight[c], bias[c], 0);
}

// With z = (x - mean) / std and means taken over a group, dx = (w dy - mean(w dy) - z mean(w dy z)) / std.
// shares: (samples, 2, channels), each sample's share of dweight and dbias
extern "C" __global__ void __launch_bounds__(kThreads, 1)
    groupnorm_grad_maps(Affine* __restrict__ maps, float* __restrict__ shares, const Moments* __restrict__ moments,
                        const float* __restrict__ stats, const float* __restrict__ weight, i64 samples, i64 voxels,
                        i64 channels, i64 groups, int parts) {
  const Group g(channels, groups);
  if (g.sample >= samples) return;
  const double count = voxels * (g.end - g.first), mean = stats[2 * g.index], invStd = stats[2 * g.index + 1];
  double level = 0, slope = 0;
#pragma unroll 1
  for (i64 c = g.first; c < g.end; c++) {
    const Moments m = g.total(moments, parts, channels, c);
    shares[2 * g.sample * channels + c] = float(m.dot * invStd);
    shares[(2 * g.sample + 1) * channels + c] = float(m.sum);
    level += weight[c] * m.sum / count;
    slope += weight[c] * m.dot * invStd / count;
  }
#pragma unroll 1
  for (i64 c = g.first; c < g.end; c++) {
    maps[g.sample * channels + c] = affine(mean, -slope * invStd * invStd, -level * invStd, float(invStd) * weight[c]);
  }
}

extern "C" __global__ void __launch_bounds__(kThreads)
    groupnorm_grad_sum(float* dweight, float* dbias, const float* shares, int samples, i64 channels) {
  tile::sumParts(shares, samples, 2 * channels, [=](i64 i, double sum) {
    if (i < channels) dweight[i] = float(sum);
    else dbias[i - channels] = float(sum);
  });
}
