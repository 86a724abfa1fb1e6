// ScatterSet and ScatterAdd. The indices are sorted first, a thread for each, which brings those of one row together
// in the order they were given. Then a thread for each unit of the rows writes the state, and no two write one place.
#include "threads.cuh"

// A key holds a row of the state above the position of the index that names it, so no two keys are equal.
using Key = uint64_t;

__device__ Key keyAt(const int32_t* indices, int64_t position) {
  return Key(uint32_t(indices[position])) << 32 | Key(position);
}

__device__ int64_t rowOf(Key key) { return int32_t(key >> 32); }
__device__ int64_t positionOf(Key key) { return uint32_t(key); }

// scatter_sort sorts each run of keys, by counting those below each. keys, indices: (count).
extern "C" __global__ void scatter_sort(Key* keys, const int32_t* indices, int64_t count, int64_t run) {
  threadPerItem(count, [&](int64_t i) {
    const Key key = keyAt(indices, i);
    const int64_t first = i / run * run, end = min(first + run, count);
    int64_t place = first;
    for (int64_t j = first; j < end; j++) place += keyAt(indices, j) < key;
    keys[place] = key;
  });
}

// countBelow searches n sorted keys.
__device__ int64_t countBelow(const Key* keys, int64_t n, Key key) {
  int64_t below = 0;
  while (below < n) {
    const int64_t middle = (below + n) / 2;
    if (keys[middle] < key) {
      below = middle + 1;
    } else {
      n = middle;
    }
  }
  return below;
}

// scatter_merge joins sorted runs into longer ones, whose length is a multiple of theirs. merged, keys: (count).
extern "C" __global__ void scatter_merge(Key* merged, const Key* keys, int64_t count, int64_t run, int64_t longer) {
  threadPerItem(count, [&](int64_t i) {
    const Key key = keys[i];
    const int64_t first = i / longer * longer, end = min(first + longer, count);
    int64_t place = first;
    for (int64_t start = first; start < end; start += run) place += countBelow(keys + start, min(run, end - start), key);
    merged[place] = key;
  });
}

// setRows has the last key of each row write it.
template <typename Unit>
__device__ void setRows(void* state, const Key* keys, const void* values, int64_t count, int64_t rows, int64_t width) {
  threadPerItem(count * width, [&](int64_t i) {
    const int64_t at = i / width, column = i % width, row = rowOf(keys[at]);
    if (row < 0 || row >= rows || (at + 1 < count && rowOf(keys[at + 1]) == row)) return;
    static_cast<Unit*>(state)[row * width + column] =
        static_cast<const Unit*>(values)[positionOf(keys[at]) * width + column];
  });
}

// state: (rows, width) units, of 16, 4 or 1 bytes. keys: (count), sorted. values: (count, width).
extern "C" __global__ void scatter_set(void* state, const Key* keys, const void* values, int64_t count, int64_t rows,
                                       int64_t width, int unitBytes) {
  if (unitBytes == 16) {
    setRows<uint4>(state, keys, values, count, rows, width);
  } else if (unitBytes == 4) {
    setRows<uint32_t>(state, keys, values, count, rows, width);
  } else {
    setRows<uint8_t>(state, keys, values, count, rows, width);
  }
}

// addRows has the first key of each row add all that row's values, and so adds in the CPU's order.
template <typename T>
__device__ void addRows(T* state, const Key* keys, const T* values, int64_t count, int64_t rows, int64_t width) {
  threadPerItem(count * width, [&](int64_t i) {
    const int64_t first = i / width, column = i % width, row = rowOf(keys[first]);
    if (row < 0 || row >= rows || (first > 0 && rowOf(keys[first - 1]) == row)) return;
    T sum = state[row * width + column];
    for (int64_t at = first; at < count && rowOf(keys[at]) == row; at++) {
      sum += values[positionOf(keys[at]) * width + column];
    }
    state[row * width + column] = sum;
  });
}

// state: (rows, width). keys: (count), sorted. values: (count, width). Integers are unsigned, so that they wrap.
#define SCATTER_ADD(name, T)                                                                               \
  extern "C" __global__ void name(T* state, const Key* keys, const T* values, int64_t count, int64_t rows, \
                                  int64_t width) {                                                         \
    addRows(state, keys, values, count, rows, width);                                                      \
  }

SCATTER_ADD(scatter_add_f32, float)
SCATTER_ADD(scatter_add_f64, double)
SCATTER_ADD(scatter_add_i32, uint32_t)
SCATTER_ADD(scatter_add_i64, uint64_t)
