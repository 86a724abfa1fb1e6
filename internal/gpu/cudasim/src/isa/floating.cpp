// Floating-point arithmetic. An .approx instruction gives the host's result, which lies within its error bound.
#include "isa/floating.h"

#include <algorithm>
#include <cfenv>

namespace sim {
namespace {

void runRounded(Warp& warp, const Instruction& in, Mask active) {
  std::fesetround(in.immediate);
  in.inner(warp, in, active);
  std::fesetround(FE_TONEAREST);
}

Handler flusher() {
  return lanewise([](float x) { return flushSubnormal(x); });
}

// extremum prefers a number to a NaN, and puts -0 below +0.
template <bool Max, class T>
T extremum(T a, T b) {
  if (a != a || b != b) return canonical(a != a ? b : a);
  if (a == b) return std::signbit(a) == Max ? b : a;
  return (a < b) == Max ? b : a;
}

template <bool Max, class T>
Handler extremumHandler(bool keepNaN) {
  if (keepNaN) return lanewise([](T a, T b) { return a != a || b != b ? canonical(a + b) : extremum<Max>(a, b); });
  return lanewise([](T a, T b) { return extremum<Max>(a, b); });
}

// highWord keeps what rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 see of a source, and give of a result.
double highWord(double x) {
  if (x != x) return std::bit_cast<double>(0x7fffffff00000000);
  return flushSubnormal(std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 32 << 32));
}

Handler approximation(std::string_view name) {
  if (name == "ex2") return lanewise([](float x) { return canonical(std::exp2(x)); });
  if (name == "lg2") return lanewise([](float x) { return canonical(std::log2(x)); });
  if (name == "sin") return lanewise([](float x) { return canonical(std::sin(x)); });
  if (name == "cos") return lanewise([](float x) { return canonical(std::cos(x)); });
  if (name == "tanh") return lanewise([](float x) { return canonical(std::tanh(x)); });
  return nullptr;
}

template <class T>
Handler unary(Statement& s) {
  if (s.name == "abs") return lanewise([](T x) { return std::abs(x); });
  if (s.name == "neg") return lanewise([](T x) { return -x; });
  bool approximate = s.take("approx");
  if (s.name == "sqrt") return lanewise([](T x) { return canonical(std::sqrt(x)); });
  if (s.name == "rcp") return lanewise([](T x) { return canonical(1 / x); });
  if (!approximate) return nullptr;
  if (s.name == "rsqrt") return lanewise([](T x) { return canonical(T(1 / std::sqrt(double(x)))); });
  return sizeof(T) == 4 ? approximation(s.name) : nullptr;
}

template <class T>
Handler binary(Statement& s) {
  if (s.name == "add") return lanewise([](T a, T b) { return canonical(a + b); });
  if (s.name == "sub") return lanewise([](T a, T b) { return canonical(a - b); });
  if (s.name == "mul") return lanewise([](T a, T b) { return canonical(a * b); });
  if (s.name == "min") return extremumHandler<false, T>(s.take("NaN"));
  if (s.name == "max") return extremumHandler<true, T>(s.take("NaN"));
  if (s.name == "copysign") return lanewise([](T a, T b) { return std::copysign(b, a); });
  if (s.name != "div") return nullptr;
  if (sizeof(T) == 4 && s.take("approx")) {
    return lanewise([](float a, float b) { return canonical(a * flushSubnormal(1 / b)); });
  }
  s.take("full");
  return lanewise([](T a, T b) { return canonical(a / b); });
}

}  // namespace

Slot FloatModifiers::in(size_t operand, Type type) {
  Slot slot = s_.in(operand, type);
  return flush_ && type == kF32 ? s_.compute(flusher(), {slot}) : slot;
}

void FloatModifiers::emit(Handler handler, Type result, std::initializer_list<Slot> sources,
                          std::string_view rounding) {
  Slot d = s_.out(0, result);
  Instruction& in = s_.emit(handler, {d});
  std::copy(sources.begin(), sources.end(), in.slots.begin() + 1);
  if (!rounding.empty() && rounding != "rn") {
    in.inner = handler;
    in.run = runRounded;
    in.immediate = rounding == "rz" ? FE_TOWARDZERO : rounding == "rm" ? FE_DOWNWARD : FE_UPWARD;
  }
  if (flush_ && result == kF32) s_.emit(flusher(), {d, d});
  if (saturate_ && result.kind == Type::Float) {
    auto saturate = []<class T>(T) { return lanewise([](T x) -> T { return x > 1 ? 1 : x > 0 ? x : 0; }); };
    s_.emit(withFloat(s_, result, saturate), {d, d});
  }
}

bool translateFloating(Statement& s) {
  Type t = s.takeType();
  if (t == kF64 && (s.name == "rcp" || s.name == "rsqrt") && s.take("ftz")) {
    s.apply(s.name == "rcp" ? lanewise([](double x) { return highWord(1 / highWord(x)); })
                            : lanewise([](double x) { return highWord(1 / std::sqrt(highWord(x))); }),
            t, {t});
    return s.take("approx");
  }
  FloatModifiers f(s);
  std::string_view rounding = s.takeAny({"rn", "rz", "rm", "rp"});
  return withFloat(s, t, [&]<class T>(T) {
    if (s.name == "fma" || s.name == "mad") {
      Handler fma = lanewise([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
      f.emit(fma, t, {f.in(1, t), f.in(2, t), f.in(3, t)}, rounding);
    } else if (Handler handler = binary<T>(s)) {
      f.emit(handler, t, {f.in(1, t), f.in(2, t)}, rounding);
    } else if (Handler handler = unary<T>(s)) {
      f.emit(handler, t, {f.in(1, t)}, rounding);
    } else {
      return false;
    }
    return true;
  });
}

}  // namespace sim
