// Operands on their way to the tensor cores: cp.async brings them to shared memory, and ldmatrix from there.
#include <cstring>

#include "isa/lanewise.h"
#include "isa/locate.h"

namespace sim {
namespace {

constexpr unsigned kRowBytes = 16;

// Slots: the bases of the destination and of the source, the source's offset, and how many of its bytes count.
void startCopy(Warp& warp, const Instruction& in, Mask active) {
  forEachLane(active, [&](int lane) {
    const uint32_t to = warp.lanes<uint64_t>(in.slots[0])[lane] + in.immediate, kept = warp.lanes<uint32_t>(in.slots[3])[lane];
    const uint64_t from = warp.lanes<uint64_t>(in.slots[1])[lane] + warp.lanes<uint64_t>(in.slots[2])[lane];
    if (kept != 0 && kept != kRowBytes) throw Fault{CUDA_ERROR_NOT_SUPPORTED, "a copy of part of its source", lane};
    uint8_t* data = locate<Access::Store>(warp, Space::Shared, to, kRowBytes, lane);
    std::memset(data, 0, kRowBytes);
    if (kept) std::memcpy(data, locate<Access::Load>(warp, Space::Global, from, kRowBytes, lane), kRowBytes);
    warp.block->shared.setInFlight(to, kRowBytes, true);
    warp.copies[lane].push_back({to, 0});
  });
}

void commitGroup(Warp& warp, const Instruction&, Mask active) {
  forEachLane(active, [&](int lane) {
    for (Copy& copy : warp.copies[lane]) copy.commits++;
  });
}

// waitGroup lands all but the newest groups. A copy counts as a store again here, so other threads need a barrier after it.
void waitGroup(Warp& warp, const Instruction& in, Mask active) {
  forEachLane(active, [&](int lane) {
    std::erase_if(warp.copies[lane], [&](Copy copy) {
      if (copy.commits <= warp.lanes<uint32_t>(in.slots[0])[lane]) return false;
      warp.block->shared.setInFlight(copy.to, kRowBytes, false);
      locate<Access::Store>(warp, Space::Shared, copy.to, kRowBytes, lane);
      return true;
    });
  });
}

void translateCopy(Statement& s) {
  if (s.take("commit_group")) {
    s.emit(commitGroup, {});
    return;
  }
  if (s.take("wait_group")) {
    s.emit(waitGroup, {s.in(0, kB32)});
    return;
  }
  const Operand &to = s.operand(0), &from = s.operand(1), &size = s.operand(2);
  const bool modelled = size.kind == Operand::Immediate && size.value.bits == kRowBytes;
  if (s.takeAny({"ca", "cg"}).empty() || !s.take("shared") || !s.take("global") || !modelled) s.unsupported();
  const Slot kept = s.in(s.operandCount() > 3 ? s.operand(3) : size, kB32);
  s.emit(startCopy, {s.address(to), s.address(from), s.constant(from.offset, kB64), kept}).immediate = to.offset;
}

// Slots: the address, and a register for each of four matrices. Lane 8m+r names row r of matrix m, and lane 4r+i gets
// word i of that row.
void loadMatrices(Warp& warp, const Instruction& in, Mask active) {
  requireWholeWarp("ldmatrix", active);
  for (int lane = 0; lane < kLanes; lane++) {
    const uint64_t row = warp.lanes<uint64_t>(in.slots[0])[lane] + in.immediate;
    std::memcpy(warp.lanes<uint32_t>(in.slots[1 + lane / 8]) + lane % 8 * 4,
                locate<Access::Load>(warp, Space::Shared, row, kRowBytes, lane), kRowBytes);
  }
}

void translateMatrixLoad(Statement& s) {
  for (std::string_view modifier : {"sync", "aligned", "m8n8", "x4", "shared", "b16"}) {
    if (!s.take(modifier)) s.unsupported();
  }
  const std::vector<Operand>& to = s.operand(0).items;
  if (to.size() != 4) s.fail("a fragment has the wrong size");
  const Slot everyLane = s.constant(kAllLanes, kB32);
  Instruction& in = s.emit(
      loadMatrices, {s.address(s.operand(1)), s.out(to[0], kB32), s.out(to[1], kB32), s.out(to[2], kB32), s.out(to[3], kB32)});
  in.flow = Flow::Collective;
  in.members = everyLane;
  in.immediate = s.operand(1).offset;
}

}  // namespace

bool translateStaging(Statement& s) {
  if (s.name == "cp" && s.take("async")) {
    translateCopy(s);
  } else if (s.name == "ldmatrix") {
    translateMatrixLoad(s);
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
