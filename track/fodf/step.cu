// The twin of stepKernel.CPU: a block for each lane.
#include "peaks.cuh"

enum Choice : int32_t { strongestInCone, drawnInCone, nearestPeak };

// draw picks from the list in proportion to value. One thread takes the running sums, since they must round as the CPU's do.
__device__ int draw(Amplitudes& amplitudes, float uniform) {
  const int length = amplitudes.length;
  if (length == 0) return -1;
  float* sums = amplitudes.kept;
  if (threadIdx.x == 0) {
    float total = 0;
#pragma unroll 8
    for (int i = 0; i < length; i++) sums[i] = total += sums[i];
  }
  __syncwarp();
  const float target = uniform * sums[length - 1];
  unsigned passed = 0;
  for (int i = threadIdx.x; i < length - 1; i += warpThreads) passed += sums[i] <= target;
  return amplitudes.vertices[__reduce_add_sync(wholeWarp, passed)];
}

// with holds what the choice needs, or is null.
extern "C" __global__ void fodf_step(const Tables* tables, Vector* nextPoints, Vector* nextHeadings, Stop* stops,
                                     const Vector* points, const Vector* headings, const bool* active,
                                     const bool* turning, const float* with, Choice by) {
  const Tables& t = *tables;
  const int64_t lane = blockIdx.x;
  const Vector from = points[lane];
  Vector heading = headings[lane];
  if (threadIdx.x == 0) nextPoints[lane] = from, nextHeadings[lane] = heading, stops[lane] = noDirection;
  if (!active[lane] || !t.inside(from)) return;

  if (turning[lane]) heading = unit({heading.a * t.turnScale.a, heading.b * t.turnScale.b, heading.c * t.turnScale.c});
  Amplitudes amplitudes(t, from, by == nearestPeak ? with + lane * t.channels : nullptr);
  int v = -1;
  if (by == nearestPeak) {
    keepMaxima(amplitudes, t);
    float most = t.minCos;
    for (int peak; (peak = takePeak(amplitudes, t)) >= 0;) {
      if (const float cos = fabsf(dot(t.axis(peak), heading)); cos > most) v = peak, most = cos;
    }
  } else {
    const float least = fmaxf(floorShare * amplitudes.largest, t.cutoff), minCos = t.minCos;
    amplitudes.keep(t.width, [&](int v) {
      const float a = amplitudes.values[v];
      const Vector u = t.axis(v);
      return a > 0 && a >= least && fabsf(fmaf(u.c, heading.c, fmaf(u.b, heading.b, u.a * heading.a))) > minCos;
    });
    v = by == drawnInCone ? draw(amplitudes, with[lane]) : amplitudes.strongest();
  }
  if (v < 0 || threadIdx.x != 0) return;

  const Vector axis = t.axis(v), move = t.moves[v];
  const float sign = copysignf(1, dot(axis, heading));
  const Vector to = {from.a + sign * move.a, from.b + sign * move.b, from.c + sign * move.c};
  nextPoints[lane] = to, nextHeadings[lane] = {sign * axis.a, sign * axis.b, sign * axis.c}, stops[lane] = t.stopAt(to);
}
