// Take: a thread for each unit of the result, which is 16, 4 or 1 bytes.
// Its gradient: a warp for each 32 columns of a row of the table.
#include "threads.cuh"

template <typename Unit>
__device__ void takeRows(void* out, const void* table, const int32_t* indices, int64_t count, int64_t rows,
                         int64_t width) {
  threadPerItem(count * width, [&](int64_t i) {
    const int64_t row = indices[i / width];
    Unit unit{};
    if (0 <= row && row < rows) unit = static_cast<const Unit*>(table)[row * width + i % width];
    static_cast<Unit*>(out)[i] = unit;
  });
}

// out: (count, width) units. table: (rows, width). indices: (count).
extern "C" __global__ void take(void* out, const void* table, const int32_t* indices, int64_t count, int64_t rows,
                                int64_t width, int unitBytes) {
  if (unitBytes == 16) {
    takeRows<uint4>(out, table, indices, count, rows, width);
  } else if (unitBytes == 4) {
    takeRows<uint32_t>(out, table, indices, count, rows, width);
  } else {
    takeRows<uint8_t>(out, table, indices, count, rows, width);
  }
}

// addRows has a warp search all the indices for its row, 32 at a time, and so adds in the CPU's order.
// out: (rows, width). grad: (count, width). indices: (count).
template <typename T>
__device__ void addRows(T* out, const T* grad, const int32_t* indices, int64_t count, int64_t rows, int64_t width) {
  const int64_t warpsPerRow = (width + warpThreads - 1) / warpThreads;
  warpPerItem(rows * warpsPerRow, [&](int64_t item) {
    const int64_t row = item / warpsPerRow, column = item % warpsPerRow * warpThreads + warpLane();
    T sum = 0;
    for (int64_t first = 0; first < count; first += warpThreads) {
      const int64_t i = first + warpLane();
      unsigned matches = __ballot_sync(wholeWarp, i < count && indices[i] == row);
      for (; matches != 0 && column < width; matches &= matches - 1) {
        sum += grad[(first + __ffs(matches) - 1) * width + column];
      }
    }
    if (column < width) out[row * width + column] = sum;
  });
}

extern "C" __global__ void take_grad_f32(float* out, const float* grad, const int32_t* indices, int64_t count,
                                         int64_t rows, int64_t width) {
  addRows(out, grad, indices, count, rows, width);
}

extern "C" __global__ void take_grad_f64(double* out, const double* grad, const int32_t* indices, int64_t count,
                                         int64_t rows, int64_t width) {
  addRows(out, grad, indices, count, rows, width);
}
