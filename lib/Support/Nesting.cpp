//===- Nesting.cpp - Keeps deep text from the parser ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Nesting.h"

#include "Support/Errors.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using mlir::fuse::makeError;

constexpr size_t kMaxBrackets = 512;
/// Printing hides the depth of a location behind aliases, and each call that is
/// inlined adds two brackets to it.
constexpr size_t kMaxBracketsThroughAliases = 4096;
constexpr size_t kMaxOperators = 1024;
/// The parser lexes the rest of `2x3x4x...` again after each dimension.
constexpr size_t kMaxDimensions = 1024;

static bool isNameChar(char c) {
  return isAlnum(c) || c == '_' || c == '$' || c == '.';
}

/// The length of the string literal that starts `text`.
static size_t measureString(StringRef text) {
  size_t end = text.find('"', 1);
  auto isEscaped = [&] {
    StringRef before = text.take_front(end);
    return (before.size() - before.rtrim('\\').size()) % 2 != 0;
  };
  while (end != StringRef::npos && isEscaped())
    end = text.find('"', end + 1);
  return end == StringRef::npos ? text.size() : end + 1;
}

/// The token or comment that starts `text`, as far as nesting depends on it.
static StringRef peekToken(StringRef text) {
  char first = text.front();
  if (first == '"')
    return text.take_front(measureString(text));
  if (text.starts_with("//"))
    return text.take_front(text.find_first_of("\r\n"));
  if (text.starts_with("->"))
    return text.take_front(2);
  if (isDigit(first))
    return text.take_while(isDigit);
  if (first == '#' || first == '!')
    return text.take_front(1 + text.drop_front().take_while(isNameChar).size());
  return isNameChar(first) ? text.take_while(isNameChar) : text.take_front();
}

namespace {
/// Follows the ways in which text nests:
///
///   [[[...]]]                       brackets
///   #b = [#a]  #c = [#b]  ...       aliases, which hold each other's brackets
///   - - - d0,  d0 + s0 + d0 + ...   the operators of an affine expression
///   tensor<1x1x1x...>               the dimensions of a type
class NestingTracker {
public:
  void add(StringRef token);
  /// Fails with what nests too deeply, if anything does.
  Error check() const;

private:
  void trackBrackets(char first);
  void trackAliases(StringRef token);
  void trackOperators(StringRef token);

  SmallString<32> openBrackets;
  size_t numOperators = 0;
  size_t numDimensions = 0;

  DenseMap<StringRef, size_t> aliasDepths;
  /// The latest alias outside all brackets, which a `=` would define.
  StringRef lastAlias;
  /// The alias that is being defined, if any, and its depth so far.
  StringRef definedAlias;
  size_t definedDepth = 0;
};
} // namespace

void NestingTracker::trackBrackets(char first) {
  if (StringRef("([{<").contains(first)) {
    openBrackets.push_back(first);
    return;
  }
  // In the parentheses of an integer set, `<` and `>` compare.
  if (StringRef(")]}").contains(first))
    openBrackets.truncate(openBrackets.str().rtrim('<').size());
  else if (first != '>' || !openBrackets.ends_with("<"))
    return;
  if (!openBrackets.empty())
    openBrackets.pop_back();
}

void NestingTracker::trackAliases(StringRef token) {
  bool startsDefinition = token == "=" && !lastAlias.empty();
  // Only ops mention values, so a `%` shows that a definition has ended.
  if (startsDefinition || token == "%") {
    if (!definedAlias.empty())
      aliasDepths[definedAlias] = definedDepth;
    definedAlias = startsDefinition ? lastAlias : "";
    definedDepth = 0;
  }
  bool isAlias = token.front() == '#' || token.front() == '!';
  lastAlias = isAlias && openBrackets.empty() ? token : "";
  definedDepth =
      std::max(definedDepth,
               openBrackets.size() + (isAlias ? aliasDepths.lookup(token) : 0));
}

void NestingTracker::trackOperators(StringRef token) {
  if (is_contained<StringRef>({"+", "-", "*", "ceildiv", "floordiv", "mod"},
                              token))
    ++numOperators;
  else if (StringRef(",:=[]{}<>").contains(token.front()))
    numOperators = 0;
}

void NestingTracker::add(StringRef token) {
  if (isSpace(token.front()) || token.starts_with("//"))
    return;
  trackBrackets(token.front());
  trackAliases(token);
  trackOperators(token);
  numDimensions = token.front() == 'x' ? token.count('x') : 0;
}

Error NestingTracker::check() const {
  if (openBrackets.size() > kMaxBrackets)
    return makeError("nests brackets more than {0} deep", kMaxBrackets);
  if (definedDepth > kMaxBracketsThroughAliases)
    return makeError("nests brackets more than {0} deep through its aliases",
                     kMaxBracketsThroughAliases);
  if (numOperators > kMaxOperators)
    return makeError("nests more than {0} operators in one expression",
                     kMaxOperators);
  if (numDimensions > kMaxDimensions)
    return makeError("has a type of more than {0} dimensions", kMaxDimensions);
  return Error::success();
}

Error mlir::fuse::checkNesting(StringRef text, StringRef path) {
  NestingTracker tracker;
  for (size_t position = 0; position < text.size();) {
    StringRef token = peekToken(text.substr(position));
    tracker.add(token);
    if (Error error = tracker.check())
      return makeError("'{0}' {1}, on line {2}", path,
                       toString(std::move(error)),
                       text.take_front(position).count('\n') + 1);
    position += token.size();
  }
  return Error::success();
}
