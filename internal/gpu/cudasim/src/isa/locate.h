// The checks on one thread's access: alignment, bounds, races and reading what was never written.
#pragma once

#include "machine/warp.h"

namespace sim {

[[noreturn, gnu::cold]] inline void faultAt(CUresult code, const char* what, Access kind, unsigned bytes, const Block& block,
                                            Space space, uint64_t address, int lane) {
  std::string where = space == Space::Global ? block.global.describe(address) : format("%#lx", address);
  throw Fault{code, format("%s: %u-byte %s at %s", what, bytes, nameOf(kind), where.c_str()), lane};
}

// locate checks one thread's access, and returns its bytes.
template <Access Kind>
[[gnu::always_inline]] inline uint8_t* locate(Warp& warp, Space space, uint64_t address, unsigned bytes, int lane,
                                              bool strong = false) {
  Block& block = *warp.block;
  if (space == Space::Generic) {
    uint64_t window = address >> 32 << 32;
    space = window == kSharedWindow ? Space::Shared : window == kLocalWindow ? Space::Local : Space::Global;
  }
  if (space != Space::Global) address = uint32_t(address);
  auto fail = [&](CUresult code, const char* what) { faultAt(code, what, Kind, bytes, block, space, address, lane); };
  if (address & (bytes - 1)) fail(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address");

  if (space == Space::Global) {
    Allocation* a = block.recent;
    if (!a || !a->contains(address, bytes)) a = block.recent = block.global.find(address, bytes);
    if (!a) fail(CUDA_ERROR_ILLEGAL_ADDRESS, "out-of-bounds global access");
    if (std::optional<Access> other = a->record(strong ? Access::Atomic : Kind, address, bytes, block.global.turn())) {
      fail(CUDA_ERROR_LAUNCH_FAILED, format("global-memory race with another block's %s", nameOf(*other)).c_str());
    }
    if (Kind == Access::Store) {
      a->setWritten(address, bytes);
      storedBytes += bytes;
    } else if (!a->isWritten(address, bytes)) {
      fail(CUDA_ERROR_LAUNCH_FAILED, "unwritten global memory");
    }
    return a->data(address);
  }
  if (space == Space::Shared) return block.shared.access(Kind, address, bytes, warp.index, lane);
  if (space == Space::Local) {
    if (address + bytes > block.kernel.localBytes) fail(CUDA_ERROR_ILLEGAL_ADDRESS, "out-of-bounds local access");
    return warp.local + lane * block.kernel.localBytes + address;
  }
  if (Kind != Access::Load || address + bytes > block.parameters.size()) {
    fail(CUDA_ERROR_ILLEGAL_ADDRESS, "out-of-bounds parameter access");
  }
  return block.parameters.data() + address;
}

}  // namespace sim
