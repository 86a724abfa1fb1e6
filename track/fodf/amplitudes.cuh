// The twins of tables.go and amplitudes.go. A block is one warp, and has one point. Every sum runs in the order
// of the CPU's AVX2 code and stays off the tensor cores, so the two choose the same directions.
#pragma once

#include <cstdint>

constexpr int warpThreads = 32;
constexpr unsigned wholeWarp = 0xffffffff;
constexpr int panelWidth = 16;
constexpr float floorShare = 0.1f;

// A Vector is a point in voxels (z, y, x), or a direction (x, y, z).
struct Vector {
  float a, b, c;
};

__device__ inline float dot(Vector u, Vector v) { return u.a * v.a + u.b * v.b + u.c * v.c; }

__device__ inline Vector unit(Vector v) {
  const float length = sqrtf(dot(v, v));
  return {v.a / length, v.b / length, v.c / length};
}

__device__ inline bool within(Vector p, int depth, int height, int length) {
  return p.a >= -0.5f && p.a < depth - 0.5f && p.b >= -0.5f && p.b < height - 0.5f && p.c >= -0.5f && p.c < length - 0.5f;
}

// As env.Cause.
enum Stop : int32_t { going, leftImage = 12, leftMask, noDirection };

__device__ inline float lerp(float a, float b, float weight) { return a + (b - a) * weight; }

// A Straddle is the offsets of the voxels on each side of a coordinate, and the weight of the upper one.
struct Straddle {
  int64_t lower, upper;
  float weight;

  __device__ Straddle(float x, int n, int64_t stride) {
    const int below = x < 0 ? -1 : int(x);
    lower = max(below, 0) * stride, upper = min(below + 1, n - 1) * stride, weight = x - below;
  }
  __device__ int64_t offset(bool up) const { return up ? upper : lower; }
  __device__ float share(bool up) const { return up ? weight : 1 - weight; }
};

// Tables is laid out by tableSizes.launch.
struct Tables {
  const float *coefficients, *stopMap;
  const int32_t* terms;
  const float *harmonics, *axes;
  const Vector* moves;
  const int32_t* neighbours;
  int64_t depth, height, length, count, channels, width, folds;
  int64_t oddInX, oddInY, oddInBoth;  // where those kinds start in terms, if there are four folds
  int64_t stopDepth, stopHeight, stopLength, stopIsOwn;
  struct {
    Vector linear;
    float offset;
  } toStop[3];
  Vector turnScale;
  float threshold, cutoff, peakFloor, minCos;

  __device__ Vector axis(int v) const { return {axes[v], axes[width + v], axes[2 * width + v]}; }

  __device__ bool inside(Vector p) const { return within(p, depth, height, length); }

  __device__ float stopMapAt(Vector p) const {
    if (stopIsOwn) {
      const auto along = [&](int axis) { return dot(toStop[axis].linear, p) + toStop[axis].offset; };
      p = {along(0), along(1), along(2)};
      if (!within(p, stopDepth, stopHeight, stopLength)) return 0;
    }
    const Straddle z(p.a, stopDepth, stopHeight * stopLength), y(p.b, stopHeight, stopLength), x(p.c, stopLength, 1);
    const auto row = [&](int64_t at) { return lerp(stopMap[at + x.lower], stopMap[at + x.upper], x.weight); };
    const auto plane = [&](int64_t at) { return lerp(row(at + y.lower), row(at + y.upper), y.weight); };
    return lerp(plane(z.lower), plane(z.upper), z.weight);
  }

  __device__ Stop stopAt(Vector p) const { return !inside(p) ? leftImage : stopMapAt(p) <= threshold ? leftMask : going; }
};

// Corners are the voxels around a point that is inside, in an array whose voxels are stride apart.
struct Corners {
  Straddle z, y, x;

  __device__ Corners(const Tables& t, Vector p, int64_t stride)
      : z(p.a, t.depth, t.height * t.length * stride), y(p.b, t.height, t.length * stride), x(p.c, t.length, stride) {}

  __device__ float blend(const float* channel) const {
    float sum = 0;
#pragma unroll
    for (int corner = 0; corner < 8; corner++) {
      const float value = __ldg(channel + z.offset(corner & 4) + y.offset(corner & 2) + x.offset(corner & 1));
      sum = fmaf(z.share(corner & 4) * y.share(corner & 2) * x.share(corner & 1), value, sum);
    }
    return sum;
  }
};

__device__ inline float warpMax(float x) {
  for (int distance = warpThreads / 2; distance > 0; distance /= 2) x = fmaxf(x, __shfl_xor_sync(wholeWarp, x, distance));
  return x;
}

// Amplitudes is the fODF over the sphere at one point, in shared memory, with a list of some of its vertices.
// The whole warp calls its methods together.
struct Amplitudes {
  float* values;      // (width)
  float* kept;        // (width): the values of the list
  int16_t* vertices;  // (width): the list, in rising order
  int length = 0;     // of the list
  float largest;      // at least 0

  // The point must be inside. If given is not null, it holds the coefficients.
  __device__ Amplitudes(const Tables& t, Vector p, const float* given) {
    extern __shared__ __align__(16) float shared[];
    const int count = t.count, width = t.width;
    values = shared, kept = values + width, vertices = reinterpret_cast<int16_t*>(kept + width);
    float* blended = reinterpret_cast<float*>(vertices + width);

    const Corners around(t, p, t.channels);
    for (int k = threadIdx.x; k < count; k += warpThreads) {
      blended[k] = given ? given[t.terms[k]] : around.blend(t.coefficients + t.terms[k]);
    }
    __syncwarp();

    largest = 0;
    const int perFold = width / int(t.folds);
    for (int v = threadIdx.x; v < perFold; v += warpThreads) {
      const float* column = t.harmonics + v / panelWidth * panelWidth * count + v % panelWidth;
      const auto sum = [&](int start, int end) {
        float total = 0;
        for (int k = start; k < end; k++) total = fmaf(blended[k], __ldg(column + k * panelWidth), total);
        return total;
      };
      const auto put = [&](int fold, float value) { values[fold * perFold + v] = value, largest = fmaxf(largest, value); };
      if (t.folds == 1) {
        put(0, sum(0, count));
        continue;
      }
      const float a = sum(0, t.oddInX), b = sum(t.oddInX, t.oddInY), c = sum(t.oddInY, t.oddInBoth), d = sum(t.oddInBoth, count);
      put(0, (a + b) + (c + d)), put(1, (a - b) + (c - d)), put(2, (a + b) - (c + d)), put(3, (a - b) - (c - d));
    }
    largest = warpMax(largest);
    __syncwarp();
  }

  // keep makes the list the vertices that pass a test.
  template <typename Test>
  __device__ void keep(int width, Test test) {
    for (int v = threadIdx.x; v < width; v += warpThreads) {
      const bool passes = test(v);
      const unsigned passed = __ballot_sync(wholeWarp, passes);
      const int place = length + __popc(passed & ((1u << threadIdx.x) - 1));
      if (passes) kept[place] = values[v], vertices[place] = v;
      length += __popc(passed);
    }
    __syncwarp();
  }

  // strongest returns the first vertex of the list with the largest value above 0, or -1.
  __device__ int strongest() const {
    float top = 0;
    unsigned best = UINT32_MAX;
    for (int i = threadIdx.x; i < length; i += warpThreads) {
      if (kept[i] > top) best = vertices[i], top = kept[i];
    }
    return __reduce_min_sync(wholeWarp, top == warpMax(top) ? best : UINT32_MAX);
  }
};
