// Moves, and conversions between types and between address spaces.
#include <algorithm>

#include "isa/floating.h"

namespace sim {
namespace {

template <class To, class From>
Handler cast() {
  return lanewise([](From x) -> To {
    if constexpr (std::is_floating_point_v<From>) return canonical(To(x));
    // Some of the compiler's ways to convert an unsigned zero give -0 when rounding down.
    return x == 0 ? To(0) : To(x);
  });
}

// saturatingCast converts a whole number. NaN becomes 0, unless either type has 64 bits.
template <class To, class From>
To saturatingCast(From x) {
  using Limits = std::numeric_limits<To>;
  if (x != x) return sizeof(From) == 8 || sizeof(To) == 8 ? To(To(1) << (kBits<To> - 1)) : 0;
  return x <= From(Limits::min()) ? Limits::min() : x >= From(Limits::max()) ? Limits::max() : To(x);
}

template <class T>
Handler rounder(std::string_view mode) {
  if (mode == "rni") return lanewise([](T x) { return canonical(std::nearbyint(x)); });
  if (mode == "rzi") return lanewise([](T x) { return canonical(std::trunc(x)); });
  if (mode == "rmi") return lanewise([](T x) { return canonical(std::floor(x)); });
  return lanewise([](T x) { return canonical(std::ceil(x)); });
}

void convertInteger(Statement& s, Type to, Type from) {
  withIntegerOrByte(s, from, [&]<class From>(From) {
    Slot x = s.in(1, from);
    withIntegerOrByte(s, to, [&]<class To>(To) {
      if (s.take("sat")) {
        using F = std::numeric_limits<From>;
        using T = std::numeric_limits<To>;
        Slot low = s.constant(std::max<int64_t>(F::min(), T::min()), from);
        Slot high = s.constant(std::min<uint64_t>(F::max(), T::max()), from);
        x = s.compute(lanewise([](From x, From low, From high) { return x < low    ? low
                                                                        : x > high ? high
                                                                                   : x; }),
                      {x, low, high});
      }
      s.emit(lanewise([](From x) { return To(x); }), {s.out(0, to), x});
    });
  });
}

void convert(Statement& s) {
  if (s.take("tf32")) {
    if (!s.take("rna") || !s.take("f32")) s.unsupported();
    Handler nearestAway =
        lanewise([](uint32_t x) { return ((x & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : x + 0x1000) & ~0x1fffu; });
    return s.apply(nearestAway, kB32, {kF32});
  }
  Type to = s.takeType(), from = s.takeType();
  if (to.kind != Type::Float && from.kind != Type::Float) return convertInteger(s, to, from);

  FloatModifiers f(s);
  Slot x = f.in(1, from);
  std::string_view whole = from.kind == Type::Float ? s.takeAny({"rni", "rzi", "rmi", "rpi"}) : "";
  if (!whole.empty()) x = s.compute(withFloat(s, from, [&]<class T>(T) { return rounder<T>(whole); }), {x});
  if (to.kind == Type::Float) {
    Handler handler = withFloat(s, to, [&]<class To>(To) {
      auto source = []<class From>(From) { return cast<To, From>(); };
      return from.kind == Type::Float ? withFloat(s, from, source) : withIntegerOrByte(s, from, source);
    });
    return f.emit(handler, to, {x}, s.takeAny({"rn", "rz", "rm", "rp"}));
  }
  if (whole.empty()) s.unsupported();
  Handler handler = withFloat(s, from, [&]<class From>(From) {
    return withIntegerOrByte(s, to,
                             []<class To>(To) { return lanewise([](From x) { return saturatingCast<To>(x); }); });
  });
  f.emit(handler, to, {x});
}

// move also packs a list of registers into one, or unpacks one into a list. The lowest bits come first.
void move(Statement& s) {
  Type t = s.takeType();
  const Operand &d = s.operand(0), &a = s.operand(1);
  size_t n = std::max(d.items.size(), a.items.size());
  if (n == 0) return s.copy(s.out(d, t), s.in(a, t), t);
  if (n != 2 && n != 4) s.unsupported();
  Type part{Type::Bits, unsigned(t.bytes / n)};
  Slot mask = s.constant((1ull << 8 * part.bytes) - 1, kB32);
  withWord(t, [&]<class T>(T) {
    Slot whole = a.items.empty() ? s.in(a, t) : s.constant(0, t);
    for (size_t i = 0; i < n; i++) {
      Slot shift = s.constant(8 * part.bytes * i, kB32);
      if (a.items.empty()) {
        s.emit(lanewise([](T x, uint32_t shift, uint32_t mask) -> uint32_t { return x >> shift & mask; }),
               {s.out(d.items[i], part), whole, shift, mask});
      } else {
        whole =
            s.compute(lanewise([](T x, uint32_t y, uint32_t shift, uint32_t mask) { return x | T(y & mask) << shift; }),
                      {whole, s.in(a.items[i], part), shift, mask});
      }
    }
    if (!a.items.empty()) s.copy(s.out(d, t), whole, t);
  });
}

void convertAddress(Statement& s) {
  std::string_view space = s.takeAny({"global", "const", "shared", "local"});
  if (space.empty() || !s.take("u64")) s.unsupported();
  uint64_t window = space == "shared" ? kSharedWindow : space == "local" ? kLocalWindow : 0;
  s.emit(lanewise([](uint64_t a, uint64_t b) { return a + b; }),
         {s.out(0, kB64), s.in(1, kB64), s.constant(s.take("to") ? -window : window, kB64)});
}

}  // namespace

bool translateConversion(Statement& s) {
  if (s.name == "mov") {
    move(s);
  } else if (s.name == "cvt") {
    convert(s);
  } else if (s.name == "cvta") {
    convertAddress(s);
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
