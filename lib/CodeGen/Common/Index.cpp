//===- Index.cpp - Index arithmetic and loops that fold -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Index.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::fuse {

Index::Index(ImplicitLocOpBuilder &builder, OpFoldResult value) {
  if (std::optional<int64_t> known = getConstantIntValue(value)) {
    constant = *known;
    return;
  }
  this->builder = &builder;
  this->value = cast<Value>(value);
}

int64_t Index::getStatic() const {
  return isConstant() ? constant : ShapedType::kDynamic;
}

/// On an `arith.minsi` whose second operand is an upper bound to plan for.
static constexpr llvm::StringLiteral kBoundAttrName = "fuse.bound";

Index Index::withUpperBound(Index bound) const {
  Index least = min(*this, bound);
  if (auto minimum =
          least.value ? least.value.getDefiningOp<arith::MinSIOp>() : nullptr;
      minimum && minimum.getRhs() == bound.value)
    minimum->setAttr(kBoundAttrName, least.builder->getUnitAttr());
  return least;
}

Index Index::getUpperBound() const {
  auto minimum = value ? value.getDefiningOp<arith::MinSIOp>() : nullptr;
  std::optional<int64_t> bound =
      minimum ? getConstantIntValue(minimum.getRhs()) : std::nullopt;
  if (bound)
    return *bound;
  return minimum && minimum->hasAttr(kBoundAttrName)
             ? Index(*builder, minimum.getRhs())
             : *this;
}

Value Index::getValue(ImplicitLocOpBuilder &b) const {
  return value ? value : arith::ConstantIndexOp::create(b, constant);
}

OpFoldResult Index::getFoldResult(Builder &b) const {
  return value ? OpFoldResult(value) : b.getIndexAttr(constant);
}

template <typename OpTy>
Index Index::create(Index lhs, Index rhs) {
  ImplicitLocOpBuilder &b = lhs.builder ? *lhs.builder : *rhs.builder;
  Value left = lhs.getValue(b);
  return Index(b, b.createOrFold<OpTy>(left, rhs.getValue(b)));
}

Index operator+(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.constant + rhs.constant;
  if (lhs.is(0) || rhs.is(0))
    return lhs.is(0) ? rhs : lhs;
  return Index::create<arith::AddIOp>(lhs, rhs);
}

Index operator-(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.constant - rhs.constant;
  return rhs.is(0) ? lhs : Index::create<arith::SubIOp>(lhs, rhs);
}

Index operator*(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.constant * rhs.constant;
  if (lhs.is(0) || rhs.is(0))
    return 0;
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  return Index::create<arith::MulIOp>(lhs, rhs);
}

Index operator/(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.constant / rhs.constant;
  return lhs.is(0) || rhs.is(1) ? lhs : Index::create<arith::DivUIOp>(lhs, rhs);
}

Index operator%(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.constant % rhs.constant;
  return lhs.is(0) || rhs.is(1) ? 0 : Index::create<arith::RemUIOp>(lhs, rhs);
}

Index min(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return std::min(lhs.constant, rhs.constant);
  return Index::create<arith::MinSIOp>(lhs, rhs);
}

Index max(Index lhs, Index rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return std::max(lhs.constant, rhs.constant);
  return Index::create<arith::MaxSIOp>(lhs, rhs);
}

Values emitLoop(ImplicitLocOpBuilder &b, Index begin, Index end, Index step,
                ValueRange inits,
                function_ref<Values(Index, ValueRange)> body) {
  if (begin.isConstant() && end.isConstant()) {
    int64_t extent = (end - begin).getStatic();
    if (extent <= 0)
      return inits;
    if (step.isConstant() && extent <= step.getStatic())
      return body(begin, inits);
  }
  Value bounds[] = {begin.getValue(b), end.getValue(b), step.getValue(b)};
  auto loop =
      scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], inits,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      b, body(Index(b, loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop.getResults();
}

void emitLoop(ImplicitLocOpBuilder &b, Index begin, Index end, Index step,
              function_ref<void(Index)> body) {
  emitLoop(b, begin, end, step, {}, [&](Index position, ValueRange) {
    body(position);
    return Values();
  });
}

static Values
emitInnerLoops(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
               SmallVector<Index> &positions, ValueRange inits,
               function_ref<Values(ArrayRef<Index>, ValueRange)> body) {
  if (sizes.empty())
    return body(positions, inits);
  return emitLoop(
      b, 0, sizes.front(), 1, inits, [&](Index position, ValueRange carried) {
        positions.push_back(position);
        return emitInnerLoops(b, sizes.drop_front(), positions, carried, body);
      });
}

Values emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                    ValueRange inits,
                    function_ref<Values(ArrayRef<Index>, ValueRange)> body) {
  SmallVector<Index> positions;
  return emitInnerLoops(b, sizes, positions, inits, body);
}

void emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                  function_ref<void(ArrayRef<Index>)> body) {
  emitLoopNest(b, sizes, {}, [&](ArrayRef<Index> positions, ValueRange) {
    body(positions);
    return Values();
  });
}

void forEachPoint(ImplicitLocOpBuilder &b, ArrayRef<Span> box,
                  function_ref<void(ArrayRef<Index>)> body) {
  emitLoopNest(
      b, llvm::map_to_vector(box, [](const Span &span) { return span.size; }),
      [&](ArrayRef<Index> steps) {
        SmallVector<Index> point;
        for (auto [span, step] : llvm::zip_equal(box, steps))
          point.push_back(span.begin + step);
        body(point);
      });
}

void forEachBlock(ImplicitLocOpBuilder &b, Span range, int64_t block,
                  function_ref<void(Span)> body) {
  emitLoop(b, 0, range.size, block, [&](Index done) {
    body({range.begin + done,
          (range.size % block).is(0) ? block : min(range.size - done, block)});
  });
}

Values emitIfLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs,
                  ValueRange fallback, function_ref<Values()> body) {
  if (lhs.isSame(rhs))
    return fallback;
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.getStatic() < rhs.getStatic() ? body() : Values(fallback);
  Value left = lhs.getValue(b);
  Value isLess = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, left,
                                       rhs.getValue(b));
  auto branch =
      scf::IfOp::create(b, fallback.getTypes(), isLess, /*addThenBlock=*/true,
                        /*addElseBlock=*/!fallback.empty());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, body());
  if (!fallback.empty()) {
    b.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(b, fallback);
  }
  return branch.getResults();
}

void emitIfLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs,
                function_ref<void()> body) {
  emitIfLess(b, lhs, rhs, {}, [&] {
    body();
    return Values();
  });
}

} // namespace mlir::fuse
