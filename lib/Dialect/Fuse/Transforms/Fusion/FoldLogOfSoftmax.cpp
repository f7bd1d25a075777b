//===- FoldLogOfSoftmax.cpp - log(softmax(x)) becomes log_softmax(x) ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

static Value createFloatCast(OpBuilder &builder, Location loc, Value scalar,
                             Type type) {
  return convertScalarToDtype(builder, loc, scalar, type,
                              /*isUnsignedCast=*/false);
}

/// The difference `x - shift`, if `scalar` is its exponential.
static Value matchExponent(Value scalar) {
  auto exp = skipFloatCasts(scalar).getDefiningOp<math::ExpOp>();
  Value exponent = exp ? skipFloatCasts(exp.getOperand()) : nullptr;
  return exponent && exponent.getDefiningOp<arith::SubFOp>() ? exponent
                                                             : nullptr;
}

/// True if `kernel` has two results: `powers`, which holds exponentials, and
/// their sums.
static bool sumsExponentials(const Kernel &kernel, OpResult powers) {
  if (!kernel.isReduction() || kernel->getNumResults() != 2 ||
      !isMemoryEffectFree(kernel.getOp()))
    return false;
  unsigned sumIndex = 1 - powers.getResultNumber();
  Value power = kernel.getYielded()[powers.getResultNumber()];
  Value accumulator = kernel.getAccumulator(kernel.getInits()[sumIndex]);
  auto add = kernel.getYielded()[sumIndex].getDefiningOp<arith::AddFOp>();
  if (!matchExponent(power) || !accumulator || !accumulator.hasOneUse() ||
      !add || !add->hasOneUse() ||
      !llvm::is_contained(add->getOperands(), accumulator))
    return false;
  return skipFloatCasts(add.getOperand(add.getLhs() == accumulator ? 1 : 0)) ==
         skipFloatCasts(power);
}

/// True if `tensor` is a result of `sum`, or a function of just that.
static bool isFunctionOf(Value tensor, Operation *sum) {
  Operation *source = skipReshapes(tensor).getDefiningOp();
  FailureOr<Kernel> kernel = Kernel::get(source);
  if (succeeded(kernel) && kernel->isElementwise() &&
      kernel->getInputs().size() == 1)
    source = skipReshapes(kernel->getInputs().front().get()).getDefiningOp();
  return source == sum;
}

static Value createEmpty(OpBuilder &builder, Location loc, Value like,
                         Type type) {
  return tensor::EmptyOp::create(
      builder, loc, materializeSizes(builder, loc, getSizes(like)), type);
}

/// Computes again the exponents of `powers`, which `sum` writes.
static Value createExponents(OpBuilder &rewriter, const Kernel &sum,
                             OpResult powers) {
  KernelBuilder builder(sum);
  SmallVector<Value> scalars;
  for (OpOperand &input : sum.getInputs())
    scalars.push_back(builder.read(sum.getAccess(input)));
  Value exponent = matchExponent(builder.inlineBody(
      sum, scalars, sum.getIdentityMap())[powers.getResultNumber()]);
  builder.write(exponent, {createEmpty(rewriter, sum->getLoc(), powers,
                                       exponent.getType()),
                           sum.getResultMap(powers)});
  return builder.create(rewriter, sum->getLoc())->getResult(0);
}

static Value createLogarithms(OpBuilder &builder, Location loc, Value tensor,
                              Type type) {
  return linalg::MapOp::create(
             builder, loc, tensor, createEmpty(builder, loc, tensor, type),
             [&](OpBuilder &body, Location, ValueRange elements) {
               Value log = math::LogOp::create(
                   body, loc,
                   createFloatCast(body, loc, elements.front(), type));
               linalg::YieldOp::create(body, loc, log);
             })
      ->getResult(0);
}

static LogicalResult rewriteLog(const Kernel &kernel, math::LogOp log,
                                PatternRewriter &rewriter) {
  Operation *scaling = skipFloatCasts(log.getOperand()).getDefiningOp();
  if (!isa_and_present<arith::DivFOp, arith::MulFOp>(scaling))
    return failure();
  bool divides = isa<arith::DivFOp>(scaling);
  std::optional<IndexedValue> powers =
      matchRead(kernel, scaling->getOperand(0));
  std::optional<IndexedValue> scale = matchRead(kernel, scaling->getOperand(1));
  if (!powers || !scale)
    return failure();
  if (!divides && !kernel.spansBodyLoops(powers->map))
    std::swap(powers, scale);
  FailureOr<Kernel> sum = Kernel::get(powers->value.getDefiningOp());
  if (failed(sum) || !sumsExponentials(*sum, cast<OpResult>(powers->value)) ||
      kernel.spansBodyLoops(scale->map) ||
      !isFunctionOf(scale->value, sum->getOp()))
    return failure();

  Location loc = log.getLoc();
  Type type = log.getType();
  powers->value =
      createExponents(rewriter, *sum, cast<OpResult>(powers->value));
  scale->value = createLogarithms(rewriter, loc, scale->value, type);
  rewriter.setInsertionPoint(log);
  Value exponent = createFloatCast(
      rewriter, loc, appendInput(rewriter, kernel.getOp(), *powers), type);
  Value offset = appendInput(rewriter, kernel.getOp(), *scale);
  if (divides)
    rewriter.replaceOpWithNewOp<arith::SubFOp>(log, exponent, offset);
  else
    rewriter.replaceOpWithNewOp<arith::AddFOp>(log, exponent, offset);
  return success();
}

/// Rewrites `log(exp(y) / s)` to `y - log(s)`, and `log(exp(y) * s)` to
/// `y + log(s)`, where `s` comes from the sum of those exponentials. Nothing
/// then underflows, and each row takes one logarithm.
///
///   %z = linalg.generic ins(%exps, %sums) { log(%exp / %sum) }
///
/// becomes
///
///   %logs = linalg.generic ins(%sums) { log(%sum) }
///   %z = linalg.generic ins(%ys, %logs) { %y - %log }
///
/// Lowers: the number of logarithms and divisions that run.
static LogicalResult foldLogOfSoftmax(const Kernel &kernel,
                                      PatternRewriter &rewriter,
                                      Decline decline) {
  if (kernel.isGemm())
    return decline("a matmul is no part of a softmax");
  for (math::LogOp log : kernel.getBody().getOps<math::LogOp>())
    if (succeeded(rewriteLog(kernel, log, rewriter)))
      return success();
  return decline("it takes no logarithm of a softmax");
}

void fuse::populateFoldLogOfSoftmaxPatterns(RewritePatternSet &patterns,
                                            const ControlOpFn &control) {
  addPattern(patterns, "foldLogOfSoftmax", foldLogOfSoftmax, kNormalizeBenefit,
             control);
}
