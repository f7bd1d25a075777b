//===- Symbols.cpp - The dynamic sizes of a model's inputs ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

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

bool Symbols::restrict(unsigned index, Interval bounds) {
  Interval &known = symbols[findLeader(index)].bounds;
  Interval both{std::max(known.lower, bounds.lower),
                std::min(known.upper, bounds.upper)};
  if (!isLearning || both.lower > both.upper)
    return false;
  known = both;
  hasNews = true;
  return true;
}

static std::optional<unsigned> getSymbolIndex(const Size::Atom *atom) {
  if (atom && atom->kind == Size::Atom::Kind::Symbol)
    return atom->symbol;
  return std::nullopt;
}

bool Symbols::learnNonNegative(const Size &size) {
  ArrayRef<Size::Term> terms = size.getTerms();
  int64_t offset = size.getConstantTerm();
  if (terms.size() != 1 || terms[0].factors.size() != 1 || offset == INT64_MIN)
    return false;
  const Size::Atom &atom = *terms[0].factors[0];
  int64_t scale = terms[0].coefficient;
  Interval bounds;
  if (scale > 0)
    bounds.lower = llvm::divideCeilSigned(-offset, scale);
  else
    bounds.upper = llvm::divideFloorSigned(-offset, scale);

  if (std::optional<unsigned> index = getSymbolIndex(&atom))
    return restrict(*index, bounds);
  if (atom.kind != Size::Atom::Kind::FloorDiv || !atom.rhs.isConstant() ||
      !llvm::isInt<32>(atom.rhs.getConstantTerm()) || !llvm::isInt<32>(offset))
    return false;
  return learnNonNegative(scale > 0
                              ? atom.lhs - atom.rhs * bounds.lower
                              : atom.rhs * (bounds.upper + 1) - 1 - atom.lhs);
}

bool Symbols::learnEqual(const Size &lhs, const Size &rhs) {
  std::optional<unsigned> left = getSymbolIndex(lhs.getAtom());
  std::optional<unsigned> right = getSymbolIndex(rhs.getAtom());
  if (!left || !right)
    return false;
  auto [first, second] = std::minmax({findLeader(*left), findLeader(*right)});
  if (!restrict(first, symbols[second].bounds))
    return false;
  symbols[second].leader = first;
  return true;
}
