// Max pooling and its gradient, as plan.MaxPool defines them, with a thread for each element of the result.

#include <cfloat>

typedef unsigned long long u64;

constexpr int kThreads = 256;

// An Axis has an image's length, the number of windows along it, and their geometry.
struct Axis {
  int length, windows, taps, pad, stride;

  // Window w covers the elements from begin(w) to end(w) - 1.
  __device__ int begin(int w) const { return max(w * stride - pad, 0); }
  __device__ int end(int w) const { return min(w * stride - pad + taps, length); }
  // Element i lies under the windows from first(i) to last(i).
  __device__ int first(int i) const { return max(i + pad - taps + stride, 0) / stride; }
  __device__ int last(int i) const { return min((i + pad) / stride, windows - 1); }
};

template <typename T>
__device__ void pool(T* y, int* indices, const T* x, u64 n, Axis down, Axis across, T lowest) {
  const int windows = down.windows * across.windows;
  for (u64 e = u64(blockIdx.x) * kThreads + threadIdx.x; e < n; e += gridDim.x * kThreads) {
    const T* plane = x + e / windows * down.length * across.length;
    const int w = e % windows, row = w / across.windows, col = w % across.windows;
    T most = lowest;
    int at = -1;
    for (int i = down.begin(row); i < down.end(row); i++) {
#pragma unroll 1
      for (int j = across.begin(col); j < across.end(col); j++) {
        const T v = plane[i * across.length + j];
        if (at < 0 || v > most || v != v) most = v, at = i * across.length + j;
      }
    }
    y[e] = most;
    indices[e] = at;
  }
}

// unpool adds up the windows that chose an element, in their order, and so needs no atomics.
template <typename T>
__device__ void unpool(T* dx, const int* indices, const T* dy, u64 n, Axis down, Axis across) {
  const int size = down.length * across.length;
  for (u64 e = u64(blockIdx.x) * kThreads + threadIdx.x; e < n; e += gridDim.x * kThreads) {
    const u64 plane = e / size * down.windows * across.windows;
    const int at = e % size, i = at / across.length, j = at % across.length;
    T sum = 0;
    for (int row = down.first(i); row <= down.last(i); row++) {
#pragma unroll 1
      for (int col = across.first(j); col <= across.last(j); col++) {
        const u64 w = plane + row * across.windows + col;
        if (indices[w] == at) sum += dy[w];
      }
    }
    dx[e] = sum;
  }
}

#define GEOMETRY \
  u64 n, int height, int rows, int tapsH, int padH, int strideH, int width, int cols, int tapsW, int padW, int strideW
#define AXES n, Axis{height, rows, tapsH, padH, strideH}, Axis{width, cols, tapsW, padW, strideW}

#define KERNELS(T, name, lowest)                                                     \
  extern "C" __global__ void __launch_bounds__(kThreads)                             \
      max_pool_##name(T* y, int* indices, const T* x, GEOMETRY) {                    \
    pool(y, indices, x, AXES, lowest);                                               \
  }                                                                                  \
  extern "C" __global__ void __launch_bounds__(kThreads)                             \
      max_pool_grad_##name(T* dx, const int* indices, const T* dy, GEOMETRY) {       \
    unpool(dx, indices, dy, AXES);                                                   \
  }

KERNELS(float, f32, -FLT_MAX)
KERNELS(double, f64, -DBL_MAX)
