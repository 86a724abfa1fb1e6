// Instructions that involve several threads: barriers, shuffles, votes, reductions and the tensor cores' product.
// The scheduler calls a collective's handler once for each set of members, with those that have not exited.
#include <algorithm>

#include "isa/floating.h"

namespace sim {
namespace {

// What a shuffle reads from a lane that takes no part: a NaN, or an integer too large to pass unnoticed.
constexpr uint32_t kUndefined = 0x7ff5dead;

void broadcast(Warp& warp, Slot slot, uint32_t value, Mask active) {
  uint32_t values[kLanes];
  std::fill_n(values, kLanes, value);
  writeLanes(warp.lanes<uint32_t>(slot), values, active);
}

void emitCollective(Statement& s, Handler handler, std::initializer_list<Slot> slots, Slot members) {
  if (!s.take("sync")) s.unsupported();
  Instruction& in = s.emit(handler, slots);
  in.flow = Flow::Collective;
  in.members = members;
}

enum class Shuffle { Up, Down, Butterfly, Index };

// Slots: d, p, a, b, c.
template <Shuffle Mode>
void shuffle(Warp& warp, const Instruction& in, Mask active) {
  const int32_t *a = warp.lanes<int32_t>(in.slots[2]), *b = warp.lanes<int32_t>(in.slots[3]),
                *c = warp.lanes<int32_t>(in.slots[4]);
  uint32_t values[kLanes], inRange[kLanes];
  for (int lane = 0; lane < kLanes; lane++) {
    int operand = b[lane] & 31, segment = c[lane] >> 8 & 31;
    int first = lane & segment, limit = first | (c[lane] & 31 & ~segment);
    int source = Mode == Shuffle::Up          ? lane - operand
                 : Mode == Shuffle::Down      ? lane + operand
                 : Mode == Shuffle::Butterfly ? lane ^ operand
                                              : first | (operand & ~segment);
    inRange[lane] = Mode == Shuffle::Up ? source >= limit : source <= limit;
    if (!inRange[lane]) source = lane;
    values[lane] = active >> source & 1 ? a[source] : kUndefined;
  }
  writeLanes(warp.lanes<uint32_t>(in.slots[0]), values, active);
  writeLanes(warp.lanes<bool>(in.slots[1]), inRange, active);
}

void translateShuffle(Statement& s) {
  Handler handler = s.take("up")     ? shuffle<Shuffle::Up>
                    : s.take("down") ? shuffle<Shuffle::Down>
                    : s.take("bfly") ? shuffle<Shuffle::Butterfly>
                    : s.take("idx")  ? shuffle<Shuffle::Index>
                                     : nullptr;
  if (!handler || !s.take("b32")) s.unsupported();
  const Operand& d = s.operand(0);
  bool pair = d.items.size() == 2;
  emitCollective(s, handler,
                 {s.out(pair ? d.items[0] : d, kB32), pair ? s.out(d.items[1], kPred) : s.temporary(), s.in(1, kB32),
                  s.in(2, kB32), s.in(3, kB32)},
                 s.in(4, kB32));
}

template <class F>
Handler vote(F) {
  return [](Warp& warp, const Instruction& in, Mask active) {
    broadcast(warp, in.slots[0], F{}(warp.where(in.slots[1]) & active, active), active);
  };
}

void translateVote(Statement& s) {
  Handler handler = s.take("ballot") ? vote([](Mask yes, Mask) { return yes; })
                    : s.take("any")  ? vote([](Mask yes, Mask) { return yes != 0; })
                    : s.take("all")  ? vote([](Mask yes, Mask all) { return yes == all; })
                    : s.take("uni")  ? vote([](Mask yes, Mask all) { return yes == all || yes == 0; })
                                     : nullptr;
  if (!handler) s.unsupported();
  emitCollective(s, handler, {s.out(0, s.takeType()), s.in(1, kPred)}, s.in(2, kB32));
}

template <class T, class F>
Handler reduction(F) {
  return [](Warp& warp, const Instruction& in, Mask active) {
    const T* a = warp.lanes<T>(in.slots[1]);
    T total = a[std::countr_zero(active)];
    forEachLane(active & (active - 1), [&](int lane) { total = F{}(total, a[lane]); });
    broadcast(warp, in.slots[0], total, active);
  };
}

template <class T>
Handler reducer(Statement& s) {
  if (s.take("add")) return reduction<T>([](T a, T b) { return a + b; });
  if (s.take("min")) return reduction<T>([](T a, T b) { return std::min(a, b); });
  if (s.take("max")) return reduction<T>([](T a, T b) { return std::max(a, b); });
  if (s.take("and")) return reduction<T>([](T a, T b) { return a & b; });
  if (s.take("or")) return reduction<T>([](T a, T b) { return a | b; });
  if (s.take("xor")) return reduction<T>([](T a, T b) { return a ^ b; });
  s.unsupported();
}

void translateReduction(Statement& s) {
  Type t = s.takeType();
  if (t.bytes != 4 || t.kind == Type::Float) s.unsupported();
  Handler handler = t.kind == Type::Signed ? reducer<int32_t>(s) : reducer<uint32_t>(s);
  emitCollective(s, handler, {s.out(0, t), s.in(1, t)}, s.in(2, kB32));
}

template <class T>
void matchAny(Warp& warp, const Instruction& in, Mask active) {
  const T* a = warp.lanes<T>(in.slots[1]);
  Mask equal[kLanes] = {};
  for (int i = 0; i < kLanes; i++) forEachLane(active, [&](int j) { equal[i] |= Mask(a[i] == a[j]) << j; });
  writeLanes(warp.lanes<Mask>(in.slots[0]), equal, active);
}

// multiplyTiles computes D (16×8) = A (16×8) B (8×8) + C. Slots: d0..d3, a0..a3, b0, b1, c0..c3.
// With g = lane / 4 and t = lane % 4, a lane holds A[g + 8(i%2)][t + 4(i/2)] in ai, B[t + 4i][g] in bi, and
// C[g + 8(i/2)][2t + i%2] in ci. The low 13 bits of A and B are ignored.
void multiplyTiles(Warp& warp, const Instruction& in, Mask active) {
  requireWholeWarp("mma", active);
  auto tf32 = [&](int slot, int lane) {
    return std::bit_cast<float>(warp.lanes<uint32_t>(in.slots[slot])[lane] & ~0x1fffu);
  };
  double a[16][8], b[8][8], c[16][8];
  for (int lane = 0; lane < kLanes; lane++) {
    int g = lane / 4, t = lane % 4;
    for (int i = 0; i < 4; i++) a[g + 8 * (i % 2)][t + 4 * (i / 2)] = tf32(4 + i, lane);
    for (int i = 0; i < 2; i++) b[t + 4 * i][g] = tf32(8 + i, lane);
    for (int i = 0; i < 4; i++) c[g + 8 * (i / 2)][2 * t + i % 2] = warp.lanes<float>(in.slots[10 + i])[lane];
  }
  for (int row = 0; row < 16; row++) {
    for (int k = 0; k < 8; k++) {
      for (int column = 0; column < 8; column++) c[row][column] += a[row][k] * b[k][column];
    }
  }
  for (int i = 0; i < 4; i++) {
    float* d = warp.lanes<float>(in.slots[i]);
    for (int lane = 0; lane < kLanes; lane++)
      d[lane] = canonical(float(c[lane / 4 + 8 * (i / 2)][2 * (lane % 4) + i % 2]));
  }
}

void translateProduct(Statement& s) {
  for (std::string_view modifier : {"aligned", "m16n8k8", "row", "col", "f32", "tf32", "tf32", "f32"}) {
    if (!s.take(modifier)) s.unsupported();
  }
  decltype(Instruction::slots) slots;
  size_t n = 0;
  for (size_t i = 0; i < 4; i++) {
    const std::vector<Operand>& fragment = s.operand(i).items;
    if (fragment.size() != (i == 2 ? 2 : 4)) s.fail("a fragment has the wrong size");
    for (const Operand& item : fragment) slots[n++] = i == 0 ? s.out(item, kF32) : s.in(item, kF32);
  }
  emitCollective(s, multiplyTiles, {}, s.constant(kAllLanes, kB32));
  s.kernel.code.back().slots = slots;
}

template <class F>
Handler tally(F) {
  return [](Warp& warp, const Instruction& in, Mask active) {
    broadcast(warp, in.slots[0], F{}(warp.block->votes, warp.block->arrived), active);
  };
}

void translateBarrier(Statement& s) {
  if (s.take("warp")) {
    emitCollective(s, nullptr, {}, s.in(0, kB32));
    s.kernel.code.back().flow = Flow::WarpBarrier;
    return;
  }
  s.take("cta");
  s.take("aligned");
  bool reduces = s.take("red");
  if (!reduces && !s.take("sync")) s.unsupported();
  s.in(reduces ? 1 : 0, kB32);  // which barrier makes no difference when the whole block takes part
  s.emit(nullptr, {reduces ? s.in(2, kPred) : s.constant(0, kPred)}).flow = Flow::Barrier;
  s.kernel.hasBarrier = true;
  if (!reduces) return;
  Handler handler = s.take("popc")  ? tally([](unsigned yes, unsigned) { return yes; })
                    : s.take("and") ? tally([](unsigned yes, unsigned all) { return yes == all; })
                    : s.take("or")  ? tally([](unsigned yes, unsigned) { return yes != 0; })
                                    : nullptr;
  if (!handler) s.unsupported();
  s.apply(handler, s.takeType(), {});
}

void activeMask(Warp& warp, const Instruction& in, Mask active) { broadcast(warp, in.slots[0], active, active); }

void trap(Warp&, const Instruction&, Mask active) {
  throw Fault{CUDA_ERROR_LAUNCH_FAILED, "trap", std::countr_zero(active)};
}

}  // namespace

bool translateCollective(Statement& s) {
  if (s.name == "bar" || s.name == "barrier") {
    translateBarrier(s);
  } else if (s.name == "shfl") {
    translateShuffle(s);
  } else if (s.name == "vote") {
    translateVote(s);
  } else if (s.name == "redux") {
    translateReduction(s);
  } else if (s.name == "match" && s.take("any")) {
    Type t = s.takeType();
    emitCollective(s, t.bytes == 8 ? matchAny<uint64_t> : matchAny<uint32_t>, {s.out(0, kB32), s.in(1, t)},
                   s.in(2, kB32));
  } else if (s.name == "mma") {
    translateProduct(s);
  } else if (s.name == "activemask") {
    s.apply(activeMask, s.takeType(), {});
  } else if (s.name == "trap") {
    s.emit(trap, {});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
