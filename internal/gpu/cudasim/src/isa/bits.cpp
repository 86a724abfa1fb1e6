// Logic, shifts and bit fields.
#include <algorithm>

#include "isa/lanewise.h"

namespace sim {
namespace {

template <class T>
T lowBits(unsigned n) {
  return n >= kBits<T> ? T(-1) : (T(1) << n) - 1;
}

template <class T>
T shiftRight(T a, uint32_t n) {
  if (std::is_signed_v<T>) return a >> std::min(n, kBits<T> - 1);
  return n < kBits<T> ? a >> n : 0;
}

template <class T>
T reverse(T a) {
  T reversed = 0;
  for (unsigned i = 0; i < kBits<T>; i++) reversed |= (a >> i & 1) << (kBits<T> - 1 - i);
  return reversed;
}

template <class T>
T extractField(T a, uint32_t start, uint32_t length) {
  using U = std::make_unsigned_t<T>;
  start &= 0xff;
  length &= 0xff;
  if (length == 0) return 0;
  U field = shiftRight(a, start), mask = lowBits<U>(length);
  bool negative = std::is_signed_v<T> && (field >> (std::min(length, kBits<T>) - 1) & 1);
  return negative ? field | ~mask : field & mask;
}

template <class T>
T insertField(T field, T into, uint32_t start, uint32_t length) {
  start &= 0xff;
  if (start >= kBits<T>) return into;
  T mask = lowBits<T>(length & 0xff) << start;
  return (into & ~mask) | (field << start & mask);
}

// highestBit finds the highest bit that is not a sign bit, or gives all ones.
template <class T>
uint32_t highestBit(T a, uint32_t asShift) {
  uint32_t width = std::bit_width(std::make_unsigned_t<T>(a >= 0 ? a : ~a));
  return asShift && width ? kBits<T> - width : width - 1;
}

uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
  uint64_t bytes = uint64_t(b) << 32 | a;
  uint32_t result = 0;
  for (int i = 0; i < 4; i++, selectors >>= 4) {
    uint32_t byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

uint32_t lookUp(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (int i = 0; i < 8; i++) result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c) & -(table >> i & 1);
  return result;
}

// nthBit is fns: the position of the nth set bit from base, counting down if n is negative.
uint32_t nthBit(uint32_t mask, uint32_t base, int32_t n) {
  if (n == 0) return base < 32 && (mask >> base & 1) ? base : -1;
  int step = n > 0 ? 1 : -1;
  for (uint32_t at = base; at < 32; at += step) {
    if ((mask >> at & 1) && (n -= step) == 0) return at;
  }
  return -1;
}

template <class T>
Handler logic(std::string_view name) {
  if (name == "and") return lanewise([](T a, T b) { return a & b; });
  if (name == "or") return lanewise([](T a, T b) { return a | b; });
  return lanewise([](T a, T b) { return a ^ b; });
}

void funnelShift(Statement& s) {
  std::string_view direction = s.takeAny({"l", "r"}), mode = s.takeAny({"wrap", "clamp"});
  if (direction.empty() || mode.empty() || !s.take("b32")) s.unsupported();
  Slot n = s.compute(mode == "wrap" ? lanewise([](uint32_t n) { return n & 31; })
                                    : lanewise([](uint32_t n) { return n < 32 ? n : 32; }),
                     {s.in(3, kB32)});
  Handler left = lanewise(
      [](uint32_t a, uint32_t b, uint32_t n) -> uint32_t { return (uint64_t(b) << 32 | a) << (n & 63) >> 32; });
  Handler right =
      lanewise([](uint32_t a, uint32_t b, uint32_t n) -> uint32_t { return (uint64_t(b) << 32 | a) >> (n & 63); });
  s.emit(direction == "l" ? left : right, {s.out(0, kB32), s.in(1, kB32), s.in(2, kB32), n});
}

// translateWordBits handles the instructions that count, find and move the bits of a 32- or 64-bit word.
void translateWordBits(Statement& s) {
  Type t = s.takeType();
  if (t.bytes < 4 || t == kPred) s.unsupported();
  if (s.name == "bfe") {
    auto bfe = []<class T>(T) { return lanewise([](T a, uint32_t at, uint32_t n) { return extractField(a, at, n); }); };
    return s.apply(withInteger(s, t, bfe), t, {t, kB32, kB32});
  }
  if (s.name == "bfind") {
    auto bfind = []<class T>(T) { return lanewise([](T a, uint32_t asShift) { return highestBit(a, asShift); }); };
    s.emit(withInteger(s, t, bfind), {s.out(0, kB32), s.in(1, t), s.constant(s.take("shiftamt"), kB32)});
    return;
  }
  withWord(t, [&]<class T>(T) {
    if (s.name == "popc") return s.apply(lanewise([](T a) { return std::popcount(a); }), kB32, {t});
    if (s.name == "clz") return s.apply(lanewise([](T a) { return std::countl_zero(a); }), kB32, {t});
    if (s.name == "brev") return s.apply(lanewise([](T a) { return reverse(a); }), t, {t});
    s.apply(lanewise([](T a, T b, uint32_t at, uint32_t n) { return insertField(a, b, at, n); }), t,
            {t, t, kB32, kB32});
  });
}

}  // namespace

bool translateBits(Statement& s) {
  std::string_view name = s.name;
  if (name == "and" || name == "or" || name == "xor") {
    Type t = s.takeType();
    s.apply(withWord(t, [&]<class T>(T) { return logic<T>(name); }), t, {t, t});
  } else if (name == "not") {
    Type t = s.takeType();
    s.emit(withWord(t, []<class T>(T) { return logic<T>("xor"); }),
           {s.out(0, t), s.in(1, t), s.constant(t == kPred ? 1 : -1, t)});
  } else if (name == "cnot") {
    Type t = s.takeType();
    s.apply(withInteger(s, t, []<class T>(T) { return lanewise([](T a) -> T { return a == 0; }); }), t, {t});
  } else if (name == "shl") {
    Type t = s.takeType();
    auto shl = []<class T>(T) { return lanewise([](T a, uint32_t n) -> T { return n < kBits<T> ? a << n : 0; }); };
    s.apply(withWord(t, shl), t, {t, kB32});
  } else if (name == "shr") {
    Type t = s.takeType();
    auto shr = []<class T>(T) { return lanewise([](T a, uint32_t n) { return shiftRight(a, n); }); };
    s.apply(withInteger(s, t, shr), t, {t, kB32});
  } else if (name == "shf") {
    funnelShift(s);
  } else if (name == "popc" || name == "clz" || name == "brev" || name == "bfe" || name == "bfi" || name == "bfind") {
    translateWordBits(s);
  } else if (name == "prmt" && s.take("b32")) {
    s.apply(lanewise([](uint32_t a, uint32_t b, uint32_t c) { return permute(a, b, c); }), kB32, {kB32, kB32, kB32});
  } else if (name == "fns" && s.take("b32")) {
    s.apply(lanewise([](uint32_t a, uint32_t b, int32_t n) { return nthBit(a, b, n); }), kB32, {kB32, kB32, kB32});
  } else if (name == "lop3" && s.take("b32")) {
    s.apply(lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) { return lookUp(a, b, c, table); }), kB32,
            {kB32, kB32, kB32, kB32});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
