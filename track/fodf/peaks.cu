// The twin of peaksKernel.CPU: a block for each seed.
#include "amplitudes.cuh"

constexpr float peakShare = 0.5f, peakCos = 0.90630779f;
constexpr int maxPeaks = 42;

__device__ void keepMaxima(Amplitudes& amplitudes, const Tables& t) {
  const float* values = amplitudes.values;
  float base = values[0];
  for (int v = threadIdx.x; v < t.width; v += warpThreads) base = fminf(base, values[v]);
  base = -warpMax(-base);
  if (base < floorShare * amplitudes.largest) base = 0;
  amplitudes.keep(t.width, [&](int v) {
    const float a = values[v];
    if (a - base < peakShare * (amplitudes.largest - base) || a <= 0) return false;
    bool higher = false, lower = false;
    for (int i = t.neighbours[v]; i < t.neighbours[v + 1]; i++) {
      higher |= a > values[t.neighbours[i]], lower |= a < values[t.neighbours[i]];
    }
    return higher && !lower;
  });
}

extern "C" __global__ void fodf_peaks(const Tables* tables, Vector* allPeaks, int32_t* counts, const Vector* points) {
  const Tables t = *tables;
  const int64_t seed = blockIdx.x;
  Vector* peaks = allPeaks + seed * maxPeaks;
  int count = 0;
  if (t.inside(points[seed])) {
    Amplitudes amplitudes(t, points[seed]);
    keepMaxima(amplitudes, t);
    for (int v; (v = amplitudes.strongest()) >= 0; count++) {
      const Vector peak = t.axis(v);
      if (threadIdx.x == 0) peaks[count] = peak;
      for (int i = threadIdx.x; i < amplitudes.length; i += warpThreads) {
        if (fabsf(dot(peak, t.axis(amplitudes.vertices[i]))) > peakCos) amplitudes.kept[i] = 0;
      }
    }
  }
  if (threadIdx.x == 0) counts[seed] = count;
  for (int i = count + threadIdx.x; i < maxPeaks; i += warpThreads) peaks[i] = {};
}
