// Uniform: a thread for each draw, which fills four columns. Shuffle: a thread for each index.
#include "../internal/simd/philox/philox.cuh"
#include "threads.cuh"

// out: (rows, columns).
extern "C" __global__ void uniform(float* out, const int64_t* step, uint64_t seed, uint32_t id, int64_t rows,
                                   int columns) {
  const Stream stream{seed, id, *step};
  const int draws = (columns + 3) / 4;
  threadPerItem(rows * draws, [&](int64_t i) {
    const int64_t row = i / draws;
    const int draw = i % draws;
    const uint4 block = stream.block(row, draw);
    const uint32_t words[] = {block.x, block.y, block.z, block.w};
#pragma unroll
    for (int j = 0; j < 4; j++) {
      if (4 * draw + j < columns) out[row * columns + 4 * draw + j] = float(words[j] >> 8) * 0x1p-24f;
    }
  });
}

// out, indices: (count).
extern "C" __global__ void shuffle(int32_t* out, const int64_t* step, const int32_t* indices, uint64_t seed,
                                   uint32_t id, int64_t count, uint32_t n, int halfBits, int rounds) {
  const Stream stream{seed, id, *step};
  const uint32_t low = (1u << halfBits) - 1;
  threadPerItem(count, [&](int64_t i) {
    uint32_t x = indices[i];
    if (x >= n) {
      out[i] = -1;
      return;
    }
    do {
      uint32_t left = x >> halfBits, right = x & low;
#pragma unroll 1
      for (int round = 0; round < rounds; round++) {
        const uint32_t mixed = left ^ (stream.block(right, round).x & low);
        left = right;
        right = mixed;
      }
      x = left << halfBits | right;
    } while (x >= n);
    out[i] = x;
  });
}
