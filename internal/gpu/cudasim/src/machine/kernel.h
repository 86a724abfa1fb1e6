// A translated kernel: a flat list of instructions, each of which acts on all the lanes of a warp at once.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace sim {

inline constexpr int kLanes = 32;

// Mask is a set of lanes.
using Mask = uint32_t;
inline constexpr Mask kAllLanes = ~Mask{0};

template <class F>
void forEachLane(Mask lanes, F f) {
  for (; lanes; lanes &= lanes - 1) f(std::countr_zero(lanes));
}

// Slot is a byte offset in a warp's register file, where there is one value for each lane. A value of 64 bits
// takes 8 bytes and any other takes 4; a predicate is 0 or 1.
using Slot = uint32_t;

enum class Space : uint8_t { Generic, Global, Shared, Local, Parameter };

// Generic addresses of shared and local memory are offsets from these, which no host pointer can equal.
inline constexpr uint64_t kSharedWindow = 0x51ull << 56, kLocalWindow = 0x52ull << 56;

enum class Flow : uint8_t {
  Next,
  Branch,  // to target, where slots[0] differs from negated
  Exit,
  Collective,   // runs once the lanes named by members have all reached this instruction
  WarpBarrier,  // waits for the lanes named by members, at any warp barrier
  Barrier,      // waits for the block
};

struct Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, Mask active);

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::Next;
  Space space = Space::Generic;
  bool negated = false;
  bool strong = false;  // a load or store that is volatile, or has a memory order
  int line = 0;
  uint32_t target = 0;
  Slot members = 0;
  std::array<Slot, 14> slots{};  // destinations, then sources
  int64_t immediate = 0;         // an address offset or a rounding mode
  Handler inner = nullptr;       // what run wraps, if anything
};

struct Range {
  uint64_t start, bytes;
};

// The special registers that vary, and the carry flag. They are the first slots of the register file.
enum Special { kTid = 0, kNtid = 3, kCtaid = 6, kNctaid = 9, kLaneId = 12, kWarpId, kDynamicBytes, kCarry, kSpecials };
constexpr Slot specialSlot(int special) { return special * kLanes * 4; }

struct Constant {
  Slot slot;
  bool wide;
  std::array<uint64_t, kLanes> lanes;
};

struct Kernel {
  std::string name;
  std::vector<Instruction> code;
  std::vector<Constant> constants;
  std::vector<Range> parameters;
  std::vector<Range> sharedVariables;
  uint32_t registerBytes = specialSlot(kSpecials);  // of a warp
  uint32_t parameterBytes = 0;
  uint32_t localBytes = 0;  // of a thread
  uint32_t staticSharedBytes = 0;
  unsigned narrowestSharedAccess = 4;  // bytes
  bool hasBarrier = false;
  unsigned maxThreads = 0;
  std::vector<unsigned> requiredBlock;
};

// Static shared variables lie apart from each other, so that overrunning one is a fault. Dynamic shared memory
// comes after them all.
inline constexpr uint32_t kSharedGap = 1024, kDynamicSharedStart = 128 * 1024;

}  // namespace sim
