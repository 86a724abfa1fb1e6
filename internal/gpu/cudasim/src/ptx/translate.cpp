// Names, scopes and control flow. Calls are inlined, and the parameters of a call live in local memory.
#include "ptx/translate.h"

#include <algorithm>
#include <charconv>
#include <deque>

#include "ptx/statement.h"

namespace sim {
namespace {

constexpr uint32_t kMaxStaticSharedBytes = 48 * 1024;
constexpr size_t kMaxCallDepth = 32;

uint64_t alignUp(uint64_t n, uint64_t align) { return (n + align - 1) / align * align; }

struct Scope {
  std::map<std::string_view, Operand> names;
  std::map<std::string_view, Declaration> ranges;  // %name<N>, whose registers get slots as they are met
  std::map<std::string_view, uint32_t> labels;
  std::vector<std::pair<std::string_view, size_t>> jumps;  // to a label of this scope or an outer one
};

// Frame is one inlined function.
struct Frame {
  std::deque<Scope> scopes{1};
  std::vector<size_t> returns;
};

class Translator {
 public:
  Translator(const Source& source, const Addresses& addresses) : source_(source), addresses_(addresses) {}

  Kernel translateEntry(std::string_view name) {
    const Function& entry = source_.functions.at(name);
    kernel_.name = name;
    kernel_.maxThreads = entry.maxThreads;
    kernel_.requiredBlock = entry.requiredBlock;
    Frame frame;
    for (const Declaration& d : entry.parameters) {
      Range range{alignUp(kernel_.parameterBytes, d.align), d.bytes};
      kernel_.parameters.push_back(range);
      kernel_.parameterBytes = range.start + range.bytes;
      frame.scopes[0].names[d.name] = Operand::ofVariable(Space::Parameter, range);
    }
    inlineBody(entry, std::move(frame));
    control(Flow::Exit, entry.body.line());
    kernel_.localBytes = alignUp(kernel_.localBytes, 16);
    return std::move(kernel_);
  }

 private:
  Scope& scope() { return frames_.back().scopes.back(); }

  void inlineBody(const Function& function, Frame frame) {
    Cursor in = function.body;
    if (frames_.size() == kMaxCallDepth) in.fail("recursion is not supported");
    frames_.push_back(std::move(frame));
    block(in);
    for (auto [label, at] : scope().jumps) throw PtxError{kernel_.code[at].line, "unknown label " + std::string(label)};
    for (size_t at : frames_.back().returns) land(at);
    frames_.pop_back();
  }

  void block(Cursor& in) {
    in.expect("{");
    frames_.back().scopes.emplace_back();
    while (!in.accept("}")) {
      if (in.peek() == "{") {
        block(in);
      } else if (in.peek() == ".loc") {
        in.skipLine();
      } else if (in.accept(".pragma")) {
        while (in.next() != ";") continue;
      } else if (isStateSpace(in.peek())) {
        for (const Declaration& d : parseDeclarations(in)) declare(d, in);
      } else {
        statement(in);
      }
    }
    Scope closed = std::move(scope());
    frames_.back().scopes.pop_back();
    for (auto [label, at] : closed.jumps) {
      if (auto found = closed.labels.find(label); found != closed.labels.end()) {
        kernel_.code[at].target = found->second;
      } else {
        scope().jumps.emplace_back(label, at);
      }
    }
  }

  void declare(const Declaration& d, const Cursor& in) {
    if (d.space == ".reg" && d.range) {
      scope().ranges[d.name] = d;
    } else if (d.space == ".reg") {
      scope().names[d.name] = Operand::ofRegister(slots_.allocate(d.type), d.type);
    } else if (d.space == ".shared") {
      scope().names[d.name] = sharedVariable(d, in);
    } else if (d.space == ".local" || d.space == ".param") {
      Range range{alignUp(kernel_.localBytes, d.align), d.bytes};
      kernel_.localBytes = range.start + range.bytes;
      scope().names[d.name] = Operand::ofVariable(Space::Local, range);
    } else {
      in.fail(std::string(d.space) + " variables are not supported inside a function");
    }
  }

  // sharedVariable places a variable once, however many times its function is inlined.
  Operand sharedVariable(const Declaration& d, const Cursor& in) {
    if (d.bytes == 0) return Operand::ofVariable(Space::Shared, {kDynamicSharedStart, 0});
    std::vector<Range>& placed = kernel_.sharedVariables;
    auto [entry, added] = sharedIndex_.try_emplace(d.name.data(), placed.size());
    if (added) {
      // A variable is no better aligned than it asks to be, so that relying on more is a fault.
      uint64_t end = placed.empty() ? 0 : placed.back().start + placed.back().bytes;
      placed.push_back({alignUp(end + kSharedGap, 2 * d.align) + d.align, d.bytes});
      kernel_.staticSharedBytes = alignUp(kernel_.staticSharedBytes, d.align) + d.bytes;
      if (kernel_.staticSharedBytes > kMaxStaticSharedBytes || placed.back().start + d.bytes > kDynamicSharedStart) {
        in.fail("too much static shared memory");
      }
    }
    return Operand::ofVariable(Space::Shared, placed[entry->second]);
  }

  std::optional<Operand> findIn(Scope& s, std::string_view name) {
    if (auto found = s.names.find(name); found != s.names.end()) return found->second;
    size_t digits = name.find_last_not_of("0123456789") + 1;
    auto range = s.ranges.find(name.substr(0, digits));
    unsigned index = UINT32_MAX;
    std::from_chars(name.begin() + digits, name.end(), index);
    if (range == s.ranges.end() || index >= range->second.range) return {};
    return s.names[name] = Operand::ofRegister(slots_.allocate(range->second.type), range->second.type);
  }

  std::optional<Operand> specialRegister(std::string_view name) {
    static constexpr std::string_view varying[kCarry] = {
        "%tid.x",   "%tid.y",    "%tid.z",    "%ntid.x",   "%ntid.y", "%ntid.z", "%ctaid.x",          "%ctaid.y",
        "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "%warpid", "%dynamic_smem_size"};
    if (auto at = std::ranges::find(varying, name); at != std::end(varying)) {
      return Operand::ofRegister(specialSlot(at - varying), kB32);
    }
    if (name == "WARP_SZ") return Operand::ofImmediate({kLanes});
    static constexpr std::string_view laneMasks[] = {"%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_ge",
                                                     "%lanemask_gt"};
    auto which = std::ranges::find(laneMasks, name);
    if (which == std::end(laneMasks)) return {};
    std::array<uint64_t, kLanes> masks;
    for (int i = 0; i < kLanes; i++) {
      Mask eq = 1u << i, lt = eq - 1;
      const Mask each[] = {eq, lt, lt | eq, ~lt, ~(lt | eq)};
      masks[i] = each[which - laneMasks];
    }
    return Operand::ofRegister(slots_.constant(masks, kB32), kB32);
  }

  Operand resolve(Cursor& in) {
    std::string_view name = in.next();
    if (name == "_") return {};
    std::deque<Scope>& scopes = frames_.back().scopes;
    for (auto s = scopes.rbegin(); s != scopes.rend(); ++s) {
      if (auto found = findIn(*s, name)) return *found;
    }
    if (auto found = source_.variables.find(name); found != source_.variables.end()) {
      const Declaration& d = found->second;
      if (d.space == ".shared") return sharedVariable(d, in);
      if (addresses_.contains(name)) return Operand::ofVariable(Space::Global, {addresses_.at(name), d.bytes});
    }
    if (auto special = specialRegister(name)) return *special;
    in.fail("unknown name " + std::string(name));
  }

  std::vector<Operand> operandsUntil(Cursor& in, std::string_view end) {
    std::vector<Operand> list;
    if (in.accept(end)) return list;
    do list.push_back(operand(in));
    while (in.accept(","));
    in.expect(end);
    return list;
  }

  Operand operand(Cursor& in) {
    Operand list;
    list.kind = Operand::List;
    if (in.accept("{")) {
      list.items = operandsUntil(in, "}");
      return list;
    }
    bool bracket = in.accept("["), negated = in.accept("!");
    Operand o = in.atNumber() ? Operand::ofImmediate(in.literal()) : resolve(in);
    o.negated = negated;
    if ((bracket || o.kind == Operand::Variable) && (in.accept("+") || in.peek() == "-")) o.offset = in.literal().bits;
    if (bracket) in.expect("]");
    if (!in.accept("|")) return o;
    list.items = {o, resolve(in)};
    return list;
  }

  size_t control(Flow flow, int line) {
    Instruction& in = kernel_.code.emplace_back();
    in.flow = flow;
    in.line = line;
    return kernel_.code.size() - 1;
  }

  size_t branch(const std::optional<Operand>& guard, int line) {
    size_t at = control(Flow::Branch, line);
    kernel_.code[at].slots[0] = guard ? guard->slot : slots_.constant(1, kPred);
    kernel_.code[at].negated = guard && guard->negated;
    return at;
  }

  // land makes a branch go to the next instruction emitted.
  void land(size_t branch) { kernel_.code[branch].target = kernel_.code.size(); }

  void statement(Cursor& in) {
    int line = in.line();
    std::optional<Operand> guard;
    if (in.accept("@")) {
      guard = operand(in);
      if (guard->type != kPred) in.fail("a guard is not a predicate");
    }
    std::string_view opcode = in.next();
    if (in.accept(":")) {
      if (!scope().labels.emplace(opcode, kernel_.code.size()).second) in.fail("a label is defined twice");
    } else if (opcode == "bra" || opcode == "bra.uni") {
      scope().jumps.emplace_back(in.next(), branch(guard, line));
      in.expect(";");
    } else if (guard) {
      guard->negated = !guard->negated;
      size_t skip = branch(guard, line);
      unguarded(opcode, line, in);
      land(skip);
    } else {
      unguarded(opcode, line, in);
    }
  }

  void unguarded(std::string_view opcode, int line, Cursor& in) {
    bool returns = opcode == "ret" || opcode == "ret.uni";
    if (opcode == "exit" || (returns && frames_.size() == 1)) {
      control(Flow::Exit, line);
      in.expect(";");
    } else if (returns) {
      frames_.back().returns.push_back(branch({}, line));
      in.expect(";");
    } else if (opcode == "call" || opcode == "call.uni") {
      call(line, in);
    } else {
      Statement(kernel_, slots_, line, opcode, operandsUntil(in, ";")).translate();
    }
  }

  void call(int line, Cursor& in) {
    std::vector<Operand> results, arguments;
    if (in.accept("(")) {
      results = operandsUntil(in, ")");
      in.expect(",");
    }
    std::string name(in.next());
    if (in.accept(",")) {
      in.expect("(");
      arguments = operandsUntil(in, ")");
    }
    auto found = source_.functions.find(name);
    if (found == source_.functions.end() || found->second.entry) throw PtxError{line, "unknown function " + name};
    in.expect(";");
    const Function& callee = found->second;
    Statement moves(kernel_, slots_, line, "call", {});
    if (results.size() != callee.results.size() || arguments.size() != callee.parameters.size()) {
      moves.fail("the operands do not match " + name);
    }

    // A .param variable is shared with the callee. Anything else is copied through a register of the callee's.
    Frame frame;
    auto bind = [&](const Declaration& formal, const Operand& actual) {
      bool variable = actual.kind == Operand::Variable;
      if (variable != (formal.space == ".param")) moves.fail("a .param of " + name + " needs a .param, and only it");
      return frame.scopes[0].names[formal.name] =
                 variable ? actual : Operand::ofRegister(slots_.allocate(formal.type), formal.type);
    };
    for (size_t i = 0; i < arguments.size(); i++) {
      Operand formal = bind(callee.parameters[i], arguments[i]);
      if (formal.kind == Operand::Register) moves.copy(formal.slot, moves.in(arguments[i], formal.type), formal.type);
    }
    std::vector<Operand> returned;
    for (size_t i = 0; i < results.size(); i++) returned.push_back(bind(callee.results[i], results[i]));
    inlineBody(callee, std::move(frame));
    for (size_t i = 0; i < results.size(); i++) {
      const Operand& formal = returned[i];
      if (formal.kind == Operand::Register) moves.copy(moves.out(results[i], formal.type), formal.slot, formal.type);
    }
  }

  const Source& source_;
  const Addresses& addresses_;
  Kernel kernel_;
  Slots slots_{kernel_};
  std::deque<Frame> frames_;
  std::map<const char*, size_t> sharedIndex_;  // by the position of the declaration in the text
};

}  // namespace

Kernel translate(const Source& source, std::string_view entry, const Addresses& addresses) {
  return Translator(source, addresses).translateEntry(entry);
}

}  // namespace sim
