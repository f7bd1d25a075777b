//===- Program.cpp - A module of PTX, parsed ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Program.h"

#include "Simulator/Launch.h"
#include "Support/Errors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

using llvm::Error;

bool Statement::take(StringRef modifier) {
  auto *found = llvm::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

StringRef Statement::takeAny(ArrayRef<StringRef> choices) {
  for (StringRef choice : choices)
    if (take(choice))
      return choice;
  return "";
}

static std::optional<ScalarType> parseType(StringRef text) {
  if (text == "pred")
    return ScalarType{'b', 1};
  if (text == "tf32")
    return ScalarType{'f', 32};
  unsigned count = text.consume_back("x2") ? 2 : 1, bits = 0;
  if (text == "bf16")
    return ScalarType{'h', 16, count};
  if (text.empty() || !StringRef("busf").contains(text.front()) ||
      text.drop_front().getAsInteger(10, bits) ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, bits))
    return std::nullopt;
  return ScalarType{text.front(), bits, count};
}

std::optional<ScalarType> Statement::takeType() {
  for (StringRef modifier : modifiers)
    if (std::optional<ScalarType> type = parseType(modifier);
        type && take(modifier))
      return type;
  return std::nullopt;
}

namespace {
class Parser {
public:
  explicit Parser(StringRef ptx) : rest(ptx) {}

  llvm::Expected<std::vector<Kernel>> run();

private:
  StringRef peek();
  StringRef next();
  bool accept(StringRef token) { return peek() == token && !next().empty(); }
  unsigned nextNumber();

  /// A variable's name and bytes, up to the end of its declaration.
  std::pair<StringRef, unsigned> parseVariable();
  Slot getSlot(StringRef name);
  void define(StringRef name, uint64_t value);
  Operand parseOperand();
  Error parseInstruction();
  Error parseBody();
  Error parseKernel();

  StringRef rest;
  Kernel kernel;
  llvm::StringSet<> declared, registerSets;
  SmallVector<StringRef> dynamicShared;
};
} // namespace

StringRef Parser::peek() {
  while ((rest = rest.ltrim()).starts_with("//"))
    rest = rest.split('\n').second;
  StringRef word = rest.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_$%.").contains(c); });
  return word.empty() ? rest.take_front() : word;
}

StringRef Parser::next() {
  StringRef token = peek();
  rest = rest.drop_front(token.size());
  return token;
}

unsigned Parser::nextNumber() {
  unsigned number = 0;
  return next().getAsInteger(0, number) ? 0 : number;
}

std::pair<StringRef, unsigned> Parser::parseVariable() {
  unsigned bytes = 0;
  while (peek().starts_with(".")) {
    StringRef word = next().drop_front();
    if (word == "align")
      next();
    else if (std::optional<ScalarType> type = parseType(word))
      bytes = llvm::divideCeil(type->bits, 8);
  }
  StringRef name = next();
  if (accept("[")) {
    bytes *= peek() == "]" ? 0 : nextNumber();
    next();
  }
  return {name, bytes};
}

Slot Parser::getSlot(StringRef name) {
  auto [entry, isNew] =
      kernel.slots.try_emplace(name, kernel.firstValues.size());
  if (isNew)
    kernel.firstValues.push_back(0);
  return entry->second;
}

void Parser::define(StringRef name, uint64_t value) {
  declared.insert(name);
  Slot slot = getSlot(name);
  kernel.firstValues[slot] = value;
}

Operand Parser::parseOperand() {
  auto parseSlot = [&] {
    bool isNegative = accept("-");
    StringRef token = next(), digits = token.rtrim('U');
    std::string name = (isNegative ? "-" : "") + token.str();
    uint64_t value = 0;
    bool isFloat = digits.consume_front("0f") || digits.consume_front("0d");
    if (!token.empty() && llvm::isDigit(token.front()) &&
        !digits.getAsInteger(isFloat ? 16 : 0, value))
      define(name, isNegative ? -value : value);
    return getSlot(name);
  };
  Operand operand;
  bool isList = accept("{"), isAddress = accept("[");
  do
    operand.slots.push_back(parseSlot());
  while (accept(isList ? "," : "|"));
  if (accept("+")) {
    Slot offset = parseSlot();
    operand.offset = static_cast<int64_t>(kernel.firstValues[offset]);
  }
  if (isList || isAddress)
    next();
  return operand;
}

Error Parser::parseInstruction() {
  Instruction instruction;
  peek();
  instruction.text = rest.split(';').first;
  if (accept("@")) {
    instruction.isGuardNegated = accept("!");
    instruction.guard = getSlot(next());
  }
  Statement statement;
  next().split(statement.modifiers, '.');
  statement.name = statement.modifiers.front();
  statement.modifiers.erase(statement.modifiers.begin());
  if (peek() != ";") {
    do
      statement.operands.push_back(parseOperand());
    while (accept(","));
  }

  auto decode = [&](Action (*family)(Statement &), Instruction::Kind kind) {
    Statement own = statement;
    instruction.action = family(own);
    instruction.kind = kind;
    return instruction.action && own.modifiers.empty();
  };
  auto is = [&](std::initializer_list<StringRef> names,
                ArrayRef<StringRef> modifiers, Instruction::Kind kind) {
    instruction.kind = kind;
    instruction.action = nullptr;
    return llvm::is_contained(names, statement.name) &&
           llvm::all_of(statement.modifiers, [&](StringRef modifier) {
             return llvm::is_contained(modifiers, modifier);
           });
  };
  instruction.target = statement[0];
  bool isKnown = decode(decodeArithmetic, Instruction::Plain) ||
                 decode(decodeAccess, Instruction::Plain) ||
                 decode(decodeCollective, Instruction::Collective) ||
                 is({"bra"}, {"uni"}, Instruction::Branch) ||
                 is({"ret", "exit"}, {}, Instruction::Exit) ||
                 (is({"bar", "barrier"}, {"sync", "aligned", "cta"},
                     Instruction::Barrier) &&
                  statement.operands.size() == 1);
  if (!isKnown || !accept(";"))
    return makeError("unknown instruction '{0}' in {1}", instruction.text,
                     kernel.name);
  kernel.code.push_back(std::move(instruction));
  return Error::success();
}

Error Parser::parseBody() {
  for (unsigned depth = 1; depth != 0;) {
    StringRef token = peek();
    if (token.empty())
      return makeError("the kernel {0} does not end", kernel.name);
    if (token == "{" || token == "}") {
      depth += next() == "{" ? 1 : -1;
    } else if (token == ".pragma") {
      rest = rest.split(';').second;
    } else if (token == ".reg" || token == ".local" || token == ".shared") {
      auto [name, bytes] = parseVariable();
      unsigned &used =
          token == ".local" ? kernel.localBytes : kernel.staticSharedBytes;
      if (accept("<"))
        registerSets.insert(name);
      else
        define(name,
               token == ".reg"
                   ? 0
                   : std::exchange(used, used + llvm::alignTo(bytes, 16)));
      rest = rest.split(';').second;
    } else if (rest.drop_front(token.size()).starts_with(":")) {
      define(next(), kernel.code.size());
      next();
    } else if (Error error = parseInstruction()) {
      return error;
    }
  }
  return Error::success();
}

Error Parser::parseKernel() {
  kernel = Kernel();
  declared = {"_"};
  kernel.name = next();
  accept("(");
  for (; peek() == ".param"; accept(",")) {
    auto [name, bytes] = parseVariable();
    if (bytes > sizeof(uint64_t))
      return makeError("the parameter {0} is longer than a word", name);
    define(name, kernel.parameters.size() * sizeof(uint64_t));
    kernel.parameters.push_back(bytes);
  }
  for (StringRef token = next(); token != "{" && !token.empty(); token = next())
    if (token == ".maxntid" || token == ".reqntid")
      for (kernel.maxThreads = nextNumber(); accept(",");)
        kernel.maxThreads *= nextNumber();
  if (Error error = parseBody())
    return error;
  kernel.code.emplace_back().kind = Instruction::Exit;

  for (StringRef name : dynamicShared)
    define(name, kernel.staticSharedBytes);
  for (StringRef name : kernel.slots.keys())
    if (!declared.contains(name) &&
        !registerSets.contains(name.rtrim("0123456789")) &&
        !isSpecialRegister(name))
      return makeError("unknown name '{0}' in {1}", name, kernel.name);
  return Error::success();
}

llvm::Expected<std::vector<Kernel>> Parser::run() {
  std::vector<Kernel> kernels;
  for (StringRef token = next(); !token.empty(); token = next()) {
    if (token == ".version" || token == ".target" || token == ".address_size") {
      rest = rest.split('\n').second;
    } else if (token == ".extern" && peek() == ".shared") {
      dynamicShared.push_back(parseVariable().first);
      accept(";");
    } else if (token == ".entry") {
      if (Error error = parseKernel())
        return error;
      kernels.push_back(std::move(kernel));
    } else if (token != ".visible") {
      return makeError("unknown directive '{0}'", token);
    }
  }
  return kernels;
}

llvm::Expected<std::vector<Kernel>> simulator::parse(StringRef ptx) {
  return Parser(ptx).run();
}
