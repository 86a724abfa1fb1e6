// The twin of peaksKernel.CPU: a block for each seed.
#include "peaks.cuh"

constexpr int maxPeaks = 42;

// given may be null.
extern "C" __global__ void fodf_peaks(const Tables* tables, Vector* allPeaks, int32_t* counts, const Vector* points,
                                      const float* given) {
  const Tables& t = *tables;
  const int64_t seed = blockIdx.x;
  Vector* peaks = allPeaks + seed * maxPeaks;
  int count = 0;
  if (t.inside(points[seed])) {
    Amplitudes amplitudes(t, points[seed], given ? given + seed * t.channels : nullptr);
    keepMaxima(amplitudes, t);
    for (int v; (v = takePeak(amplitudes, t)) >= 0; count++) {
      if (threadIdx.x == 0) peaks[count] = t.axis(v);
    }
  }
  if (threadIdx.x == 0) counts[seed] = count;
  for (int i = count + threadIdx.x; i < maxPeaks; i += warpThreads) peaks[i] = {};
}
