//===- Size.cpp - Integers in terms of a model's named sizes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Size.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <functional>
#include <numeric>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;

using Kind = Size::Atom::Kind;

// Without these, a few nodes could make formulas grow exponentially.
constexpr size_t kMaxTerms = 32;
constexpr size_t kMaxFactors = 16;
constexpr size_t kMaxAtomText = 256;
// Formulas are walked by recursion.
constexpr unsigned kMaxAtomDepth = 256;

static int64_t addWrapping(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) + rhs);
}

static int64_t multiplyWrapping(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) * rhs);
}

static APInt toAPInt(int64_t value) {
  return APInt(64, value, /*isSigned=*/true);
}

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

static Interval add(Interval lhs, Interval rhs) {
  return {toAPInt(lhs.lower).sadd_sat(toAPInt(rhs.lower)).getSExtValue(),
          toAPInt(lhs.upper).sadd_sat(toAPInt(rhs.upper)).getSExtValue()};
}

static Interval multiply(Interval lhs, Interval rhs) {
  Interval result{INT64_MAX, INT64_MIN};
  for (int64_t left : {lhs.lower, lhs.upper}) {
    for (int64_t right : {rhs.lower, rhs.upper}) {
      int64_t corner = toAPInt(left).smul_sat(toAPInt(right)).getSExtValue();
      result = {std::min(result.lower, corner), std::max(result.upper, corner)};
    }
  }
  return result;
}

static Interval divide(Interval lhs, Interval rhs) {
  if (rhs.lower > 0 && rhs.lower == rhs.upper)
    return {llvm::divideFloorSigned(lhs.lower, rhs.lower),
            llvm::divideFloorSigned(lhs.upper, rhs.lower)};
  if (rhs.lower >= 0)
    return {std::min<int64_t>(lhs.lower, 0), std::max<int64_t>(lhs.upper, 0)};
  return {};
}

Interval Size::getBounds() const {
  Interval sum{constant, constant};
  for (const Term &term : terms) {
    Interval product{term.coefficient, term.coefficient};
    for (const auto &factor : term.factors)
      product = multiply(product, factor->bounds);
    sum = add(sum, product);
  }
  return sum;
}

/// Where intervals do not tell, looks into the atoms that are terms of `size`.
static bool isNonNegative(const Size &size, unsigned depth) {
  Interval bounds = size.getBounds();
  if (bounds.lower >= 0 || bounds.upper < 0 || depth == 0)
    return bounds.lower >= 0;
  for (const Size::Term &term : size.getTerms()) {
    const Size::Atom &atom = *term.factors.front();
    if (term.factors.size() != 1)
      continue;
    Size rest = size - Size(term);
    if (atom.kind == Kind::Min || atom.kind == Kind::Max) {
      auto holdsFor = [&](const Size &operand) {
        return isNonNegative(rest + operand * term.coefficient, depth - 1);
      };
      bool isLargerOfTwo = (atom.kind == Kind::Max) == (term.coefficient > 0);
      return isLargerOfTwo ? holdsFor(atom.lhs) || holdsFor(atom.rhs)
                           : holdsFor(atom.lhs) && holdsFor(atom.rhs);
    }
    if (atom.kind == Kind::FloorDiv && atom.rhs.getConstant().value_or(0) > 0) {
      Size worst = term.coefficient < 0 ? atom.lhs : atom.lhs - atom.rhs + 1;
      // An integer above -1 is not negative.
      return isNonNegative((rest + 1) * atom.rhs - 1 + worst * term.coefficient,
                           depth - 1);
    }
  }
  return false;
}

bool importer::isAtMost(const Size &lhs, const Size &rhs) {
  constexpr unsigned kMaxDepth = 4;
  Interval left = lhs.getBounds(), right = rhs.getBounds();
  if (left.upper <= right.lower)
    return true;
  int64_t difference = 0;
  if (left.lower > right.upper ||
      llvm::SubOverflow(rhs.getConstantTerm(), lhs.getConstantTerm(),
                        difference))
    return false;
  return isNonNegative(rhs - lhs, kMaxDepth);
}

bool importer::isLess(const Size &lhs, const Size &rhs) {
  return rhs != INT64_MIN && isAtMost(lhs, rhs - 1);
}

//===----------------------------------------------------------------------===//
// Polynomials
//===----------------------------------------------------------------------===//

static bool isAtomBefore(const std::shared_ptr<const Size::Atom> &lhs,
                         const std::shared_ptr<const Size::Atom> &rhs) {
  return lhs->text < rhs->text;
}

static bool isTermBefore(const Size::Term &lhs, const Size::Term &rhs) {
  return std::lexicographical_compare(lhs.factors.begin(), lhs.factors.end(),
                                      rhs.factors.begin(), rhs.factors.end(),
                                      isAtomBefore);
}

static bool haveSameFactors(const Size::Term &lhs, const Size::Term &rhs) {
  return !isTermBefore(lhs, rhs) && !isTermBefore(rhs, lhs);
}

Size Size::getTooComplex() {
  Size size;
  size.terms = {
      {1, {std::make_shared<Atom>(Atom{Kind::TooComplex, "...", {}})}}};
  return size;
}

Size Size::fromAtom(Atom atom, ArrayRef<Size> operands) {
  for (const Size &operand : operands)
    for (const Term &term : operand.terms)
      for (const auto &factor : term.factors)
        atom.depth = std::max(atom.depth, factor->depth + 1);
  if (atom.depth > kMaxAtomDepth ||
      llvm::any_of(operands, std::mem_fn(&Size::isTooComplex)))
    return getTooComplex();
  if (atom.bounds.lower == atom.bounds.upper)
    return atom.bounds.lower;
  if (atom.text.size() > kMaxAtomText) {
    atom.text = "formula#" + llvm::utohexstr(llvm::xxh3_64bits(atom.text));
    atom.isTextHashed = true;
  }
  return Size(Term{1, {std::make_shared<Atom>(std::move(atom))}});
}

static Size makeAtom(Kind kind, StringRef name, const Size &lhs,
                     const Size &rhs, Interval bounds) {
  return Size::fromAtom(
      {kind, llvm::formatv("{0}({1}, {2})", name, lhs, rhs), bounds, lhs, rhs},
      {lhs, rhs});
}

Size::Size(std::vector<Term> unsorted) {
  llvm::sort(unsorted, isTermBefore);
  for (Term &term : unsorted) {
    if (term.factors.empty())
      constant = addWrapping(constant, term.coefficient);
    else if (!terms.empty() && haveSameFactors(terms.back(), term))
      terms.back().coefficient =
          addWrapping(terms.back().coefficient, term.coefficient);
    else
      terms.push_back(std::move(term));
  }
  llvm::erase_if(terms, [](const Term &term) { return term.coefficient == 0; });
  if (llvm::any_of(terms, [](const Term &term) {
        return term.factors.size() > kMaxFactors;
      }))
    *this = getTooComplex();
}

Size Size::getSymbol(unsigned index, StringRef name, Interval bounds) {
  return fromAtom({Kind::Symbol, name.str(), bounds, 0, 0, index});
}

int64_t Size::getTypeSize() const {
  return getConstant().value_or(ShapedType::kDynamic);
}

const Size::Atom *Size::getAtom() const {
  bool isAtom = constant == 0 && terms.size() == 1 &&
                terms[0].coefficient == 1 && terms[0].factors.size() == 1;
  return isAtom ? terms[0].factors[0].get() : nullptr;
}

bool Size::isTooComplex() const {
  const Atom *atom = getAtom();
  return atom && atom->kind == Kind::TooComplex;
}

std::vector<Size::Term> Size::getAllTerms() const {
  std::vector<Term> all = terms;
  if (constant != 0)
    all.push_back({constant, {}});
  return all;
}

Size importer::operator+(const Size &lhs, const Size &rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return addWrapping(lhs.constant, rhs.constant);
  if (lhs.isTooComplex() || rhs.isTooComplex())
    return Size::getTooComplex();
  std::vector<Size::Term> terms = lhs.getAllTerms();
  llvm::append_range(terms, rhs.getAllTerms());
  Size sum(std::move(terms));
  if (sum.terms.size() > kMaxTerms)
    return makeAtom(Kind::Sum, "sum", lhs, rhs, sum.getBounds());
  return sum;
}

Size importer::operator*(const Size &lhs, const Size &rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return multiplyWrapping(lhs.constant, rhs.constant);
  if (lhs.isTooComplex() || rhs.isTooComplex())
    return Size::getTooComplex();
  std::vector<Size::Term> terms;
  for (const Size::Term &left : lhs.getAllTerms()) {
    for (const Size::Term &right : rhs.getAllTerms()) {
      Size::Term &term = terms.emplace_back(left);
      term.coefficient = multiplyWrapping(left.coefficient, right.coefficient);
      llvm::append_range(term.factors, right.factors);
      llvm::sort(term.factors, isAtomBefore);
    }
  }
  Size product(std::move(terms));
  if (product.terms.size() > kMaxTerms)
    return makeAtom(Kind::Product, "product", lhs, rhs,
                    multiply(lhs.getBounds(), rhs.getBounds()));
  return product;
}

bool importer::operator==(const Size &lhs, const Size &rhs) {
  return lhs.constant == rhs.constant &&
         llvm::equal(lhs.terms, rhs.terms,
                     [](const Size::Term &left, const Size::Term &right) {
                       return left.coefficient == right.coefficient &&
                              haveSameFactors(left, right);
                     });
}

//===----------------------------------------------------------------------===//
// Quotients, minima and maxima
//===----------------------------------------------------------------------===//

Size::Term Size::getCommonFactor(ArrayRef<Size> sizes) {
  std::optional<Factors> common;
  uint64_t divisor = 0;
  for (const Size &size : sizes) {
    for (const Term &term : size.getAllTerms()) {
      divisor = std::gcd(divisor, llvm::AbsoluteValue(term.coefficient));
      const Factors &before = common ? *common : term.factors;
      Factors both;
      std::set_intersection(before.begin(), before.end(), term.factors.begin(),
                            term.factors.end(), std::back_inserter(both),
                            isAtomBefore);
      common = std::move(both);
    }
  }
  return {std::max<int64_t>(static_cast<int64_t>(divisor), 1),
          common.value_or(Factors())};
}

Size Size::divideExactly(const Term &factor) const {
  std::vector<Term> quotient;
  for (const Term &term : getAllTerms()) {
    Term &part =
        quotient.emplace_back(Term{term.coefficient / factor.coefficient, {}});
    std::set_difference(term.factors.begin(), term.factors.end(),
                        factor.factors.begin(), factor.factors.end(),
                        std::back_inserter(part.factors), isAtomBefore);
  }
  return Size(std::move(quotient));
}

static Size makeQuotient(const Size &lhs, const Size &rhs) {
  return makeAtom(Kind::FloorDiv, "floordiv", lhs, rhs,
                  divide(lhs.getBounds(), rhs.getBounds()));
}

/// Keeps only remainders under the division, so that equal quotients look
/// alike.
static Size divideByConstant(const Size &lhs, int64_t divisor) {
  Size whole = llvm::divideFloorSigned(lhs.getConstantTerm(), divisor);
  for (const Size::Term &term : lhs.getTerms())
    whole = whole + Size(Size::Term{term.coefficient / divisor, term.factors});
  Size rest = lhs - whole * divisor;
  if (rest.isConstant())
    return whole;

  Size offset = rest.getConstantTerm();
  Size variable = rest - offset;
  const Size::Atom *inner = variable.getAtom();
  constexpr int64_t kMaxMerged = INT32_MAX;
  if (inner && inner->kind == Kind::FloorDiv && inner->rhs.isConstant() &&
      std::max(inner->rhs.getConstantTerm(), divisor) <= kMaxMerged)
    return whole +
           floorDiv(inner->lhs + offset * inner->rhs, inner->rhs * divisor);
  return whole + makeQuotient(rest, divisor);
}

Size importer::floorDiv(const Size &lhs, const Size &rhs) {
  if (lhs.isTooComplex() || rhs.isTooComplex())
    return Size::getTooComplex();
  if (lhs == 0 || rhs == 0)
    return 0;
  if (rhs == -1)
    return -lhs;
  if (lhs.isConstant() && rhs.isConstant())
    return llvm::divideFloorSigned(lhs.getConstantTerm(),
                                   rhs.getConstantTerm());

  Size::Term common = Size::getCommonFactor({lhs, rhs});
  Size dividend = lhs.divideExactly(common),
       divisor = rhs.divideExactly(common);
  if (divisor.getConstant().value_or(0) > 0)
    return divideByConstant(dividend, divisor.getConstantTerm());
  Size::Term multiplier = Size::getCommonFactor(dividend);
  if (dividend.divideExactly(multiplier) == divisor)
    return Size(multiplier);
  if (divisor.isConstant() && divisor != INT64_MIN)
    return floorDiv(-dividend, -divisor);
  return makeQuotient(dividend, divisor);
}

Size importer::ceilDiv(const Size &lhs, const Size &rhs) {
  if (lhs.isConstant() || !rhs.isConstant() ||
      !llvm::isInt<32>(rhs.getConstantTerm()))
    return -floorDiv(-lhs, rhs);
  // This form keeps a dividend that is a size positive.
  return floorDiv(lhs + rhs + (rhs.getConstantTerm() < 0 ? 1 : -1), rhs);
}

Size importer::truncDiv(const Size &lhs, const Size &rhs) {
  if (lhs.isConstant() && rhs.isConstant() && rhs != 0 && rhs != -1)
    return lhs.getConstantTerm() / rhs.getConstantTerm();
  return choose(testEqual(testAtMost(0, lhs), testAtMost(0, rhs)),
                floorDiv(lhs, rhs), ceilDiv(lhs, rhs));
}

static Size makeExtreme(Kind kind, const Size &lhs, const Size &rhs) {
  bool isMin = kind == Kind::Min;
  if (isAtMost(lhs, rhs))
    return isMin ? lhs : rhs;
  if (isAtMost(rhs, lhs))
    return isMin ? rhs : lhs;
  auto pick = [&](int64_t a, int64_t b) {
    return isMin ? std::min(a, b) : std::max(a, b);
  };
  Interval left = lhs.getBounds(), right = rhs.getBounds();
  bool isSorted = lhs.str() > rhs.str();
  return makeAtom(
      kind, isMin ? "min" : "max", isSorted ? lhs : rhs, isSorted ? rhs : lhs,
      {pick(left.lower, right.lower), pick(left.upper, right.upper)});
}

Size importer::min(const Size &lhs, const Size &rhs) {
  return makeExtreme(Kind::Min, lhs, rhs);
}

Size importer::max(const Size &lhs, const Size &rhs) {
  return makeExtreme(Kind::Max, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

Size importer::testAtMost(const Size &lhs, const Size &rhs) {
  if (isAtMost(lhs, rhs))
    return 1;
  if (lhs.getBounds().lower > rhs.getBounds().upper)
    return 0;
  return min(max(rhs - lhs + 1, 0), 1);
}

Size importer::testEqual(const Size &lhs, const Size &rhs) {
  return testAtMost(lhs, rhs) * testAtMost(rhs, lhs);
}

Size importer::choose(const Size &condition, const Size &onTrue,
                      const Size &onFalse) {
  if (condition.isConstant())
    return condition == 0 ? onFalse : onTrue;
  return onFalse + condition * (onTrue - onFalse);
}

ArrayRef<Size> importer::getBroadcastParts(const Size &size) {
  const Size::Atom *atom = size.getAtom();
  return atom && atom->kind == Kind::Broadcast ? ArrayRef(atom->parts)
                                               : ArrayRef(size);
}

Size importer::broadcastSizes(const Size &lhs, const Size &rhs) {
  // The text depends only on the parts, so the order of broadcasts is moot.
  std::vector<Size> parts;
  ArrayRef<Size> leftParts = getBroadcastParts(lhs),
                 rightParts = getBroadcastParts(rhs);
  std::set_union(leftParts.begin(), leftParts.end(), rightParts.begin(),
                 rightParts.end(), std::back_inserter(parts),
                 [](const Size &first, const Size &second) {
                   return first.str() < second.str();
                 });
  Interval left = lhs.getBounds(), right = rhs.getBounds();
  Size::Atom atom{Kind::Broadcast,
                  "broadcast" + toString(parts),
                  {std::max<int64_t>(std::min(left.lower, right.lower), 0),
                   std::max(left.upper, right.upper)}};
  atom.parts = parts;
  return Size::fromAtom(std::move(atom), parts);
}

//===----------------------------------------------------------------------===//
// Shapes and text
//===----------------------------------------------------------------------===//

bool importer::areConstant(ArrayRef<Size> sizes) {
  return llvm::all_of(sizes,
                      [](const Size &size) { return size.isConstant(); });
}

bool importer::isEmpty(ArrayRef<Size> shape) {
  return llvm::is_contained(shape, 0);
}

bool importer::isLine(ArrayRef<Size> shape) {
  return llvm::size(shape) - llvm::count(shape, 1) <= 1;
}

Size importer::getProduct(ArrayRef<Size> sizes) {
  Size product = 1;
  for (const Size &size : sizes)
    product = product * size;
  return product;
}

SmallVector<int64_t> importer::getTypeShape(ArrayRef<Size> shape) {
  return llvm::to_vector(llvm::map_range(
      shape, [](const Size &size) { return size.getTypeSize(); }));
}

std::string Size::str() const {
  if (const Atom *atom = getAtom())
    return atom->text;
  std::string text;
  for (const Term &term : getAllTerms()) {
    SmallVector<std::string> parts;
    uint64_t magnitude = llvm::AbsoluteValue(term.coefficient);
    if (magnitude != 1 || term.factors.empty())
      parts.push_back(std::to_string(magnitude));
    for (const auto &factor : term.factors)
      parts.push_back(factor->text);
    if (!text.empty())
      text += term.coefficient < 0 ? " - " : " + ";
    else if (term.coefficient < 0)
      text += "-";
    text += llvm::join(parts, "*");
  }
  return text.empty() ? "0" : text;
}

std::string importer::toString(ArrayRef<Size> shape) {
  return "[" +
         llvm::join(llvm::map_range(
                        shape, [](const Size &size) { return size.str(); }),
                    ", ") +
         "]";
}

raw_ostream &importer::operator<<(raw_ostream &os, const Size &size) {
  return os << size.str();
}
