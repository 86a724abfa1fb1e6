// The lexical and module-level syntax of PTX. Function bodies stay as tokens until a kernel is asked for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sim {

// PtxError reports PTX that is malformed, or that the simulator does not implement.
struct PtxError {
  int line;
  std::string cause;
};

struct Token {
  std::string_view text;  // empty at the end of the module
  int line;
};

struct Type {
  enum Kind { Bits, Unsigned, Signed, Float, Predicate } kind = Bits;
  unsigned bytes = 0;

  static std::optional<Type> named(std::string_view name);  // without the leading dot
  bool operator==(const Type&) const = default;
};

inline constexpr Type kB32{Type::Bits, 4}, kB64{Type::Bits, 8}, kF32{Type::Float, 4}, kF64{Type::Float, 8},
    kPred{Type::Predicate, 4};

struct Literal {
  uint64_t bits = 0;
  Type type = kB64;  // kB64, kF32 or kF64

  uint64_t as(Type wanted) const;
};

// Cursor reads a sequence of tokens that ends with an empty one.
class Cursor {
 public:
  explicit Cursor(const Token* at = nullptr) : at_(at) {}

  std::string_view peek() const { return at_->text; }
  int line() const { return at_->line; }
  bool atNumber() const;
  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Literal literal();
  void skipLine();
  void skipBlock();  // from an opening brace to just after its partner
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const Token* at_;
};

struct Declaration {
  std::string_view space, name;  // space is ".reg", ".shared" and so on
  Type type;
  unsigned align = 0;
  uint64_t bytes = 0;  // 0 for an array of unstated size
  unsigned range = 0;  // the N of %name<N>
  std::vector<uint8_t> initial;
};

bool isStateSpace(std::string_view token);

// parseDeclarations reads one statement, such as ".reg .b32 a, b;".
std::vector<Declaration> parseDeclarations(Cursor& in);

struct Function {
  bool entry = false;
  std::vector<Declaration> results, parameters;
  unsigned maxThreads = 1024;
  std::vector<unsigned> requiredBlock;  // empty, or x, y and z
  Cursor body;
};

// Source is a parsed module. Its parts are views of its text.
class Source {
 public:
  explicit Source(std::string text);
  Source(const Source&) = delete;

  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Declaration> variables;

 private:
  void parseFunction(Cursor& in);

  std::string text_;
  std::vector<Token> tokens_;
};

}  // namespace sim
