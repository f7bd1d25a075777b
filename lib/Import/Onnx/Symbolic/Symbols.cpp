//===- Symbols.cpp - The dynamic sizes of a model's inputs ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Symbols.h"

#include "Import/Onnx/Symbolic/Ranges.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse::importer;

static bool isShortIdentifier(StringRef name) {
  return !name.empty() && name.size() <= 40 && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

unsigned Symbols::declare(StringRef name, unsigned argument, unsigned dim) {
  unsigned index = symbols.size();
  if (!name.empty())
    if (auto [entry, isNew] = indices.try_emplace(name, index); !isNew)
      return entry->second;
  symbols.push_back(
      {isShortIdentifier(name)
           ? name.str()
           : llvm::formatv("input{0}.size{1}", argument, dim).str(),
       argument, dim, kAnySize, index});
  return index;
}

unsigned Symbols::findLeader(unsigned index) const {
  while (symbols[index].leader != index)
    index = symbols[index].leader;
  return index;
}

Size Symbols::getSize(unsigned index) const {
  unsigned leader = findLeader(index);
  return Size::getSymbol(leader, symbols[leader].name, symbols[leader].bounds);
}

//===----------------------------------------------------------------------===//
// Bounds and equalities
//===----------------------------------------------------------------------===//

LogicalResult Symbols::restrict(unsigned index, Interval bounds) {
  Interval &known = symbols[findLeader(index)].bounds;
  Interval both{std::max(known.lower, bounds.lower),
                std::min(known.upper, bounds.upper)};
  if (both.lower > both.upper)
    return failure();
  hasNews |= both.lower != known.lower || both.upper != known.upper;
  known = both;
  return success();
}

static bool isSymbol(const Size::Atom &atom) {
  return atom.kind == Size::Atom::Kind::Symbol;
}

void Symbols::learnBounds(const Size &size, Interval wanted) {
  SmallVector<Range> ranges = getRanges(size);
  for (auto &[variable, bounds] : ranges)
    if (isSymbol(*variable))
      bounds = symbols[findLeader(variable->symbol)].bounds;
  // A demand that cannot be met is left to the caller's check.
  if (failed(narrowRanges(ranges, size, wanted)))
    return;
  for (auto [variable, bounds] : ranges)
    if (isSymbol(*variable) && failed(restrict(variable->symbol, bounds)))
      return;
}

void Symbols::learnNonNegative(const Size &size) {
  if (isLearning)
    learnBounds(size, {0, INT64_MAX});
}

/// Merges the symbols if `difference`, which must be 0, is `k*a - k*b`.
void Symbols::learnEqualSymbols(const Size &difference) {
  ArrayRef<Size::Term> terms = difference.getTerms();
  if (terms.size() != 2 || difference.getConstantTerm() != 0 ||
      Size(terms[0].coefficient) != -Size(terms[1].coefficient) ||
      !llvm::all_of(terms, [](const Size::Term &term) {
        return term.factors.size() == 1 && isSymbol(*term.factors.front());
      }))
    return;
  auto [first, second] = std::minmax({findLeader(terms[0].factors[0]->symbol),
                                      findLeader(terms[1].factors[0]->symbol)});
  if (first == second || failed(restrict(first, symbols[second].bounds)))
    return;
  symbols[second].leader = first;
  hasNews = true;
}

void Symbols::learnEqual(const Size &lhs, const Size &rhs) {
  if (!isLearning)
    return;
  // A common factor that may be 0 makes the sides equal, whatever the rest is.
  Size::Term common = Size::getCommonFactor({lhs, rhs});
  llvm::erase_if(common.factors,
                 [](const auto &factor) { return factor->bounds.lower < 1; });
  Size left = lhs.divideExactly(common), right = rhs.divideExactly(common);
  learnEqualSymbols(left - right);
  learnBounds(left - right, {0, 0});
  learnBroadcastResult(left, right);
  learnBroadcastResult(right, left);
}

//===----------------------------------------------------------------------===//
// Broadcasts
//===----------------------------------------------------------------------===//

/// Attention, for one, adds a mask to its scores, and only then demands that
/// the sum has the scores' length. So the scores need not be able to stretch.
void Symbols::learnBroadcastResult(const Size &broadcast, const Size &result) {
  ArrayRef<Size> parts = getBroadcastParts(broadcast),
                 kept = getBroadcastParts(result);
  if (!llvm::all_of(kept, [&](const Size &part) {
        return llvm::is_contained(parts, part);
      }))
    return;
  for (const Size &part : parts)
    if (!llvm::is_contained(kept, part))
      hasNews |= noteBroadcastsTo(part, result);
}

bool Symbols::noteBroadcastsTo(const Size &size, const Size &target) {
  return broadcasts.emplace(size.str(), target.str()).second;
}

bool Symbols::isKnownToBroadcastTo(const Size &size, const Size &target) const {
  return broadcasts.count({size.str(), target.str()});
}

bool Symbols::mayStretch(const Size &size, const Size &other) const {
  if (isKnownToBroadcastTo(other, size))
    return false;
  // A broadcast is 1 exactly if all its parts are.
  ArrayRef<Size> ones = getBroadcastParts(size);
  return !llvm::all_of(getBroadcastParts(other), [&](const Size &part) {
    return llvm::is_contained(ones, part) || isKnownToBroadcastTo(part, size) ||
           llvm::any_of(ones, [&](const Size &one) {
             return isKnownToBroadcastTo(part, one) || isOneOnlyWith(one, part);
           });
  });
}
