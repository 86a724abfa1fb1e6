// What an instruction can see as it runs.
#pragma once

#include <type_traits>

#include "machine/fault.h"
#include "machine/global.h"
#include "machine/kernel.h"
#include "machine/shared.h"

namespace sim {

// Stored is how a register file holds a T.
template <class T>
using Stored = std::conditional_t<(sizeof(T) < 4), uint32_t, T>;

// Block is the state that the warps of a block have in common.
struct Block {
  const Kernel& kernel;
  std::vector<uint8_t> parameters;
  GlobalMemory& global;
  SharedMemory shared;
  Allocation* recent = nullptr;             // the allocation last accessed
  std::array<uint8_t, kLanes> laneOrder{};  // in which the stores and atomics of one instruction land
  unsigned arrived = 0, votes = 0;          // threads at the last barrier, and those whose predicate was true
};

// A Copy is a cp.async that its thread has not waited for.
struct Copy {
  uint32_t to;
  unsigned commits;  // of groups, since it began
};

struct Warp {
  Block* block;
  unsigned index;
  uint8_t* registers;
  uint8_t* local;  // each lane's local memory in turn
  std::array<std::vector<Copy>, kLanes> copies{};

  template <class T>
  Stored<T>* lanes(Slot slot) const {
    return reinterpret_cast<Stored<T>*>(registers + slot);
  }

  // where returns the lanes in which a predicate is true.
  Mask where(Slot predicate) const {
    const uint32_t* p = lanes<bool>(predicate);
    Mask mask = 0;
    for (unsigned i = 0; i < kLanes; i++) mask |= (p[i] & 1) << i;  // an inactive lane may hold anything
    return mask;
  }
};

inline void requireWholeWarp(const char* instruction, Mask active) {
  if (active == kAllLanes) return;
  throw Fault{CUDA_ERROR_LAUNCH_FAILED, format("%s needs all 32 lanes of the warp", instruction), std::countr_zero(active)};
}

}  // namespace sim
