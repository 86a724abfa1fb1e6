// Comparison and selection.
#include "isa/floating.h"

namespace sim {
namespace {

// A comparison is the set of outcomes for which it is true.
enum Outcome : uint32_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

uint32_t takeComparison(Statement& s) {
  // The index of each name is its set of outcomes.
  static constexpr std::string_view names[] = {"",    "lt",  "eq",  "le",  "gt",  "ne",  "ge", "num",
                                               "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  for (uint32_t outcomes = 1; outcomes < std::size(names); outcomes++) {
    if (s.take(names[outcomes])) return outcomes;
  }
  if (s.take("lo")) return kLess;
  if (s.take("ls")) return kLess | kEqual;
  if (s.take("hi")) return kGreater;
  if (s.take("hs")) return kGreater | kEqual;
  s.unsupported();
}

Handler comparer(Statement& s, Type type) {
  auto compare = []<class T>(T) {
    return lanewise([](T a, T b, uint32_t outcomes) -> uint32_t {
      uint32_t outcome = (a < b) * kLess | (a == b) * kEqual | (a > b) * kGreater;
      return (outcomes & (outcome ? outcome : kUnordered)) != 0;
    });
  };
  return type.kind == Type::Float ? withFloat(s, type, compare) : withInteger(s, type, compare);
}

Handler selector(Type type) {
  return withWord(type, []<class T>(T) { return lanewise([](T a, T b, uint32_t p) { return p ? a : b; }); });
}

// compare sets p to the comparison of operands 1 and 2, and q, if given, to its opposite. Both are combined with
// operand 3, if there is one.
void compare(Statement& s, Slot p, std::optional<Slot> q) {
  Type type = s.takeType();
  FloatModifiers f(s);
  Slot a = f.in(1, type), b = f.in(2, type), outcomes = s.constant(takeComparison(s), kB32);
  std::string_view op = s.takeAny({"and", "or", "xor"});
  if (op.empty() && !q) {
    s.emit(comparer(s, type), {p, a, b, outcomes});
    return;
  }
  // A truth table, indexed by 2 * comparison + operand 3.
  Slot table = s.constant(op == "or" ? 0b1110 : op == "xor" ? 0b0110 : 0b1000, kB32);
  Handler combine = lanewise([](uint32_t t, uint32_t invert, uint32_t c, uint32_t table) {
    return table >> ((2 * (t ^ invert) + c) & 3) & 1;
  });
  Slot t = s.compute(comparer(s, type), {a, b, outcomes}), c = s.temporary();
  s.copy(c, op.empty() ? s.constant(1, kPred) : s.in(3, kPred), kPred);
  s.emit(combine, {p, t, s.constant(0, kB32), c, table});
  if (q) s.emit(combine, {*q, t, s.constant(1, kB32), c, table});
}

template <class T>
Handler classifier(Statement& s) {
  if (s.take("finite")) return lanewise([](T x) { return std::isfinite(x); });
  if (s.take("infinite")) return lanewise([](T x) { return std::isinf(x); });
  if (s.take("number")) return lanewise([](T x) { return x == x; });
  if (s.take("notanumber")) return lanewise([](T x) { return x != x; });
  if (s.take("normal")) return lanewise([](T x) { return std::isnormal(x) || x == 0; });  // as the manual has it
  if (s.take("subnormal")) return lanewise([](T x) { return std::fpclassify(x) == FP_SUBNORMAL; });
  s.unsupported();
}

}  // namespace

bool translateComparison(Statement& s) {
  if (s.name == "setp") {
    const Operand& d = s.operand(0);
    if (d.items.size() == 2) {
      compare(s, s.out(d.items[0], kPred), s.out(d.items[1], kPred));
    } else {
      compare(s, s.out(d, kPred), {});
    }
  } else if (s.name == "set") {
    Type t = s.takeType();
    Slot p = s.temporary(), truth = s.constant(t == kF32 ? std::bit_cast<uint32_t>(1.0f) : -1, t);
    compare(s, p, {});
    s.emit(selector(t), {s.out(0, t), truth, s.constant(0, t), p});
  } else if (s.name == "selp") {
    Type t = s.takeType();
    s.apply(selector(t), t, {t, t, kPred});
  } else if (s.name == "slct") {
    Type t = s.takeType(), tested = s.takeType();
    Slot c = FloatModifiers(s).in(3, tested);
    Slot p = s.compute(comparer(s, tested), {c, s.constant(0, tested), s.constant(kGreater | kEqual, kB32)});
    s.emit(selector(t), {s.out(0, t), s.in(1, t), s.in(2, t), p});
  } else if (s.name == "testp") {
    Type t = s.takeType();
    s.apply(withFloat(s, t, [&]<class T>(T) { return classifier<T>(s); }), kPred, {t});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
