//===- ExpandNarrowFloats.cpp - f16 and bf16 without a runtime ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Expr.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "Support/Rewriting.h"
#include "fuse/CodeGen/Math.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fuse {

#define GEN_PASS_DEF_EXPANDNARROWFLOATS
#include "fuse/CodeGen/Passes.h.inc"

/// How many more fraction bits f32 has than f16.
constexpr unsigned kF16Shift = 13;
/// The difference of their exponent biases, in its place in an f32.
constexpr int kF16Rebias = (127 - 15) << 23;
constexpr double kF16MinNormal = 0x1p-14;

// In these conversions, the 16 narrow bits are the low half of an i32.

static Expr extendBF16(Expr bits) { return (bits << 16).asFloat(); }

static Expr extendF16(Expr bits) {
  Expr magnitude = bits & 0x7fff;
  Expr normal = (magnitude << kF16Shift) + kF16Rebias;
  // Reading a subnormal with the least normal exponent adds a leading 1.
  Expr subnormal = (normal + (1 << 23)).asFloat() - kF16MinNormal;
  Expr result = select(magnitude < 0x0400, subnormal.asBits(), normal);
  Expr notFinite = normal + kF16Rebias;
  result = select(magnitude > 0x7bff, notFinite, result);
  return (result | ((bits ^ magnitude) << 16)).asFloat();
}

/// Adds what makes dropping `count` low bits round to nearest even.
static Expr addRoundingBias(Expr bits, unsigned count) {
  Expr isOdd = (bits >> count) & 1;
  return bits + ((1 << (count - 1)) - 1) + isOdd;
}

static Expr truncateToBF16(Expr x) {
  Expr bits = x.asBits();
  Expr rounded = addRoundingBias(bits, 16);
  // Rounding could turn a NaN into infinity or zero.
  Expr quietNaN = bits | (1 << 22);
  return select(isNaN(x), quietNaN, rounded) >> 16;
}

static Expr truncateToF16(Expr x) {
  Expr magnitude = abs(x);
  Expr normal =
      addRoundingBias(magnitude.asBits() - kF16Rebias, kF16Shift) >> kF16Shift;
  // Floats above one half are spaced as f16's subnormals are, so the sum
  // rounds.
  Expr subnormal = (magnitude + 0.5).asBits() & 0xffff;
  Expr result = select(magnitude < kF16MinNormal, subnormal, normal);
  result = select(magnitude > 0x1p16, 0x7c00, result);
  result = select(isNaN(x), 0x7e00, result);
  return result | ((x.asBits() >> 16) & 0x8000);
}

/// Truncates an f64 to the odd one of its f32 neighbours. That value is no tie
/// in a narrower type, so rounding it again equals rounding once.
static Expr roundToOddF32(Expr x) {
  Expr nearest = x.toFloat(32);
  Expr bits = nearest.asBits();
  Expr back = nearest.toFloat(64);
  Expr magnitude = abs(x);
  Expr grew = abs(back) > magnitude;
  Expr odd = select(grew, bits - 1, bits) | 1;
  return select(back == x, bits, odd).asFloat();
}

/// Whether `op` does arithmetic, other than conversions between floats.
static bool isArithmetic(Operation *op) {
  if (isa<vector::FMAOp, vector::ReductionOp>(op))
    return true;
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::ExtFOp,
              arith::SelectOp, arith::TruncFOp>(op);
}

///   %y = arith.addf %a, %b : f16
///
/// becomes
///
///   %y = arith.truncf (arith.addf (arith.extf %a), (arith.extf %b))
static LogicalResult widenArithmetic(Operation *op, PatternRewriter &rewriter,
                                     const ControlMathFn &control) {
  if (!isArithmetic(op))
    return rewriter.notifyMatchFailure(op, "not arithmetic");
  if (llvm::none_of(op->getOperandTypes(), isNarrowFloat) &&
      llvm::none_of(op->getResultTypes(), isNarrowFloat))
    return rewriter.notifyMatchFailure(op, "no f16 or bf16 value");
  if (control && !control(op))
    return rewriter.notifyMatchFailure(op, "vetoed by the caller");
  computeInF32(op, rewriter);
  return success();
}

static LogicalResult checkExpandable(Operation *op, Type narrow, Type wide,
                                     PatternRewriter &rewriter, bool isNative,
                                     const ControlMathFn &control) {
  if (!isNarrowFloat(narrow) || !isWideFloat(wide))
    return rewriter.notifyMatchFailure(
        op, "not between f16 or bf16 and f32 or f64");
  if (isNative && getElementTypeOrSelf(wide).isF32())
    return rewriter.notifyMatchFailure(op, "the target has an instruction");
  if (control && !control(op))
    return rewriter.notifyMatchFailure(op, "vetoed by the caller");
  return success();
}

static LogicalResult expandExtension(arith::ExtFOp op,
                                     PatternRewriter &rewriter, bool nativeF16,
                                     const ControlMathFn &control) {
  Type narrow = op.getIn().getType();
  bool isNative = nativeF16 && getElementTypeOrSelf(narrow).isF16();
  if (failed(checkExpandable(op, narrow, op.getType(), rewriter, isNative,
                             control)))
    return failure();

  generalizeParent(op, rewriter);
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x(context, op.getIn());
  auto extend = x.getElementType().isF16() ? extendF16 : extendBF16;
  x = isNative ? x.toFloat(32) : extend(x.asBits().toInt(32));
  unsigned width = getElementTypeOrSelf(op.getType()).getIntOrFloatBitWidth();
  rewriter.replaceOp(op, x.toFloat(width).getValue());
  return success();
}

static LogicalResult expandTruncation(arith::TruncFOp op,
                                      PatternRewriter &rewriter, bool nativeF16,
                                      const ControlMathFn &control) {
  if (op.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even) !=
      arith::RoundingMode::to_nearest_even)
    return rewriter.notifyMatchFailure(op, "does not round to nearest even");
  Type narrow = getElementTypeOrSelf(op.getType());
  bool isNative = nativeF16 && narrow.isF16();
  if (failed(checkExpandable(op, op.getType(), op.getIn().getType(), rewriter,
                             isNative, control)))
    return failure();

  generalizeParent(op, rewriter);
  ExprContext context{rewriter, op.getLoc(), /*hasFma=*/false};
  Expr x(context, op.getIn());
  if (!x.isF32())
    x = roundToOddF32(x);
  auto truncate = narrow.isF16() ? truncateToF16 : truncateToBF16;
  x = isNative ? x.cast<arith::TruncFOp>(narrow)
               : truncate(x).toInt(16).cast<arith::BitcastOp>(narrow);
  rewriter.replaceOp(op, x.getValue());
  return success();
}

namespace {

///   %y = arith.extf %x : bf16 to f32
///
/// becomes
///
///   %y = arith.bitcast (arith.shli (arith.extui (arith.bitcast %x)), 16)
struct ExpandNarrowFloatsPass
    : impl::ExpandNarrowFloatsBase<ExpandNarrowFloatsPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateExpandNarrowFloatsPatterns(patterns, {nativeF16});
    if (failed(expandGreedily(getOperation(), std::move(patterns))) ||
        failed(moveNarrowFloatsAsIntegers(getOperation())))
      signalPassFailure();
  }
};

} // namespace

void populateExpandNarrowFloatsPatterns(
    RewritePatternSet &patterns, const ExpandNarrowFloatsOptions &options,
    const ControlMathFn &control) {
  addRewrite(patterns, nullptr, widenArithmetic, control);
  addRewrite<arith::ExtFOp>(patterns, nullptr, expandExtension,
                            options.nativeF16, control);
  addRewrite<arith::TruncFOp>(patterns, nullptr, expandTruncation,
                              options.nativeF16, control);
}

} // namespace mlir::fuse
