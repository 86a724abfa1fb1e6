#include "machine/shared.h"

#include <algorithm>

#include "machine/fault.h"

namespace sim {

SharedMemory::SharedMemory(const Kernel& kernel, uint32_t dynamicBytes, unsigned warps)
    : kernel_(kernel), cellShift_(std::countr_zero(kernel.narrowestSharedAccess)) {
  std::vector<Range> mapped = kernel.sharedVariables;
  if (!mapped.empty()) staticEnd_ = (mapped.back().start + mapped.back().bytes + 15) / 16 * 16;
  mapped.push_back({staticEnd_, dynamicBytes});
  data_.resize(staticEnd_ + dynamicBytes);
  cells_.resize(data_.size() >> cellShift_);
  for (Range r : mapped) {
    for (size_t i = r.start >> cellShift_; i < (r.start + r.bytes) >> cellShift_; i++) cells_[i].mapped = true;
  }
  if (!cells_.empty()) clocks_.resize(warps);
}

void SharedMemory::warpBarrier(unsigned warp, Mask lanes) {
  if (clocks_.empty()) return;
  WarpClock& clock = clocks_[warp];
  clock.latest = ++now_;
  Time joined[kLanes] = {};
  forEachLane(lanes, [&](int i) {
    for (int j = 0; j < kLanes; j++) joined[j] = std::max(joined[j], clock.seen[i][j]);
  });
  forEachLane(lanes, [&](int i) { joined[i] = now_; });
  forEachLane(lanes, [&](int i) { std::copy_n(joined, kLanes, clock.seen[i]); });
}

// unordered returns the other lanes of a history that no warp barrier has put before the given lane.
Mask SharedMemory::unordered(const History& history, int lane) const {
  Mask lanes = 0;
  forEachLane(history.lanes & ~(1u << lane), [&](int other) {
    if (history.time >= clocks_[history.warp].seen[lane][other]) lanes |= 1u << other;
  });
  return lanes;
}

// rival returns a thread of a history that is concurrent with the given one, or -1.
int SharedMemory::rival(const History& history, unsigned warp, int lane) const {
  if (history.time < barrier_) return -1;
  Mask lanes = history.warp == warp ? unordered(history, lane) : history.lanes;
  return lanes ? history.warp * kLanes + std::countr_zero(lanes) : history.outsider;
}

void SharedMemory::checkAndRecord(Cell& cell, Access kind, uint32_t address, unsigned warp, int lane) {
  if (!cell.mapped) outOfBounds(kind, address, lane);
  if (cell.inFlightSince >= blockStart_) {
    throw Fault{CUDA_ERROR_LAUNCH_FAILED,
                format("%s at %s, whose asynchronous copy has not been waited for", nameOf(kind), describe(address).c_str()), lane};
  }
  auto check = [&](const History& history, Access earlier) {
    int other = rival(history, warp, lane);
    if (other < 0) return;
    throw Fault{CUDA_ERROR_LAUNCH_FAILED,
                format("shared-memory race at %s: no barrier between this %s and the %s of thread %d",
                       describe(address).c_str(), nameOf(kind), nameOf(earlier), other),
                lane};
  };
  check(cell.stores, Access::Store);
  if (kind != Access::Load) check(cell.loads, Access::Load);
  if (kind != Access::Atomic) check(cell.atomics, Access::Atomic);
  if (kind != Access::Store && cell.stores.time < blockStart_) {
    throw Fault{CUDA_ERROR_LAUNCH_FAILED,
                format("%s of unwritten shared memory at %s (or a race with the store)", nameOf(kind),
                       describe(address).c_str()),
                lane};
  }
  record(kind == Access::Load ? cell.loads : kind == Access::Store ? cell.stores : cell.atomics, warp, lane);
}

std::string SharedMemory::describe(uint32_t address) const {
  std::vector<Range> variables = kernel_.sharedVariables;
  variables.push_back({kDynamicSharedStart, data_.size() - staticEnd_});
  for (Range r : variables) {
    if (address + kSharedGap / 2 - r.start < r.bytes + kSharedGap) {
      return format("offset %ld of a variable of %lu bytes", int64_t(address - r.start), r.bytes);
    }
  }
  return format("%#x", address);
}

void SharedMemory::outOfBounds(Access kind, uint32_t address, int lane) const {
  throw Fault{CUDA_ERROR_ILLEGAL_ADDRESS,
              format("out-of-bounds shared %s at %s", nameOf(kind), describe(address).c_str()), lane};
}

}  // namespace sim
