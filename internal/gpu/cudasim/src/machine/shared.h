// The shared memory of a block, with a race detector that does not depend on the order in which threads run:
// two accesses race if no barrier lies between them, unless both are reads or both are atomic.
#pragma once

#include "machine/access.h"
#include "machine/kernel.h"

namespace sim {

class SharedMemory {
 public:
  SharedMemory(const Kernel& kernel, uint32_t dynamicBytes, unsigned warps);

  void startBlock() { blockStart_ = barrier_ = ++now_; }
  void barrier() { barrier_ = ++now_; }
  void warpBarrier(unsigned warp, Mask lanes);

  // access checks and records an aligned access, and returns its bytes.
  uint8_t* access(Access kind, uint32_t address, unsigned bytes, unsigned warp, int lane) {
    uint32_t offset = offsetOf(address);
    uint32_t limit = address < kDynamicSharedStart ? staticEnd_ : data_.size();
    if (uint64_t(offset) + bytes > limit) outOfBounds(kind, address, lane);
    for (uint32_t i = offset >> cellShift_; i < (offset + bytes) >> cellShift_; i++) {
      Cell& cell = cells_[i];
      if (kind == Access::Load && cell.stores.time >= blockStart_ && cell.stores.time < barrier_ &&
          cell.atomics.time < barrier_ && cell.inFlightSince < blockStart_) {
        record(cell.loads, warp, lane);  // the common case: a tile that was filled before the last barrier
      } else {
        checkAndRecord(cell, kind, address, warp, lane);
      }
    }
    return &data_[offset];
  }

  // setInFlight marks bytes that an asynchronous copy may write at any moment, whatever barriers pass.
  void setInFlight(uint32_t address, unsigned bytes, bool inFlight) {
    for (uint32_t i = 0; i < bytes >> cellShift_; i++) cells_[(offsetOf(address) >> cellShift_) + i].inFlightSince = inFlight ? now_ : 0;
  }

 private:
  using Time = uint32_t;  // advances at every barrier of either kind

  // History holds the threads that have made one kind of access to a cell since the last block barrier.
  struct History {
    Time time = 0;  // of the latest
    Mask lanes = 0;
    uint8_t warp = 0;
    int16_t outsider = -1;  // a thread of some other warp, if there is one
  };

  struct Cell {
    History loads, stores, atomics;
    Time inFlightSince = 0;
    bool mapped = false;
  };

  struct WarpClock {
    Time latest = 0;
    Time seen[kLanes][kLanes] = {};  // lane i comes after what lane j did before seen[i][j]
  };

  uint32_t offsetOf(uint32_t address) const {
    return address < kDynamicSharedStart ? address : address - kDynamicSharedStart + staticEnd_;
  }

  void record(History& history, unsigned warp, int lane) {
    if (history.time < barrier_) {
      history = {now_, 1u << lane, uint8_t(warp)};
    } else if (history.warp != warp) {
      history.outsider = warp * kLanes + lane;
    } else {
      if (history.time < clocks_[warp].latest) history.lanes = unordered(history, lane);
      history.lanes |= 1u << lane;
      history.time = now_;
    }
  }

  Mask unordered(const History& history, int lane) const;
  int rival(const History& history, unsigned warp, int lane) const;
  void checkAndRecord(Cell& cell, Access kind, uint32_t address, unsigned warp, int lane);
  std::string describe(uint32_t address) const;
  [[noreturn]] void outOfBounds(Access kind, uint32_t address, int lane) const;

  const Kernel& kernel_;
  unsigned cellShift_;  // a cell is as wide as the kernel's narrowest access
  uint32_t staticEnd_ = 0;
  std::vector<uint8_t> data_;
  std::vector<Cell> cells_;
  std::vector<WarpClock> clocks_;
  Time now_ = 0, barrier_ = 0, blockStart_ = 0;
};

}  // namespace sim
