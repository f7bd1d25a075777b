//===- Decompose.cpp - Math ops that LLVM has no form of ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::fuse {

/// math.sincos %x  ->  math.sin %x, math.cos %x
static LogicalResult splitSincos(math::SincosOp op, PatternRewriter &rewriter) {
  Value sine = math::SinOp::create(rewriter, op.getLoc(), op.getOperand());
  Value cosine = math::CosOp::create(rewriter, op.getLoc(), op.getOperand());
  rewriter.replaceOp(op, {sine, cosine});
  return success();
}

/// math.clampf %x to [%low, %high]  ->  max(min(x, high), low)
///
/// Upstream's expansion swaps the limits, and so always gives `high`.
static LogicalResult expandClamp(math::ClampFOp op, PatternRewriter &rewriter) {
  Value capped = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                           op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, capped, op.getMin());
  return success();
}

/// math.isinf %x  ->  |x| == inf
static LogicalResult expandIsInf(math::IsInfOp op, PatternRewriter &rewriter) {
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x(context, op.getOperand());
  rewriter.replaceOp(op, (abs(x) == approx::kInfinity).getValue());
  return success();
}

/// math.isnormal %x  ->  the largest subnormal < |x| < inf
static LogicalResult expandIsNormal(math::IsNormalOp op,
                                    PatternRewriter &rewriter) {
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x = abs(Expr(context, op.getOperand()));
  auto type = cast<FloatType>(x.getElementType());
  if (type.getWidth() > 64)
    return rewriter.notifyMatchFailure(op, "wider than f64");
  APFloat subnormal = APFloat::getSmallestNormalized(type.getFloatSemantics());
  subnormal.next(/*nextDown=*/true);
  Expr isLarge = x > subnormal.convertToDouble();
  rewriter.replaceOp(op, (isLarge & (x < approx::kInfinity)).getValue());
  return success();
}

/// math.ipowi %x, %n  ->  a square and a product for each bit of n
///
/// Upstream calls a function for each lane. Here 0 to a negative power is 0.
static LogicalResult expandIPowI(math::IPowIOp op, PatternRewriter &rewriter) {
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x(context, op.getLhs()), n(context, op.getRhs());
  auto type = dyn_cast<IntegerType>(x.getElementType());
  if (!type || type.getWidth() > 64)
    return rewriter.notifyMatchFailure(op, "not an integer of up to 64 bits");
  Expr power = x.intConstant(1), square = x;
  for (unsigned bit : llvm::seq(type.getWidth() - 1)) {
    Expr isSet = (n & (uint64_t(1) << bit)) != 0;
    power = select(isSet, power * square, power);
    square = square * square;
  }
  Expr shrinks = x.apply<math::AbsIOp>() != 1;
  rewriter.replaceOp(op, select((n < 0) & shrinks, 0, power).getValue());
  return success();
}

/// math.fpowi %x, %n  ->  |x|^n by math.powf in f64, with x's sign if n is odd
///
/// LLVM's `powi` takes only an i32, and rounds once for each of its bits.
static LogicalResult expandFPowI(math::FPowIOp op, PatternRewriter &rewriter) {
  if (isNarrowFloat(op.getType())) {
    computeInF32(op, rewriter);
    return success();
  }
  if (!isWideFloat(op.getType()))
    return rewriter.notifyMatchFailure(op, "not f16, bf16, f32 or f64");
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x(context, op.getLhs()), n(context, op.getRhs());
  Expr exponent = n.cast<arith::SIToFPOp>(rewriter.getF64Type());
  Expr magnitude = abs(x).toFloat(64).apply<math::PowFOp>(exponent).toFloat(
      x.getElementType().getIntOrFloatBitWidth());
  Expr isOdd = (n & 1) != 0;
  rewriter.replaceOp(
      op, select(isOdd, copySign(magnitude, x), magnitude).getValue());
  return success();
}

bool isDecomposed(Operation *op) {
  return isa<math::ClampFOp, math::IPowIOp, math::IsInfOp, math::IsNormalOp,
             math::SincosOp>(op);
}

LogicalResult decomposeMath(Operation *root, bool keepFPowI) {
  // Most functions have none of these ops, and need no round of folding.
  WalkResult search = root->walk([&](Operation *op) {
    bool found = isDecomposed(op) || (isa<math::FPowIOp>(op) && !keepFPowI);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (!search.wasInterrupted())
    return success();

  RewritePatternSet patterns(root->getContext());
  patterns.add(splitSincos).add(expandIsInf).add(expandIsNormal);
  patterns.add(expandClamp).add(expandIPowI);
  if (!keepFPowI)
    patterns.add(expandFPowI);
  return expandGreedily(root, std::move(patterns));
}

} // namespace mlir::fuse
