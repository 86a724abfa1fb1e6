// The modifiers that floating-point instructions have in common.
#pragma once

#include <cmath>
#include <limits>

#include "isa/lanewise.h"

namespace sim {

// canonical gives the one NaN that single-precision instructions produce. Double precision keeps payloads.
inline float canonical(float x) { return x == x ? x : std::bit_cast<float>(0x7fffffff); }
inline double canonical(double x) { return x; }

template <class T>
T flushSubnormal(T x) {
  return std::abs(x) < std::numeric_limits<T>::min() ? std::copysign(T(0), x) : x;
}

// FloatModifiers takes .ftz and .sat from a statement, and applies them on the way in and out.
class FloatModifiers {
 public:
  explicit FloatModifiers(Statement& s) : s_(s), flush_(s.take("ftz")), saturate_(s.take("sat")) {}

  Slot in(size_t operand, Type type);

  // emit sets operand 0 to a handler's result, computed in the mode rn, rz, rm or rp. The default is rn.
  void emit(Handler handler, Type result, std::initializer_list<Slot> sources, std::string_view rounding = {});

 private:
  Statement& s_;
  bool flush_, saturate_;
};

}  // namespace sim
