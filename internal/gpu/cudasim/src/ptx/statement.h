// Statement is one PTX instruction on its way to becoming one or more Instructions.
#pragma once

#include <initializer_list>

#include "machine/kernel.h"
#include "ptx/syntax.h"

namespace sim {

struct Operand {
  enum Kind { Register, Immediate, Variable, List, Sink } kind = Sink;
  Slot slot = 0;                 // Register
  Type type;                     // Register
  bool negated = false;          // Register: !p
  Literal value;                 // Immediate, or the address of a Variable
  Space space = Space::Generic;  // Variable
  uint64_t bytes = 0;            // Variable
  int64_t offset = 0;            // [base+offset]
  std::vector<Operand> items;    // List: {a, b} or a|b

  static Operand ofRegister(Slot slot, Type type);
  static Operand ofImmediate(Literal value);
  static Operand ofVariable(Space space, Range range);
};

// Slots hands out the slots of a kernel's register file.
class Slots {
 public:
  explicit Slots(Kernel& kernel) : kernel_(kernel) {}

  Slot allocate(Type type);
  Slot constant(uint64_t bits, Type type);
  Slot constant(const std::array<uint64_t, kLanes>& lanes, Type type);
  Slot temporary(size_t i);  // wide enough for any type

 private:
  Kernel& kernel_;
  std::map<std::pair<uint64_t, bool>, Slot> constants_;
  std::vector<Slot> temporaries_;
};

class Statement {
 public:
  Statement(Kernel& kernel, Slots& slots, int line, std::string_view opcode, std::vector<Operand> operands);

  // translate appends the instructions. It fails unless every modifier and operand was understood.
  void translate();

  // These take a modifier from the opcode, so that what is left at the end is known to be unsupported.
  bool take(std::string_view modifier);
  std::string_view takeAny(std::initializer_list<std::string_view> modifiers);  // empty if there is none
  Type takeType();
  bool isFloating() const;  // whether the next type is

  const Operand& operand(size_t i);
  size_t operandCount() const { return operands_.size(); }

  // These give the slot from which to read, or to which to write, an operand as a value of some type.
  Slot in(const Operand& operand, Type type);
  Slot out(const Operand& operand, Type type);
  Slot in(size_t i, Type type) { return in(operand(i), type); }
  Slot out(size_t i, Type type) { return out(operand(i), type); }
  Slot address(const Operand& operand);  // the 64-bit base of [base+offset]

  Slot constant(uint64_t bits, Type type) { return slots_.constant(bits, type); }
  Slot temporary() { return slots_.temporary(temporaries_++); }

  Instruction& emit(Handler handler, std::initializer_list<Slot> slots);
  Slot compute(Handler handler, std::initializer_list<Slot> sources);             // into a temporary
  void apply(Handler handler, Type result, std::initializer_list<Type> sources);  // to the operands, in order
  void copy(Slot to, Slot from, Type type);

  [[noreturn]] void unsupported() const;
  [[noreturn]] void fail(const std::string& cause) const;

  Kernel& kernel;
  std::string_view name;  // the opcode without its modifiers

 private:
  struct Widening {
    Slot to, from;
    bool isSigned;
  };

  Slots& slots_;
  int line_;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  std::vector<Operand> operands_;
  size_t operandsUsed_ = 0, temporaries_ = 0;
  std::vector<Widening> widenings_;  // of results whose registers are wider than their type
};

// Each family of instructions translates the statement and returns true, if the statement is one of its own.
bool translateAccess(Statement& s);
bool translateBits(Statement& s);
bool translateCollective(Statement& s);
bool translateComparison(Statement& s);
bool translateConversion(Statement& s);
bool translateFloating(Statement& s);
bool translateInteger(Statement& s);
bool translateStaging(Statement& s);

}  // namespace sim
