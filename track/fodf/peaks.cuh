// The twins of markMaxima and takePeak.
#pragma once

#include "amplitudes.cuh"

constexpr float peakShare = 0.5f, peakCos = 0.90630779f;

__device__ void keepMaxima(Amplitudes& amplitudes, const Tables& t) {
  const float* values = amplitudes.values;
  float base = values[0];
  for (int v = threadIdx.x; v < t.width; v += warpThreads) base = fminf(base, values[v]);
  base = -warpMax(-base);
  if (base < t.peakFloor * amplitudes.largest) base = 0;
  amplitudes.keep(t.width, [&](int v) {
    const float a = values[v];
    if (a - base < peakShare * (amplitudes.largest - base) || a <= 0 || a < t.cutoff) return false;
    bool higher = false, lower = false;
    for (int i = t.neighbours[v]; i < t.neighbours[v + 1]; i++) {
      higher |= a > values[t.neighbours[i]], lower |= a < values[t.neighbours[i]];
    }
    return higher && !lower;
  });
}

__device__ int takePeak(Amplitudes& amplitudes, const Tables& t) {
  const int v = amplitudes.strongest();
  for (int i = threadIdx.x; v >= 0 && i < amplitudes.length; i += warpThreads) {
    if (fabsf(dot(t.axis(v), t.axis(amplitudes.vertices[i]))) > peakCos) amplitudes.kept[i] = 0;
  }
  return v;
}
