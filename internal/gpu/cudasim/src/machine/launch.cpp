// The scheduler. Blocks run one at a time, and each warp runs until all its lanes have exited or reached a block
// barrier. Of lanes that have diverged, those with the lowest program counter go first, so that they meet again.
#include "machine/launch.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "machine/warp.h"

namespace sim {
namespace {

constexpr uint64_t kBranchLimit = 1 << 28;  // for a warp, in one block
constexpr unsigned kSplitOneWarpIn = 4;

using Random = std::mt19937_64;

// Group is a set of lanes at the same instruction.
struct Group {
  uint32_t pc;
  Mask lanes;
};

Extent unflatten(uint64_t i, Extent size) {
  return {unsigned(i % size[0]), unsigned(i / size[0] % size[1]), unsigned(i / size[0] / size[1])};
}

class WarpRunner {
 public:
  WarpRunner(Block& block, const Launch& launch, Random& random)
      : code_(block.kernel.code),
        random_(random),
        registers_(block.kernel.registerBytes / 8, ~0ull),
        local_(block.kernel.localBytes * kLanes, 0xff),
        warp_{&block, 0, reinterpret_cast<uint8_t*>(registers_.data()), local_.data()} {
    for (const Constant& c : block.kernel.constants) {
      if (c.wide) {
        std::copy_n(c.lanes.begin(), kLanes, warp_.lanes<uint64_t>(c.slot));
      } else {
        std::copy_n(c.lanes.begin(), kLanes, warp_.lanes<uint32_t>(c.slot));
      }
    }
    for (int axis = 0; axis < 3; axis++) {
      broadcast(kNtid + axis, launch.block[axis]);
      broadcast(kNctaid + axis, launch.grid[axis]);
    }
    broadcast(kDynamicBytes, launch.dynamicSharedBytes);
    std::iota(special(kLaneId), special(kLaneId) + kLanes, 0);
  }

  // start makes this the given warp of a block that is about to run.
  void start(Extent blockIndex, unsigned index, const std::vector<Extent>& threads) {
    unsigned count = std::min<unsigned>(kLanes, threads.size() - index * kLanes);
    for (int axis = 0; axis < 3; axis++) {
      broadcast(kCtaid + axis, blockIndex[axis]);
      for (unsigned i = 0; i < count; i++) special(kTid + axis)[i] = threads[index * kLanes + i][axis];
    }
    broadcast(kWarpId, index);
    warp_.index = index;
    for (std::vector<Copy>& copies : warp_.copies) copies.clear();
    live_ = kAllLanes >> (kLanes - count);
    branches_ = 0;
    release({0, live_});
  }

  // run returns when every lane has exited or is at a block barrier.
  void run() {
    try {
      while (!ready_.empty() || !delayed_.empty()) {
        if (ready_.empty()) ready_.swap(delayed_);
        Group group = ready_.back();
        ready_.pop_back();
        advance(group);
      }
      if (!waiting_.empty()) {
        pc_ = waiting_[0].pc;
        fail(waiting_[0].lanes, format("deadlock: lanes %#x wait for others that never come", waiting_[0].lanes));
      }
    } catch (const Fault& fault) {
      throw locate(fault);
    }
  }

  const Group& atBarrier() const { return atBarrier_; }
  unsigned votes() const { return std::popcount(warp_.where(code_[atBarrier_.pc].slots[0]) & atBarrier_.lanes); }

  void leaveBarrier() {
    if (atBarrier_.lanes) release({atBarrier_.pc + 1, atBarrier_.lanes});
    atBarrier_ = {};
  }

  // requireBarrier faults if this warp waits at some other barrier than the one given.
  void requireBarrier(uint32_t pc) {
    if (!atBarrier_.lanes || atBarrier_.pc == pc) return;
    pc_ = atBarrier_.pc;
    throw locate(divergentBarrier(atBarrier_.lanes, pc));
  }

 private:
  uint32_t* special(int which) const { return warp_.lanes<uint32_t>(specialSlot(which)); }
  void broadcast(int which, uint32_t value) { std::fill_n(special(which), kLanes, value); }

  [[noreturn]] static void fail(Mask lanes, std::string cause, CUresult code = CUDA_ERROR_LAUNCH_FAILED) {
    throw Fault{code, std::move(cause), std::countr_zero(lanes)};
  }

  Fault divergentBarrier(Mask lanes, uint32_t other) const {
    return {CUDA_ERROR_LAUNCH_FAILED, format("divergent barrier: other threads wait at line %d", code_[other].line),
            std::countr_zero(lanes)};
  }

  Fault locate(const Fault& fault) const {
    auto at = [&](int which) { return special(which)[fault.lane]; };
    return {fault.code, format("kernel %s, PTX line %d, block (%u,%u,%u), thread (%u,%u,%u): %s",
                               warp_.block->kernel.name.c_str(), code_[pc_].line, at(kCtaid), at(kCtaid + 1),
                               at(kCtaid + 2), at(kTid), at(kTid + 1), at(kTid + 2), fault.cause.c_str())};
  }

  // insert keeps a list in descending order of program counter, with one group for each.
  static void insert(std::vector<Group>& list, Group group) {
    if (!group.lanes) return;
    auto at = std::find_if(list.begin(), list.end(), [&](Group g) { return g.pc <= group.pc; });
    if (at != list.end() && at->pc == group.pc) {
      at->lanes |= group.lanes;
    } else {
      list.insert(at, group);
    }
  }

  // release lets lanes go on from a point where they were in step. Nothing promises that they stay in step, so
  // now and then some are delayed until the others can go no further.
  void release(Group group) {
    uint64_t draw = random_();
    Mask late = draw % kSplitOneWarpIn == 0 ? group.lanes & draw >> 32 : 0;
    insert(ready_, {group.pc, group.lanes & ~late});
    insert(delayed_, {group.pc, late});
  }

  // advance runs a group until it splits, waits, exits or catches up with another.
  void advance(Group group) {
    uint32_t next = ready_.empty() ? UINT32_MAX : ready_.back().pc;
    for (pc_ = group.pc; pc_ < next;) {
      const Instruction& in = code_[pc_];
      if (in.flow == Flow::Next) [[likely]] {
        in.run(warp_, in, group.lanes);
        pc_++;
      } else if (in.flow == Flow::Branch) {
        if (++branches_ > kBranchLimit) fail(group.lanes, "endless loop", CUDA_ERROR_LAUNCH_TIMEOUT);
        Mask taken = group.lanes & (in.negated ? ~warp_.where(in.slots[0]) : warp_.where(in.slots[0]));
        if (taken && taken != group.lanes) {
          insert(ready_, {in.target, taken});
          insert(ready_, {pc_ + 1, group.lanes & ~taken});
          return;
        }
        pc_ = taken ? in.target : pc_ + 1;
      } else {
        return stop(in, group.lanes);
      }
    }
    insert(ready_, {pc_, group.lanes});
  }

  void stop(const Instruction& in, Mask lanes) {
    if (in.flow == Flow::Exit) {
      live_ &= ~lanes;
      for (Group g : waiting_) insert(ready_, g);  // they no longer need wait for these lanes
      waiting_.clear();
    } else if (in.flow == Flow::Barrier) {
      if (atBarrier_.lanes && atBarrier_.pc != pc_) throw divergentBarrier(lanes, atBarrier_.pc);
      atBarrier_ = {pc_, atBarrier_.lanes | lanes};
    } else {
      meet(in, lanes);
    }
  }

  // meet brings lanes to a warp-wide instruction, and runs it for each set of members that is now complete.
  void meet(const Instruction& in, Mask lanes) {
    const Mask* members = warp_.lanes<Mask>(in.members);
    Mask outsiders = 0;
    for (unsigned i = 0; i < kLanes; i++) outsiders |= ~members[i] & 1u << i;
    if (outsiders & lanes) fail(outsiders & lanes, "the thread is not in its own member mask");
    insert(waiting_, {pc_, lanes});

    auto partner = [&](Group g) {
      return g.pc == pc_ || (in.flow == Flow::WarpBarrier && code_[g.pc].flow == in.flow);
    };
    while (lanes) {
      Mask wanted = members[std::countr_zero(lanes)], present = 0;
      for (Group g : waiting_) {
        if (partner(g)) present |= g.lanes & naming(code_[g.pc], wanted);
      }
      lanes &= ~present;
      if (present != (wanted & live_)) continue;
      if (in.flow == Flow::WarpBarrier) {
        warp_.block->shared.warpBarrier(warp_.index, wanted);
      } else {
        in.run(warp_, in, present);
      }
      for (Group& g : waiting_) {
        Group leaving{g.pc + 1, g.lanes & present};
        in.flow == Flow::WarpBarrier ? release(leaving) : insert(ready_, leaving);
        g.lanes &= ~present;
      }
      std::erase_if(waiting_, [](Group g) { return !g.lanes; });
    }
  }

  // naming returns the lanes that give an instruction a certain member mask.
  Mask naming(const Instruction& in, Mask wanted) const {
    const Mask* members = warp_.lanes<Mask>(in.members);
    Mask lanes = 0;
    for (unsigned i = 0; i < kLanes; i++) lanes |= Mask(members[i] == wanted) << i;
    return lanes;
  }

  const std::vector<Instruction>& code_;
  Random& random_;
  std::vector<uint64_t> registers_;
  std::vector<uint8_t> local_;
  Warp warp_;
  std::vector<Group> ready_, delayed_, waiting_;
  Group atBarrier_{};
  Mask live_ = 0;
  uint32_t pc_ = 0;
  uint64_t branches_ = 0;
};

// passBarrier releases the warps of a block, all of which have stopped. It returns false if they have all exited.
bool passBarrier(Block& block, std::vector<WarpRunner>& warps) {
  auto first = std::find_if(warps.begin(), warps.end(), [](WarpRunner& w) { return w.atBarrier().lanes; });
  if (first == warps.end()) return false;
  uint32_t pc = first->atBarrier().pc;
  block.arrived = block.votes = 0;
  for (WarpRunner& warp : warps) {
    if (!warp.atBarrier().lanes) continue;
    warp.requireBarrier(pc);
    block.arrived += std::popcount(warp.atBarrier().lanes);
    block.votes += warp.votes();
    warp.leaveBarrier();
  }
  block.shared.barrier();
  return true;
}

template <class T>
std::vector<T> indices(uint64_t n) {
  std::vector<T> list(n);
  std::iota(list.begin(), list.end(), 0);
  return list;
}

}  // namespace

void execute(const Kernel& kernel, const Launch& launch, GlobalMemory& memory, uint64_t seed) {
  Random random(seed);
  std::vector<Extent> threads(launch.block[0] * launch.block[1] * launch.block[2]);
  for (size_t i = 0; i < threads.size(); i++) threads[i] = unflatten(i, launch.block);
  auto warpOrder = indices<unsigned>((threads.size() + kLanes - 1) / kLanes);
  auto blockOrder = indices<uint64_t>(uint64_t(launch.grid[0]) * launch.grid[1] * launch.grid[2]);
  std::shuffle(blockOrder.begin(), blockOrder.end(), random);

  Block block{kernel, launch.parameters, memory, SharedMemory(kernel, launch.dynamicSharedBytes, warpOrder.size())};
  std::iota(block.laneOrder.begin(), block.laneOrder.end(), 0);
  std::shuffle(block.laneOrder.begin(), block.laneOrder.end(), random);

  // Without barriers each warp runs to its end, and one register file serves them all.
  size_t resident = kernel.hasBarrier ? warpOrder.size() : 1;
  std::vector<WarpRunner> warps;
  warps.reserve(resident);
  while (warps.size() < resident) warps.emplace_back(block, launch, random);

  memory.startLaunch();
  for (uint64_t flat : blockOrder) {
    Extent blockIndex = unflatten(flat, launch.grid);
    memory.startBlock();
    block.shared.startBlock();
    bool starting = true;
    do {
      std::shuffle(warpOrder.begin(), warpOrder.end(), random);
      for (unsigned index : warpOrder) {
        WarpRunner& warp = warps[index % resident];
        if (starting) warp.start(blockIndex, index, threads);
        warp.run();
      }
      starting = false;
    } while (passBarrier(block, warps));
  }
}

}  // namespace sim
