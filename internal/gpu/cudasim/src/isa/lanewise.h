// Turns a function of one thread's values into the handler of an instruction.
#pragma once

#include <utility>

#include "machine/warp.h"
#include "ptx/statement.h"

namespace sim {

inline constexpr auto kLaneBits = [] {
  std::array<Mask, kLanes> bits;
  for (int i = 0; i < kLanes; i++) bits[i] = 1u << i;
  return bits;
}();

// writeLanes copies the active lanes of a result to a register.
template <class Word>
[[gnu::always_inline]] inline void writeLanes(Word* __restrict to, const Word* __restrict from, Mask active) {
  if (active == kAllLanes) [[likely]] {
    for (int i = 0; i < kLanes; i++) to[i] = from[i];
    return;
  }
  for (int i = 0; i < kLanes; i++) {
    Word fresh = from[i], old = to[i];
    to[i] = active & kLaneBits[i] ? fresh : old;
  }
}

template <class F, class Result, class... Sources, size_t... I>
[[gnu::always_inline]] inline void evaluate(Result (F::*)(Sources...) const, std::index_sequence<I...>, Warp& warp,
                                            const Instruction& in, Mask active) {
  Stored<Result> results[kLanes];
  for (int i = 0; i < kLanes; i++) results[i] = F{}(Sources(warp.lanes<Sources>(in.slots[I + 1])[i])...);
  writeLanes(warp.lanes<Result>(in.slots[0]), results, active);
}

template <class F, class Result, class... Sources>
constexpr auto sourceIndices(Result (F::*)(Sources...) const) {
  return std::index_sequence_for<Sources...>{};
}

// lanewise returns a handler that sets slot 0 to f of the slots that follow. The types are those of f's
// signature. So that the loop can be vectorised, f is also called for inactive lanes, and must accept any value.
template <class F>
Handler lanewise(F) {
  return [](Warp& warp, const Instruction& in, Mask active) {
    evaluate(&F::operator(), sourceIndices(&F::operator()), warp, in, active);
  };
}

// These call f with a zero of the C++ type that stands for a PTX type, and return what it returns.

template <class F>
auto withFloat(Statement& s, Type type, F f) {
  if (type.kind != Type::Float) s.unsupported();
  return type.bytes == 4 ? f(float{}) : f(double{});
}

template <class F>
auto withWord(Type type, F f) {
  return type.bytes == 8 ? f(uint64_t{}) : f(uint32_t{});
}

template <class F>
auto withInteger(Statement& s, Type type, F f) {
  if (type.kind == Type::Float || type == kPred || type.bytes == 1) s.unsupported();
  if (type.kind == Type::Signed) return type.bytes == 2 ? f(int16_t{}) : type.bytes == 4 ? f(int32_t{}) : f(int64_t{});
  return type.bytes == 2 ? f(uint16_t{}) : type.bytes == 4 ? f(uint32_t{}) : f(uint64_t{});
}

// withIntegerOrByte also takes the 8-bit types, which only loads, stores and conversions have.
template <class F>
auto withIntegerOrByte(Statement& s, Type type, F f) {
  if (type.bytes == 1) return type.kind == Type::Signed ? f(int8_t{}) : f(uint8_t{});
  return withInteger(s, type, f);
}

template <class T>
inline constexpr unsigned kBits = 8 * sizeof(T);

}  // namespace sim
