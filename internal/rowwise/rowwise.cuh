// How the blocks of a grid share a loop. The kernels of a group must all agree on it: see rowwise.go.
#pragma once

namespace rowwise {

struct Share {
  unsigned long long first, end;
};

// blockShare returns this block's stretch of a loop. The stretches are equal if the blocks divide the items.
__device__ inline Share blockShare(unsigned long long items) {
  const unsigned long long each = (items + gridDim.x - 1) / gridDim.x, first = blockIdx.x * each;
  return {first, min(first + each, items)};
}

}  // namespace rowwise
