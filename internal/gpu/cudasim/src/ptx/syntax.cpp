#include "ptx/syntax.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>

namespace sim {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordChar(char c) { return std::isalnum(uint8_t(c)) || c == '_' || c == '$' || c == '%' || c == '.'; }
bool hasPrefix(std::string_view number, char letter) {
  return number.size() > 2 && number[0] == '0' && std::tolower(number[1]) == letter;
}

// wordLength measures the directive, name, opcode or number that starts text.
size_t wordLength(std::string_view text) {
  bool directive = text[0] == '.';
  bool decimal = isDigit(text[0]) && !hasPrefix(text, 'x') && !hasPrefix(text, 'f') && !hasPrefix(text, 'd');
  size_t n = 1;
  while (n < text.size() && !(directive && text[n] == '.')) {
    bool exponentSign = decimal && std::tolower(text[n - 1]) == 'e' && (text[n] == '-' || text[n] == '+');
    if (isWordChar(text[n]) || exponentSign) {
      n++;
    } else if (text.substr(n, 2) == "::") {
      n += 2;
    } else {
      break;
    }
  }
  return n;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  auto through = [&](std::string_view end, size_t from) {
    size_t at = text.find(end, from);
    return at == text.npos ? text.size() : at + end.size();
  };
  while (!text.empty()) {
    size_t n = 1;
    if (text.starts_with("//")) {
      n = through("\n", 2);
    } else if (text.starts_with("/*")) {
      n = through("*/", 2);
    } else if (!std::isspace(uint8_t(text[0]))) {
      n = text[0] == '"' ? through("\"", 1) : isWordChar(text[0]) ? wordLength(text) : 1;
      tokens.push_back({text.substr(0, n), line});
    }
    line += std::count(text.begin(), text.begin() + n, '\n');
    text.remove_prefix(n);
  }
  tokens.push_back({{}, line});
  return tokens;
}

// parseAttributes reads what comes before the name in a declaration.
Declaration parseAttributes(Cursor& in) {
  Declaration d;
  d.space = in.next();
  bool pointer = false;  // what follows .ptr describes the memory pointed to
  while (in.peek().starts_with('.')) {
    std::string_view word = in.next();
    if (word == ".align") {
      unsigned align = in.literal().bits;
      if (!pointer) d.align = align;
    } else if (word == ".ptr") {
      pointer = true;
    } else if (auto type = Type::named(word.substr(1))) {
      d.type = *type;
    } else if (!pointer || !isStateSpace(word)) {
      in.fail("unknown attribute " + std::string(word));
    }
  }
  if (d.type.bytes == 0) in.fail("a declaration has no type");
  d.align = std::max(d.align, d.type.bytes);
  return d;
}

void parseInitializer(Cursor& in, Declaration& d) {
  if (in.accept("{")) {
    do parseInitializer(in, d);
    while (in.accept(","));
    in.expect("}");
    return;
  }
  uint64_t bits = in.literal().as(d.type);
  for (unsigned i = 0; i < d.type.bytes; i++) d.initial.push_back(bits >> 8 * i);
}

Declaration parseName(Cursor& in, Declaration d) {
  d.name = in.next();
  d.bytes = d.type.bytes;
  if (in.accept("<")) {
    d.range = in.literal().bits;
    in.expect(">");
  }
  while (in.accept("[")) {
    d.bytes *= in.atNumber() ? in.literal().bits : 0;
    in.expect("]");
  }
  if (in.accept("=")) {
    parseInitializer(in, d);
    d.bytes = std::max<uint64_t>(d.bytes, d.initial.size());
  }
  return d;
}

std::vector<Declaration> parseParameters(Cursor& in) {
  std::vector<Declaration> list;
  if (!in.accept("(") || in.accept(")")) return list;
  do list.push_back(parseName(in, parseAttributes(in)));
  while (in.accept(","));
  in.expect(")");
  return list;
}

std::vector<unsigned> parseExtent(Cursor& in) {
  std::vector<unsigned> extent;
  do extent.push_back(in.literal().bits);
  while (in.accept(","));
  extent.resize(3, 1);
  return extent;
}

}  // namespace

std::optional<Type> Type::named(std::string_view name) {
  if (name == "pred") return kPred;
  if (name.empty()) return {};
  size_t kind = std::string_view("busf").find(name[0]);
  std::string_view width = name.substr(1);
  unsigned bytes = width == "8" ? 1 : width == "16" ? 2 : width == "32" ? 4 : width == "64" ? 8 : 0;
  if (kind == name.npos || bytes == 0 || (kind == Float && bytes < 4)) return {};
  return Type{Kind(kind), bytes};
}

uint64_t Literal::as(Type wanted) const {
  if (wanted == kPred) return bits != 0;
  if (wanted == kF32 && type == kF64) return std::bit_cast<uint32_t>(float(std::bit_cast<double>(bits)));
  if (wanted == kF64 && type == kF32) return std::bit_cast<uint64_t>(double(std::bit_cast<float>(uint32_t(bits))));
  return bits;
}

bool Cursor::atNumber() const { return !peek().empty() && (isDigit(peek()[0]) || peek() == "-"); }

std::string_view Cursor::next() {
  if (peek().empty()) fail("the module ends too early");
  return at_++->text;
}

bool Cursor::accept(std::string_view text) {
  if (peek() != text) return false;
  at_++;
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) fail("expected " + std::string(text) + " and found " + std::string(peek()));
}

Literal Cursor::literal() {
  bool negative = accept("-");
  std::string text(next());
  Literal value;
  char* end;
  if (hasPrefix(text, 'f') || hasPrefix(text, 'd')) {
    value = {std::strtoull(text.c_str() + 2, &end, 16), hasPrefix(text, 'f') ? kF32 : kF64};
  } else if (!hasPrefix(text, 'x') && text.find_first_of(".eE") != text.npos) {
    value = {std::bit_cast<uint64_t>(std::strtod(text.c_str(), &end)), kF64};
  } else {
    value.bits = std::strtoull(text.c_str(), &end, 0);
    if (*end == 'U') end++;
  }
  if (*end || !isDigit(text[0])) fail("expected a number and found " + text);
  if (negative) value.bits = value.type == kB64 ? -value.bits : value.bits ^ 1ull << (8 * value.type.bytes - 1);
  return value;
}

void Cursor::skipLine() {
  for (int first = line(); line() == first && !peek().empty();) at_++;
}

void Cursor::skipBlock() {
  expect("{");
  for (int depth = 1; depth > 0;) {
    std::string_view token = next();
    depth += (token == "{") - (token == "}");
  }
}

void Cursor::fail(const std::string& cause) const { throw PtxError{line(), cause}; }

bool isStateSpace(std::string_view token) {
  return token == ".reg" || token == ".param" || token == ".local" || token == ".shared" || token == ".global" ||
         token == ".const";
}

std::vector<Declaration> parseDeclarations(Cursor& in) {
  Declaration attributes = parseAttributes(in);
  std::vector<Declaration> list;
  do list.push_back(parseName(in, attributes));
  while (in.accept(","));
  in.expect(";");
  return list;
}

Source::Source(std::string text) : text_(std::move(text)), tokens_(tokenize(text_)) {
  Cursor in(tokens_.data());
  in.expect(".version");
  in.next();
  while (!in.peek().empty()) {
    std::string_view word = in.peek();
    if (in.accept(".target")) {
      do in.next();
      while (in.accept(","));
    } else if (in.accept(".address_size")) {
      in.expect("64");
    } else if (word == ".file" || word == ".pragma") {
      in.skipLine();
    } else if (in.accept(".section")) {
      in.next();
      in.skipBlock();
    } else if (word == ".visible" || word == ".extern" || word == ".weak") {
      in.next();
    } else if (word == ".entry" || word == ".func") {
      parseFunction(in);
    } else if (isStateSpace(word)) {
      for (Declaration& d : parseDeclarations(in)) variables[d.name] = d;
    } else {
      in.fail("unknown directive " + std::string(word));
    }
  }
}

void Source::parseFunction(Cursor& in) {
  Function f;
  f.entry = in.next() == ".entry";
  f.results = parseParameters(in);
  std::string_view name = in.next();
  f.parameters = parseParameters(in);
  while (in.peek() != "{") {
    if (in.accept(";")) return;  // a prototype
    if (in.accept(".maxntid")) {
      std::vector<unsigned> most = parseExtent(in);
      f.maxThreads = std::min(f.maxThreads, most[0] * most[1] * most[2]);
    } else if (in.accept(".reqntid")) {
      f.requiredBlock = parseExtent(in);
    } else if (in.accept(".minnctapersm") || in.accept(".maxnreg")) {
      in.literal();
    } else if (!in.accept(".noreturn")) {
      in.fail("unknown directive " + std::string(in.peek()));
    }
  }
  f.body = in;
  in.skipBlock();
  if (!functions.emplace(name, f).second) f.body.fail(std::string(name) + " is defined twice");
}

}  // namespace sim
