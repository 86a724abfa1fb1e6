// SetRow: a thread for each unit of the row, which is 16, 4 or 1 bytes.
#include "threads.cuh"

template <typename Unit>
__device__ void copyRow(void* state, const void* row, int64_t index, int64_t width) {
  threadPerItem(width, [&](int64_t i) {
    static_cast<Unit*>(state)[index * width + i] = static_cast<const Unit*>(row)[i];
  });
}

// state: (rows, width) units. row: (width).
extern "C" __global__ void set_row(void* state, const int32_t* index, const void* row, int64_t rows, int64_t width,
                                   int unitBytes) {
  const int64_t at = *index;
  if (at < 0 || at >= rows) return;
  if (unitBytes == 16) {
    copyRow<uint4>(state, row, at, width);
  } else if (unitBytes == 4) {
    copyRow<uint32_t>(state, row, at, width);
  } else {
    copyRow<uint8_t>(state, row, at, width);
  }
}
