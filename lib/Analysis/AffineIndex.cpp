//===- AffineIndex.cpp - An index that is affine in loops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/AffineIndex.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

using End = AffineIndex::End;

/// Returns null unless `value` is affine. Adds what it needs to `symbols`.
static AffineExpr matchExpr(Value value, Operation *kernel, unsigned depth,
                            SmallVectorImpl<Value> &symbols) {
  MLIRContext *context = kernel->getContext();
  // Narrower integers wrap.
  if (depth == 0 ||
      !(value.getType().isIndex() || value.getType().isInteger(64)))
    return {};
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return getAffineConstantExpr(*constant, context);
  if (!kernel->getRegion(0).isAncestor(value.getParentRegion())) {
    if (!llvm::is_contained(symbols, value))
      symbols.push_back(value);
    return getAffineSymbolExpr(llvm::find(symbols, value) - symbols.begin(),
                               context);
  }

  Operation *op = value.getDefiningOp();
  if (!isa_and_present<linalg::IndexOp, arith::IndexCastOp, arith::AddIOp,
                       arith::SubIOp, arith::MulIOp, affine::AffineApplyOp>(op))
    return {};
  SmallVector<AffineExpr> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(matchExpr(operand, kernel, depth - 1, symbols)))
      return {};
  return llvm::TypeSwitch<Operation *, AffineExpr>(op)
      .Case([&](linalg::IndexOp index) {
        return getAffineDimExpr(index.getDim(), context);
      })
      .Case([&](arith::IndexCastOp) { return operands[0]; })
      .Case([&](arith::AddIOp) { return operands[0] + operands[1]; })
      .Case([&](arith::SubIOp) { return operands[0] - operands[1]; })
      .Case([&](arith::MulIOp) { return operands[0] * operands[1]; })
      .Case([&](affine::AffineApplyOp apply) {
        unsigned numDims = apply.getMap().getNumDims();
        return apply.getMap().getResult(0).replaceDimsAndSymbols(
            ArrayRef(operands).take_front(numDims),
            ArrayRef(operands).drop_front(numDims));
      });
}

std::optional<AffineIndex> AffineIndex::match(Value index, Operation *kernel) {
  // A value that is used twice is visited twice.
  constexpr unsigned kMaxDepth = 8;
  AffineIndex result;
  result.expr = matchExpr(index, kernel, kMaxDepth, result.symbols);
  if (!result.expr || !result.expr.isPureAffine())
    return std::nullopt;
  return result;
}

/// `mayWrap` says whether the operand of a `mod` is taken to pass its modulus.
static AffineExpr getBound(AffineExpr expr, End end, bool mayWrap) {
  AffineExpr zero = getAffineConstantExpr(0, expr.getContext());
  if (isa<AffineDimExpr>(expr))
    return end == End::Greatest ? expr - 1 : zero;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return expr;

  AffineExpr lhs = binary.getLHS(), rhs = binary.getRHS();
  if (expr.getKind() == AffineExprKind::Add)
    return getBound(lhs, end, mayWrap) + getBound(rhs, end, mayWrap);
  if (expr.getKind() == AffineExprKind::Mod) {
    if (end == End::Least)
      return zero;
    auto least =
        dyn_cast<AffineConstantExpr>(getBound(lhs, End::Least, mayWrap));
    return mayWrap || !least || least.getValue() < 0
               ? rhs - 1
               : getBound(lhs, end, mayWrap);
  }
  if (cast<AffineConstantExpr>(rhs).getValue() < 0)
    end = end == End::Least ? End::Greatest : End::Least;
  return getAffineBinaryOpExpr(expr.getKind(), getBound(lhs, end, mayWrap),
                               rhs);
}

SmallVector<AffineExpr, 2> AffineIndex::getBounds(End end) const {
  assert(expr.isPureAffine() && "expected constant factors and divisors");
  SmallVector<AffineExpr, 2> bounds = {getBound(expr, end, /*mayWrap=*/true),
                                       getBound(expr, end, /*mayWrap=*/false)};
  bounds.erase(llvm::unique(bounds), bounds.end());
  return bounds;
}
