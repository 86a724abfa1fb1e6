#pragma once

#include "machine/global.h"
#include "machine/kernel.h"

namespace sim {

using Extent = std::array<unsigned, 3>;

struct Launch {
  Extent grid, block;
  uint32_t dynamicSharedBytes;
  std::vector<uint8_t> parameters;
};

// execute runs a kernel to its end, in an order that the seed picks, or throws a Fault that says where it arose.
void execute(const Kernel& kernel, const Launch& launch, GlobalMemory& memory, uint64_t seed);

}  // namespace sim
