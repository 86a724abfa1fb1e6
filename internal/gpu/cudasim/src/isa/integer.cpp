// Integer arithmetic. Signed overflow wraps, because the library is built with -fwrapv.
#include <algorithm>

#include "isa/lanewise.h"

namespace sim {
namespace {

template <class T>
using Wide = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 2, int32_t, std::conditional_t<sizeof(T) == 4, int64_t, __int128>>,
    std::conditional_t<sizeof(T) == 2, uint32_t, std::conditional_t<sizeof(T) == 4, uint64_t, unsigned __int128>>>;

// The manual leaves division by zero unspecified. Here it gives all ones.
template <class T>
T quotient(T a, T b) {
  if (b == 0) return T(-1);
  if constexpr (sizeof(T) < 8) return T(int64_t(double(a) / double(b)));  // exact, and faster
  return std::is_signed_v<T> && b == T(-1) ? T(-a) : T(a / b);
}

template <class T>
Handler binary(std::string_view name) {
  if (name == "min") return lanewise([](T a, T b) -> T { return a < b ? a : b; });
  if (name == "max") return lanewise([](T a, T b) -> T { return a < b ? b : a; });
  if (name == "div") return lanewise([](T a, T b) -> T { return quotient(a, b); });
  return lanewise([](T a, T b) -> T { return b == 0 ? T(-1) : T(a - quotient(a, b) * b); });
}

Handler sum(Type type, bool subtract) {
  return withWord(type, [&]<class T>(T) {
    return subtract ? lanewise([](T a, T b) { return a - b; }) : lanewise([](T a, T b) { return a + b; });
  });
}

// add writes a + b or a - b to operand 0, with whatever carries and saturation the statement asks for.
void add(Statement& s, Type type, Slot a, Slot b, bool subtract) {
  bool carryIn = s.name.ends_with('c'), carryOut = s.take("cc");
  Slot d = s.out(0, type), carry = specialSlot(kCarry);
  if (type == Type{Type::Signed, 4} && s.take("sat")) {
    s.emit(lanewise([](int32_t a, int32_t b, int32_t sign) -> int32_t {
             return std::clamp<int64_t>(a + int64_t(sign) * b, INT32_MIN, INT32_MAX);
           }),
           {d, a, b, s.constant(subtract ? -1 : 1, kB32)});
  } else if (!carryIn && !carryOut) {
    s.emit(sum(type, subtract), {d, a, b});
  } else {
    withWord(type, [&]<class T>(T) {
      Slot c = carryIn ? carry : s.constant(0, kB32);
      Slot next =
          s.compute(subtract ? lanewise([](T a, T b, uint32_t c) { return a < b || a - b < (c & 1); })
                             : lanewise([](T a, T b, uint32_t c) { return a + b < a || a + b + (c & 1) < a + b; }),
                    {a, b, c});
      s.emit(subtract ? lanewise([](T a, T b, uint32_t c) -> T { return a - b - (c & 1); })
                      : lanewise([](T a, T b, uint32_t c) -> T { return a + b + (c & 1); }),
             {d, a, b, c});
      if (carryOut) s.copy(carry, next, kB32);
    });
  }
}

template <class T>
Handler product(Statement& s, std::string_view part) {
  if (part == "lo") return lanewise([](T a, T b) -> T { return a * b; });
  if (part == "hi") return lanewise([](T a, T b) -> T { return Wide<T>(a) * b >> kBits<T>; });
  if constexpr (sizeof(T) < 8) {
    if (part == "wide") return lanewise([](T a, T b) -> Wide<T> { return Wide<T>(a) * b; });
  }
  s.unsupported();
}

void multiply(Statement& s, Type type) {
  std::string_view part = s.takeAny({"lo", "hi", "wide"});
  Type result{type.kind, part == "wide" ? 2 * type.bytes : type.bytes};
  Handler handler = withInteger(s, type, [&]<class T>(T) { return product<T>(s, part); });
  if (s.name == "mul") return s.apply(handler, result, {type, type});
  Slot ab = s.compute(handler, {s.in(1, type), s.in(2, type)});
  add(s, result, ab, s.in(3, result), false);
}

void multiply24(Statement& s, Type type) {
  std::string_view part = s.takeAny({"lo", "hi"});
  if (part.empty() || type.bytes != 4) s.unsupported();
  auto handler = []<class T>(T) {
    return lanewise([](T a, T b, uint32_t shift) -> T { return Wide<T>(a << 8 >> 8) * (b << 8 >> 8) >> shift; });
  };
  Slot ab = s.compute(type.kind == Type::Signed ? handler(int32_t{}) : handler(uint32_t{}),
                      {s.in(1, type), s.in(2, type), s.constant(part == "hi" ? 16 : 0, kB32)});
  add(s, type, ab, s.name == "mad24" ? s.in(3, type) : s.constant(0, type), false);
}

}  // namespace

bool translateInteger(Statement& s) {
  std::string_view name = s.name;
  Type type = s.takeType();
  if (type == kPred || type.bytes == 1) return false;
  if (name == "add" || name == "addc" || name == "sub" || name == "subc") {
    add(s, type, s.in(1, type), s.in(2, type), name.starts_with("sub"));
  } else if (name == "mul" || name == "mad" || name == "madc") {
    multiply(s, type);
  } else if (name == "mul24" || name == "mad24") {
    multiply24(s, type);
  } else if (name == "min" || name == "max" || name == "div" || name == "rem") {
    s.apply(withInteger(s, type, [&]<class T>(T) { return binary<T>(name); }), type, {type, type});
  } else if (name == "neg") {
    add(s, type, s.constant(0, type), s.in(1, type), true);
  } else if (name == "abs") {
    s.apply(withInteger(s, type, []<class T>(T) { return lanewise([](T a) -> T { return a > 0 ? a : -a; }); }), type,
            {type});
  } else if (name == "sad") {
    auto sad = []<class T>(T) { return lanewise([](T a, T b, T c) -> T { return c + (a < b ? b - a : a - b); }); };
    s.apply(withInteger(s, type, sad), type, {type, type, type});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
