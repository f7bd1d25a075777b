//===- BuildSizes.cpp - Computes and checks sizes at run time -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Builder.h"
#include "Import/Onnx/Symbolic/Symbols.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::importer {

using arith::CmpIPredicate;

using Kind = Size::Atom::Kind;

Builder::Builder(Location loc, Block &body, Symbols &symbols)
    : ImplicitLocOpBuilder(loc, &body, body.end()), symbols(symbols),
      prologue(loc, loc.getContext()) {
  // An op that nothing uses marks the end of the prologue.
  prologue.setInsertionPoint(arith::ConstantIndexOp::create(*this, 0));
  assertSymbols();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value Builder::readSymbol(unsigned index) {
  const Symbols::Symbol &symbol = symbols.getAll()[index];
  if (Value known = indices.lookup(symbol.name))
    return known;
  Value size = tensor::DimOp::create(
      prologue, prologue.getBlock()->getArgument(symbol.argument),
      getIndex(symbol.dim));
  return indices[symbol.name] = size;
}

/// `replacement` if `size` is 1, and otherwise `size`.
Value Builder::replaceOne(const Size &size, Value replacement) {
  Value index = getIndex(size), one = getIndex(1);
  Value &result = replacedOnes[{index, replacement}];
  if (!result)
    result = arith::SelectOp::create(
        prologue,
        arith::CmpIOp::create(prologue, CmpIPredicate::eq, index, one),
        replacement, index);
  return result;
}

Value Builder::createIndex(const Size::Atom &atom) {
  if (atom.kind == Kind::Symbol)
    return readSymbol(atom.symbol);
  if (atom.kind == Kind::TooComplex) {
    fail("the formula for a size is too complex");
    return getIndex(0);
  }
  if (atom.kind == Kind::Float)
    return createFloatOp(
        prologue, *atom.floatFormula,
        [&](const Size &operand) { return getIndex(operand); });
  assert(atom.kind != Kind::Broadcast && "`broadcastSizes` gives it its value");
  Value lhs = getIndex(atom.lhs);
  if (atom.kind == Kind::Sum)
    return arith::AddIOp::create(prologue, lhs, getIndex(atom.rhs));
  if (atom.kind == Kind::Product)
    return arith::MulIOp::create(prologue, lhs, getIndex(atom.rhs));
  if (atom.kind == Kind::Min)
    return arith::MinSIOp::create(prologue, lhs, getIndex(atom.rhs));
  if (atom.kind == Kind::Max)
    return arith::MaxSIOp::create(prologue, lhs, getIndex(atom.rhs));

  Value rhs = getIndex(atom.rhs);
  if (!isAtMost(1, atom.rhs)) {
    Value zero = getIndex(0);
    Value isZero =
        arith::CmpIOp::create(prologue, CmpIPredicate::eq, rhs, zero);
    lhs = arith::SelectOp::create(prologue, isZero, zero, lhs);
    rhs = arith::SelectOp::create(prologue, isZero, getIndex(1), rhs);
  }
  if (isAtMost(0, atom.lhs) && isAtMost(0, atom.rhs))
    return arith::DivUIOp::create(prologue, lhs, rhs);
  return arith::FloorDivSIOp::create(prologue, lhs, rhs);
}

/// Prefers products to sums, since a reshape is lowered by its sizes' factors.
Value Builder::createIndex(const Size &size) {
  if (size.isConstant())
    return arith::ConstantIndexOp::create(prologue, size.getConstantTerm());
  if (const Size::Atom *atom = size.getAtom())
    return createIndex(*atom);

  Size::Term common = Size::getCommonFactor(size);
  const Size::Term &last = size.getTerms().back();
  if (size == Size(last))
    common = last;
  if (common.coefficient != 1 || !common.factors.empty()) {
    Size::Term factor = common.coefficient != 1
                            ? Size::Term{common.coefficient, {}}
                            : Size::Term{1, {common.factors.back()}};
    Value rest = getIndex(size.divideExactly(factor));
    return arith::MulIOp::create(prologue, rest, getIndex(Size(factor)));
  }
  Size addend =
      size.getConstantTerm() != 0 ? size.getConstantTerm() : Size(last);
  Value rest = getIndex(size - addend);
  return arith::AddIOp::create(prologue, rest, getIndex(addend));
}

Value Builder::getIndex(const Size &size) {
  std::string text = size.str();
  if (Value known = indices.lookup(text))
    return known;
  Value index = createIndex(size);
  return indices[text] = index;
}

OpFoldResult Builder::getMixed(const Size &size) {
  if (size.isConstant())
    return getIndexAttr(size.getConstantTerm());
  return getIndex(size);
}

SmallVector<OpFoldResult> Builder::getMixed(ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes,
                             [&](const Size &size) { return getMixed(size); });
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

void Builder::assertSizes(CmpIPredicate predicate, Value lhs, Value rhs,
                          const Twine &message) {
  if (checks.insert({predicate, lhs, rhs}).second)
    cf::AssertOp::create(prologue, getLoc(),
                         arith::CmpIOp::create(prologue, predicate, lhs, rhs),
                         getStringAttr(message));
}

void Builder::assertSymbols() {
  for (auto [index, symbol] : llvm::enumerate(symbols.getAll())) {
    Value size = readSymbol(index);
    if (symbol.leader != index) {
      assertSizes(CmpIPredicate::eq, size, readSymbol(symbol.leader),
                  symbol.name + " must equal " +
                      symbols.getAll()[symbol.leader].name);
      continue;
    }
    auto [lower, upper] = symbol.bounds;
    if (lower != Symbols::kAnySize.lower)
      assertSizes(CmpIPredicate::sge, size, getIndex(lower),
                  symbol.name + " must be at least " + Twine(lower));
    if (upper != Symbols::kAnySize.upper)
      assertSizes(CmpIPredicate::sle, size, getIndex(upper),
                  symbol.name + " must be at most " + Twine(upper));
  }
}

LogicalResult Builder::requireAtMost(const Size &lhs, const Size &rhs,
                                     const Twine &message) {
  if (isAtMost(lhs, rhs))
    return success();
  if (isLess(rhs, lhs))
    return fail("{0}, but {1} exceeds {2}", message.str(), lhs, rhs);
  symbols.learnNonNegative(rhs - lhs);
  Value left = getIndex(lhs);
  assertSizes(CmpIPredicate::sle, left, getIndex(rhs), message);
  return success();
}

FailureOr<Size> Builder::unify(const Size &lhs, const Size &rhs,
                               const Twine &what) {
  if (lhs == rhs)
    return lhs;
  if (isLess(lhs, rhs) || isLess(rhs, lhs))
    return fail("{0} must be equal, but are {1} and {2}", what.str(), lhs, rhs);
  symbols.learnEqual(lhs, rhs);
  Value left = getIndex(lhs);
  assertSizes(CmpIPredicate::eq, left, getIndex(rhs), what + " must be equal");
  if (lhs.isConstant() || rhs.isConstant())
    return lhs.isConstant() ? lhs : rhs;
  return lhs.str().size() <= rhs.str().size() ? lhs : rhs;
}

//===----------------------------------------------------------------------===//
// Broadcasts
//===----------------------------------------------------------------------===//

void Builder::assertBroadcastsTo(const Size &size, const Size &target,
                                 const Twine &what) {
  symbols.noteBroadcastsTo(size, target);
  Value wanted = getIndex(target);
  assertSizes(CmpIPredicate::eq, replaceOne(size, wanted), wanted,
              what + " must be equal or 1");
}

LogicalResult Builder::requireBroadcastsTo(const Size &size, const Size &target,
                                           const Twine &what) {
  if (size == 1 || size == target)
    return success();
  if (!symbols.mayStretch(size, target))
    return unify(size, target, what);
  assertBroadcastsTo(size, target, what);
  return success();
}

FailureOr<Size> Builder::broadcastSizes(const Size &lhs, const Size &rhs,
                                        const Twine &what) {
  // Stretching has a cost, so it is left to the sizes that can need it.
  bool stretchesLeft = symbols.mayStretch(lhs, rhs),
       stretchesRight = symbols.mayStretch(rhs, lhs);
  if (!stretchesLeft && !stretchesRight)
    return unify(lhs, rhs, what);
  Size result = stretchesLeft ? rhs : lhs;
  if (stretchesLeft && stretchesRight) {
    result = importer::broadcastSizes(lhs, rhs);
    if (std::string text = result.str(); !indices.contains(text)) {
      Value size = replaceOne(lhs, getIndex(rhs));
      indices[text] = size;
    }
  }
  if (stretchesLeft)
    assertBroadcastsTo(lhs, result, what);
  if (stretchesRight)
    assertBroadcastsTo(rhs, result, what);
  return result;
}

FailureOr<Shape> Builder::broadcastShapes(ArrayRef<Size> lhs,
                                          ArrayRef<Size> rhs) {
  if (lhs.size() < rhs.size())
    std::swap(lhs, rhs);
  Shape shape(lhs);
  for (auto [size, other] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(rhs))) {
    if (size == other || other == 1)
      continue;
    FailureOr<Size> both =
        size == 1 ? other
                  : broadcastSizes(size, other,
                                   "to broadcast " + toString(lhs) + " and " +
                                       toString(rhs) + ", sizes");
    if (failed(both))
      return failure();
    size = *both;
  }
  return shape;
}

Value createCheckedIndex(ImplicitLocOpBuilder &body, Value position,
                         Value size) {
  Value index = arith::IndexCastOp::create(body, body.getIndexType(), position);
  Value zero = arith::ConstantIndexOp::create(body, 0);
  Value isNegative =
      arith::CmpIOp::create(body, CmpIPredicate::slt, index, zero);
  Value fromEnd = arith::AddIOp::create(body, index, size);
  index = arith::SelectOp::create(body, isNegative, fromEnd, index);
  cf::AssertOp::create(
      body, arith::CmpIOp::create(body, CmpIPredicate::ult, index, size),
      "an index is out of range");
  return index;
}

} // namespace mlir::fuse::importer
