// Pick: a thread for each unit of the result, which is 16, 4 or 1 bytes. Its gradient: a thread for each element.
#include "threads.cuh"

template <typename Unit>
__device__ void pickRows(void* out, const void* x, const int32_t* indices, int64_t outer, int64_t length, int64_t count,
                         int64_t width) {
  threadPerItem(outer * count * width, [&](int64_t i) {
    const int64_t row = i / width, from = row / count * length + indices[row % count];
    static_cast<Unit*>(out)[i] = static_cast<const Unit*>(x)[from * width + i % width];
  });
}

// out: (outer, count, width) units. x: (outer, length, width). indices: (count), all in range.
extern "C" __global__ void pick(void* out, const void* x, const int32_t* indices, int64_t outer, int64_t length,
                                int64_t count, int64_t width, int unitBytes) {
  if (unitBytes == 16) {
    pickRows<uint4>(out, x, indices, outer, length, count, width);
  } else if (unitBytes == 4) {
    pickRows<uint32_t>(out, x, indices, outer, length, count, width);
  } else {
    pickRows<uint8_t>(out, x, indices, outer, length, count, width);
  }
}

// out: (outer, length, width). grad: (outer, count, width). starts and positions are as invert in pick.go gives them.
template <typename T>
__device__ void sumPicks(T* out, const T* grad, const int32_t* starts, const int32_t* positions, int64_t outer,
                         int64_t length, int64_t count, int64_t width) {
  threadPerItem(outer * length * width, [&](int64_t i) {
    const int64_t row = i / width, index = row % length;
    const T* column = grad + row / length * count * width + i % width;
    T sum = 0;
#pragma unroll 1
    for (int at = starts[index]; at < starts[index + 1]; at++) sum += column[positions[at] * width];
    out[i] = sum;
  });
}

extern "C" __global__ void pick_grad_f32(float* out, const float* grad, const int32_t* starts, const int32_t* positions,
                                         int64_t outer, int64_t length, int64_t count, int64_t width) {
  sumPicks(out, grad, starts, positions, outer, length, count, width);
}

extern "C" __global__ void pick_grad_f64(double* out, const double* grad, const int32_t* starts,
                                         const int32_t* positions, int64_t outer, int64_t length, int64_t count,
                                         int64_t width) {
  sumPicks(out, grad, starts, positions, outer, length, count, width);
}
