// Loads, stores and atomics. Slot 0 is the address, and the data follow.
#include <algorithm>

#include "isa/floating.h"
#include "isa/locate.h"

namespace sim {
namespace {

// forEachAccess calls f with each active lane and the bytes that it addresses.
template <Access Kind, class F>
[[gnu::always_inline]] inline void forEachAccess(Warp& warp, const Instruction& in, Mask active, unsigned bytes, F f) {
  const uint64_t* bases = warp.lanes<uint64_t>(in.slots[0]);
  const uint64_t offset = in.immediate;
  const Space space = in.space;
  for (int i = 0; i < kLanes; i++) {
    int lane = Kind == Access::Load ? i : warp.block->laneOrder[i];
    if (active >> lane & 1) f(lane, locate<Kind>(warp, space, bases[lane] + offset, bytes, lane, in.strong));
  }
}

template <class T, int N>
void load(Warp& warp, const Instruction& in, Mask active) {
  Stored<T>* to[N];
  for (int i = 0; i < N; i++) to[i] = warp.lanes<T>(in.slots[1 + i]);
  forEachAccess<Access::Load>(warp, in, active, N * sizeof(T), [&](int lane, uint8_t* data) {
    for (int i = 0; i < N; i++) to[i][lane] = reinterpret_cast<T*>(data)[i];
  });
}

template <class T, int N>
void store(Warp& warp, const Instruction& in, Mask active) {
  forEachAccess<Access::Store>(warp, in, active, N * sizeof(T), [&](int lane, uint8_t* data) {
    for (int i = 0; i < N; i++) reinterpret_cast<T*>(data)[i] = warp.lanes<T>(in.slots[1 + i])[lane];
  });
}

// loadUniform serves a load whose address is the same in every lane.
template <class T>
void loadUniform(Warp& warp, const Instruction& in, Mask active) {
  uint64_t address = *warp.lanes<uint64_t>(in.slots[0]) + in.immediate;
  uint8_t* data = locate<Access::Load>(warp, Space::Parameter, address, sizeof(T), std::countr_zero(active));
  Stored<T> values[kLanes];
  std::fill_n(values, kLanes, *reinterpret_cast<T*>(data));
  writeLanes(warp.lanes<T>(in.slots[1]), values, active);
}

// atomic returns a handler that replaces memory with f of it and slots 2 and 3, and puts the old value in slot 1.
template <class T, class F>
Handler atomic(F) {
  return [](Warp& warp, const Instruction& in, Mask active) {
    forEachAccess<Access::Atomic>(warp, in, active, sizeof(T), [&](int lane, uint8_t* data) {
      T old = *reinterpret_cast<T*>(data);
      *reinterpret_cast<T*>(data) = F{}(old, warp.lanes<T>(in.slots[2])[lane], warp.lanes<T>(in.slots[3])[lane]);
      warp.lanes<T>(in.slots[1])[lane] = old;
    });
  };
}

template <class T>
Handler wordAtomic(Statement& s, std::string_view op, bool isSigned) {
  using S = std::make_signed_t<T>;
  if (op == "add") return atomic<T>([](T old, T b, T) { return old + b; });
  if (op == "min" && isSigned) return atomic<S>([](S old, S b, S) { return std::min(old, b); });
  if (op == "max" && isSigned) return atomic<S>([](S old, S b, S) { return std::max(old, b); });
  if (op == "min") return atomic<T>([](T old, T b, T) { return std::min(old, b); });
  if (op == "max") return atomic<T>([](T old, T b, T) { return std::max(old, b); });
  if (op == "and") return atomic<T>([](T old, T b, T) { return old & b; });
  if (op == "or") return atomic<T>([](T old, T b, T) { return old | b; });
  if (op == "xor") return atomic<T>([](T old, T b, T) { return old ^ b; });
  if (op == "inc") return atomic<T>([](T old, T b, T) { return old >= b ? 0 : old + 1; });
  if (op == "dec") return atomic<T>([](T old, T b, T) { return old == 0 || old > b ? b : old - 1; });
  if (op == "exch") return atomic<T>([](T, T b, T) { return b; });
  if (op == "cas") return atomic<T>([](T old, T b, T c) { return old == b ? c : old; });
  s.unsupported();
}

Handler floatAtomic(Type type, Space space) {
  if (type == kF64) return atomic<double>([](double old, double b, double) { return old + b; });
  if (space == Space::Shared) return atomic<float>([](float old, float b, float) { return canonical(old + b); });
  return atomic<float>(
      [](float old, float b, float) { return canonical(flushSubnormal(flushSubnormal(old) + flushSubnormal(b))); });
}

// Threads run one at a time, so that memory orders and cache hints change no value. It returns whether an access is
// strong across blocks, and so races no more than an atomic does.
bool takeHints(Statement& s) {
  std::string_view order = s.takeAny({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  std::string_view scope = s.takeAny({"cta", "gpu", "gl", "sys"});
  s.takeAny({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  s.takeAny({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  s.takeAny({"L2::64B", "L2::128B", "L2::256B"});
  s.take("nc");
  return !order.empty() && order != "weak" && scope != "cta";
}

Space takeSpace(Statement& s, const Operand& address) {
  std::string_view name = s.takeAny({"global", "const", "shared", "shared::cta", "local", "param"});
  Space space = name.empty()                 ? Space::Generic
                : name == "param"            ? Space::Parameter
                : name == "local"            ? Space::Local
                : name.starts_with("shared") ? Space::Shared
                                             : Space::Global;
  if (address.kind != Operand::Variable || space == address.space) return space;
  bool callParameter = space == Space::Parameter && address.space == Space::Local;
  if (!callParameter && space != Space::Generic) s.fail("the variable is in another state space");
  return address.space;
}

void emitAccess(Statement& s, Handler handler, Space space, const Operand& address, unsigned bytes,
                const std::vector<Slot>& data, bool strong = false) {
  if (address.kind == Operand::Variable && address.bytes > 0 && space == Space::Parameter &&
      uint64_t(address.offset) + bytes > address.bytes) {
    s.fail("the access is wider than its parameter");
  }
  Instruction& in = s.emit(handler, {s.address(address)});
  std::copy(data.begin(), data.end(), in.slots.begin() + 1);
  in.space = space;
  in.strong = strong;
  in.immediate = address.offset;
  if (space == Space::Shared || space == Space::Generic) {
    s.kernel.narrowestSharedAccess = std::min(s.kernel.narrowestSharedAccess, bytes);
  }
}

void transfer(Statement& s, bool loading) {
  bool strong = takeHints(s);
  const Operand &address = s.operand(loading ? 1 : 0), &value = s.operand(loading ? 0 : 1);
  Space space = takeSpace(s, address);
  size_t n = s.take("v4") ? 4 : s.take("v2") ? 2 : 1;
  Type type = s.takeType();
  std::vector<Operand> items = value.kind == Operand::List ? value.items : std::vector{value};
  if (items.size() != n || n * type.bytes > 16 || type == kPred) s.unsupported();
  std::vector<Slot> data;
  for (const Operand& item : items) data.push_back(loading ? s.out(item, type) : s.in(item, type));

  bool uniform = space == Space::Parameter && address.kind == Operand::Variable && n == 1;
  auto pick = [&]<class T>(T) -> Handler {
    using U = std::make_unsigned_t<T>;
    using Loaded = std::conditional_t<sizeof(T) < 4, T, U>;  // the sign matters only where it is extended
    if (!loading) return n == 1 ? store<U, 1> : n == 2 ? store<U, 2> : store<U, 4>;
    return uniform ? loadUniform<Loaded> : n == 1 ? load<Loaded, 1> : n == 2 ? load<Loaded, 2> : load<Loaded, 4>;
  };
  Type bits = type.kind == Type::Float ? Type{Type::Bits, type.bytes} : type;
  emitAccess(s, withIntegerOrByte(s, bits, pick), space, address, n * type.bytes, data, strong);
}

void update(Statement& s, bool returnsOld) {
  takeHints(s);
  size_t first = returnsOld;
  const Operand& address = s.operand(first);
  Space space = takeSpace(s, address);
  std::string_view op = s.takeAny({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  Type type = s.takeType();
  if (type.bytes < 4 || (type.kind == Type::Float && op != "add")) s.unsupported();
  Handler handler = type.kind == Type::Float
                        ? floatAtomic(type, space)
                        : withWord(type, [&]<class T>(T) { return wordAtomic<T>(s, op, type.kind == Type::Signed); });
  Slot b = s.in(first + 1, type), c = op == "cas" ? s.in(first + 2, type) : b;
  emitAccess(s, handler, space, address, type.bytes, {returnsOld ? s.out(0, type) : s.temporary(), b, c});
}

}  // namespace

bool translateAccess(Statement& s) {
  if (s.name == "ld" || s.name == "ldu" || s.name == "st") {
    transfer(s, s.name != "st");
  } else if (s.name == "atom" || s.name == "red") {
    update(s, s.name == "atom");
  } else if (s.name == "membar" || s.name == "fence") {
    takeHints(s);
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
