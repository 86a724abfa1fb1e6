// The twin of Block, in philox.go, with its counter laid out as ops.Stream does.
#pragma once

#include <cstdint>

// A Stream here is at one step.
struct Stream {
  uint64_t seed;
  uint32_t id;
  int64_t step;

  // block returns the four words of a draw, by Philox4x32-10.
  __device__ uint4 block(uint32_t row, uint32_t draw) const {
    constexpr uint32_t multiplier0 = 0xD2511F53, multiplier1 = 0xCD9E8D57, weyl0 = 0x9E3779B9, weyl1 = 0xBB67AE85;
    uint32_t key0 = uint32_t(seed), key1 = uint32_t(seed >> 32);
    uint4 c = {row, id << 24 | draw, uint32_t(step), uint32_t(step >> 32)};
#pragma unroll
    for (int round = 0; round < 10; round++) {
      const uint64_t p0 = uint64_t(c.x) * multiplier0, p1 = uint64_t(c.z) * multiplier1;
      c = {uint32_t(p1 >> 32) ^ c.y ^ key0, uint32_t(p1), uint32_t(p0 >> 32) ^ c.w ^ key1, uint32_t(p0)};
      key0 += weyl0;
      key1 += weyl1;
    }
    return c;
  }
};
