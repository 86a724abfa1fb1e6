// The twin of arcKernel.CPU: a block for each lane, and a thread for each place on each of its candidates.
#include "amplitudes.cuh"

constexpr int arcs = 16, compassSide = 64;
constexpr float goldenCos = -0.73736888f, goldenSin = 0.67549029f;

struct Rules {
  float stepMM, probeMM, mostCurvature;
  Vector toVoxels[3];
};

__device__ Vector combined(float a, Vector u, float b, Vector v) { return {a * u.a + b * v.a, a * u.b + b * v.b, a * u.c + b * v.c}; }

__device__ int compassCell(Vector v) {
  float scale = compassSide / 2 / (fabsf(v.a) + fabsf(v.b) + fabsf(v.c));
  if (v.c < 0) scale = -scale;
  const auto along = [&](float x) { return min(max(int(x * scale + compassSide / 2), 0), compassSide - 1); };
  return along(v.a + v.b) * compassSide + along(v.a - v.b);
}

struct Arc {
  Vector at, tangent, curvature;

  __device__ void move(const Rules& rules, float mm) {
    const float squared = dot(curvature, curvature), q = squared * (mm * mm) * 0.25f;
    const Vector chord = combined(mm, tangent, mm * mm * 0.5f, curvature), before = tangent;
    const float cos = (1 - q) / (1 + q), sin = mm / (1 + q), shrink = 1 / sqrtf(1 + q);
    at.a += shrink * dot(rules.toVoxels[0], chord);
    at.b += shrink * dot(rules.toVoxels[1], chord);
    at.c += shrink * dot(rules.toVoxels[2], chord);
    tangent = combined(cos, before, sin, curvature);
    curvature = combined(cos, curvature, -sin * squared, before);
  }

  __device__ float amplitude(const Tables& t, const float* compass) const {
    if (!t.inside(at)) return 0;
    const Corners around(t, at, t.channels);
    const float* harmonics = compass + compassCell(tangent) * t.channels;
    float sums[4] = {};
    for (int k = 0; k < t.channels; k += 4) {
#pragma unroll
      for (int j = 0; j < 4; j++) sums[j] += around.blend(t.coefficients + k + j) * __ldg(harmonics + k + j);
    }
    const float sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return sum > 0 && sum >= t.cutoff ? sum : 0;
  }
};

extern "C" __global__ void fodf_arc(const Tables* tables, Vector* nextPoints, Vector* nextHeadings, Stop* stops,
                                    const Vector* points, const Vector* headings, const bool* active,
                                    const float* allRandoms, const float* compass, const Rules* rules) {
  const Tables& t = *tables;
  const int64_t lane = blockIdx.x;
  const float* randoms = allRandoms + 4 * lane;
  Arc own = {points[lane], headings[lane], {}};
  if (threadIdx.x == 0) nextPoints[lane] = own.at, nextHeadings[lane] = own.tangent, stops[lane] = noDirection;
  if (!active[lane] || !t.inside(own.at)) return;

  const Vector n = own.tangent, first = unit({randoms[0] - 0.49999997f, randoms[1] - 0.49999997f, 0});
  const float sign = copysignf(1, n.c), a = -1 / (sign + n.c), b = n.a * n.b * a;
  const Vector u = {1 + sign * n.a * n.a * a, sign * b, -sign * n.a}, v = {b, sign + n.b * n.b * a, -n.b};
  float cos = first.a, sin = first.b;
  const int candidate = threadIdx.x % arcs;
  for (int i = 0; i < candidate; i++) {
    const float turned = cos * goldenCos - sin * goldenSin;
    sin = sin * goldenCos + cos * goldenSin, cos = turned;
  }
  const float radius = rules->mostCurvature * sqrtf((candidate + randoms[2]) / arcs);
  own.curvature = combined(radius * cos, u, radius * sin, v);

  Arc probe = own;
  for (int place = 0; place <= threadIdx.x / arcs; place++) probe.move(*rules, rules->probeMM);
  const float ahead = probe.amplitude(t, compass);
  const float beyond = __shfl_xor_sync(wholeWarp, ahead, arcs), support = ahead > 0 ? ahead + beyond : 0;
  // The running sums must round as the CPU's do.
  float total = 0, sum = 0;
  for (int i = 0; i < arcs; i++) {
    total += __shfl_sync(wholeWarp, support, i);
    if (i == candidate) sum = total;
  }
  const int chosen = min(__popc(__ballot_sync(wholeWarp, threadIdx.x < arcs && sum <= randoms[3] * total)), arcs - 1);
  own.move(*rules, rules->stepMM);
  __syncwarp();
  if (total > 0 && threadIdx.x == chosen) nextPoints[lane] = own.at, nextHeadings[lane] = unit(own.tangent), stops[lane] = t.stopAt(own.at);
}
