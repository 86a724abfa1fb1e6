#include "ptx/statement.h"

#include <algorithm>

#include "isa/lanewise.h"

namespace sim {

Operand Operand::ofRegister(Slot slot, Type type) {
  Operand o;
  o.kind = Register;
  o.slot = slot;
  o.type = type;
  return o;
}

Operand Operand::ofImmediate(Literal value) {
  Operand o;
  o.kind = Immediate;
  o.value = value;
  return o;
}

Operand Operand::ofVariable(Space space, Range range) {
  Operand o;
  o.kind = Variable;
  o.space = space;
  o.value.bits = range.start;
  o.bytes = range.bytes;
  return o;
}

Slot Slots::allocate(Type type) {
  Slot slot = kernel_.registerBytes;
  kernel_.registerBytes += kLanes * std::max(type.bytes, 4u);
  return slot;
}

Slot Slots::constant(uint64_t bits, Type type) {
  auto [entry, added] = constants_.try_emplace({bits, type.bytes == 8});
  if (added) {
    std::array<uint64_t, kLanes> lanes;
    lanes.fill(bits);
    entry->second = constant(lanes, type);
  }
  return entry->second;
}

Slot Slots::constant(const std::array<uint64_t, kLanes>& lanes, Type type) {
  return kernel_.constants.emplace_back(Constant{allocate(type), type.bytes == 8, lanes}).slot;
}

Slot Slots::temporary(size_t i) {
  while (temporaries_.size() <= i) temporaries_.push_back(allocate(kB64));
  return temporaries_[i];
}

Statement::Statement(Kernel& kernel, Slots& slots, int line, std::string_view opcode, std::vector<Operand> operands)
    : kernel(kernel), slots_(slots), line_(line), opcode_(opcode), operands_(std::move(operands)) {
  size_t dot = opcode.find('.');
  name = opcode.substr(0, dot);
  while (dot != opcode.npos) {
    opcode.remove_prefix(dot + 1);
    dot = opcode.find('.');
    modifiers_.push_back(opcode.substr(0, dot));
  }
}

void Statement::translate() {
  bool known = translateAccess(*this) || translateConversion(*this) || translateComparison(*this) ||
               translateCollective(*this) || translateBits(*this) || translateStaging(*this) ||
               (isFloating() ? translateFloating(*this) : translateInteger(*this));
  if (!known || !modifiers_.empty() || operandsUsed_ != operands_.size()) unsupported();
  for (Widening w : widenings_) {
    emit(w.isSigned ? lanewise([](int32_t x) -> int64_t { return x; })
                    : lanewise([](uint32_t x) -> uint64_t { return x; }),
         {w.to, w.from});
  }
}

bool Statement::take(std::string_view modifier) {
  auto at = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (at == modifiers_.end()) return false;
  modifiers_.erase(at);
  return true;
}

std::string_view Statement::takeAny(std::initializer_list<std::string_view> modifiers) {
  for (std::string_view modifier : modifiers) {
    if (take(modifier)) return modifier;
  }
  return {};
}

Type Statement::takeType() {
  for (std::string_view modifier : modifiers_) {
    if (auto type = Type::named(modifier)) {
      take(modifier);
      return *type;
    }
  }
  unsupported();
}

bool Statement::isFloating() const {
  for (std::string_view modifier : modifiers_) {
    if (auto type = Type::named(modifier)) return type->kind == Type::Float;
  }
  return false;
}

const Operand& Statement::operand(size_t i) {
  if (i >= operands_.size()) fail("too few operands");
  operandsUsed_ = std::max(operandsUsed_, i + 1);
  return operands_[i];
}

Slot Statement::in(const Operand& o, Type type) {
  if (o.kind == Operand::Immediate) return constant(o.value.as(type), type);
  if (o.kind == Operand::Variable) return constant(o.value.bits + o.offset, type);
  if (o.kind != Operand::Register || o.type.bytes < type.bytes || (o.type == kPred) != (type == kPred)) {
    fail("a source has the wrong type");
  }
  if (o.negated) return compute(lanewise([](uint32_t p) { return p ^ 1; }), {o.slot});
  if (o.type.bytes == 8 && type.bytes < 8) return compute(lanewise([](uint64_t x) { return uint32_t(x); }), {o.slot});
  return o.slot;
}

Slot Statement::out(const Operand& o, Type type) {
  if (o.kind == Operand::Sink) return temporary();
  if (o.kind != Operand::Register || o.type.bytes < type.bytes || (o.type == kPred) != (type == kPred)) {
    fail("a destination has the wrong type");
  }
  if (o.type.bytes < 8 || type.bytes == 8) return o.slot;
  return widenings_.emplace_back(Widening{o.slot, temporary(), type.kind == Type::Signed}).from;
}

Slot Statement::address(const Operand& o) {
  if (o.kind == Operand::Variable || o.kind == Operand::Immediate) return constant(o.value.bits, kB64);
  if (o.type.bytes == 8) return in(o, kB64);
  return compute(lanewise([](uint32_t x) -> uint64_t { return x; }), {in(o, kB32)});
}

Instruction& Statement::emit(Handler handler, std::initializer_list<Slot> slots) {
  Instruction& in = kernel.code.emplace_back();
  in.run = handler;
  in.line = line_;
  std::copy(slots.begin(), slots.end(), in.slots.begin());
  return in;
}

Slot Statement::compute(Handler handler, std::initializer_list<Slot> sources) {
  Instruction& in = emit(handler, {temporary()});
  std::copy(sources.begin(), sources.end(), in.slots.begin() + 1);
  return in.slots[0];
}

void Statement::apply(Handler handler, Type result, std::initializer_list<Type> sources) {
  decltype(Instruction::slots) slots{out(0, result)};
  size_t i = 1;
  for (Type type : sources) {
    slots[i] = in(i, type);
    i++;
  }
  emit(handler, {}).slots = slots;
}

void Statement::copy(Slot to, Slot from, Type type) {
  emit(type.bytes == 8 ? lanewise([](uint64_t x) { return x; }) : lanewise([](uint32_t x) { return x; }), {to, from});
}

void Statement::unsupported() const { throw PtxError{line_, "unknown instruction " + std::string(opcode_)}; }
void Statement::fail(const std::string& cause) const { throw PtxError{line_, std::string(opcode_) + ": " + cause}; }

}  // namespace sim
