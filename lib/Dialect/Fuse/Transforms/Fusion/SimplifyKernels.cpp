//===- SimplifyKernels.cpp - Drops what a kernel does not need ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "Support/Rewriting.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::fuse;

/// The scalar, or the constant, that every element of `tensor` equals; or null.
static OpFoldResult getUniformElement(Value tensor) {
  if (TypedAttr element = getUniformConstant(tensor))
    return element;
  Value source = skipReshapes(tensor);
  if (auto fill = source.getDefiningOp<linalg::FillOp>())
    if (fill.value().getType() == getElementTypeOrSelf(tensor))
      return fill.value();
  if (auto splat = source.getDefiningOp<tensor::SplatOp>())
    return splat.getInput();

  FailureOr<Kernel> kernel = Kernel::get(source.getDefiningOp());
  if (failed(kernel) || !kernel->isElementwise())
    return nullptr;
  Value scalar = kernel->getYielded()[cast<OpResult>(source).getResultNumber()];
  if (scalar.getParentBlock() != &kernel->getBody())
    return scalar;
  if (auto constant = scalar.getDefiningOp<arith::ConstantOp>())
    return constant.getValue();
  return nullptr;
}

/// True if `input` is unused, a scalar, uniform, or the same as an earlier one.
static bool isRedundant(const Kernel &kernel, OpOperand &input) {
  if (kernel.getArgument(input).use_empty() ||
      !isa<TensorType>(input.get().getType()) || getUniformElement(input.get()))
    return true;
  return llvm::any_of(kernel.getInputs(), [&](OpOperand &other) {
    return &other < &input && other.get() == input.get() &&
           kernel.getMap(other) == kernel.getMap(input);
  });
}

/// The redundant inputs, unless a reduction needs them for its loops' sizes.
static SmallVector<OpOperand *> findDroppableInputs(const Kernel &kernel) {
  SmallVector<OpOperand *> redundant;
  SmallVector<AffineMap> keptMaps;
  for (OpOperand &input : kernel.getInputs()) {
    if (isRedundant(kernel, input))
      redundant.push_back(&input);
    else
      keptMaps.push_back(kernel.getMap(input));
  }
  if (kernel.isReduction() && !kernel.areReductionsSizedBy(keptMaps))
    return {};
  return redundant;
}

/// The results that are used, or that a used result is computed from.
static SmallVector<OpResult> findLiveResults(const Kernel &kernel) {
  SmallVector<OpResult> results(kernel->getResults());
  if (kernel.isReduction() && !isMemoryEffectFree(kernel.getOp()))
    return results;
  SetVector<Value> needed;
  for (auto [result, scalar] : llvm::zip_equal(results, kernel.getYielded()))
    if (!result.use_empty())
      needed.insert(scalar);
  for (unsigned next = 0; kernel.isReduction() && next < needed.size();
       ++next) {
    Value scalar = needed[next];
    for (auto [init, yielded] :
         llvm::zip_equal(kernel.getInits(), kernel.getYielded()))
      if (kernel.getAccumulator(init) == scalar)
        needed.insert(yielded);
    Operation *op = scalar.getDefiningOp();
    if (op && kernel->isProperAncestor(op))
      op->walk(
          [&](Operation *part) { needed.insert_range(part->getOperands()); });
  }
  llvm::erase_if(results, [&](OpResult result) {
    return result.use_empty() &&
           !needed.contains(kernel.getAccumulator(
               kernel.getInits()[result.getResultNumber()]));
  });
  return results;
}

/// Whether a kernel that reads the results of `op` takes exponentials, as the
/// softmax of attention does.
static bool feedsExponentials(Operation *op) {
  return llvm::any_of(op->getUsers(), [](Operation *user) {
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(user))
      return feedsExponentials(user);
    FailureOr<Kernel> kernel = Kernel::get(user);
    return succeeded(kernel) && kernel->sumsExponentials();
  });
}

/// Whether `scalar` is only clamped, and rounded to a whole number.
static bool isOnlyRounded(Value scalar, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 4;
  return llvm::all_of(scalar.getUsers(), [&](Operation *user) {
    return isa<math::RoundEvenOp>(user) ||
           (isa<arith::CmpFOp, arith::SelectOp>(user) && depth < kMaxDepth &&
            isOnlyRounded(user->getResult(0), depth + 1));
  });
}

/// Whether nothing can rely on `division` being exact: it scales the argument
/// of `erf`, the scores of attention, or a product of quantized factors that is
/// quantized again.
static bool toleratesRounding(const Kernel &kernel, arith::DivFOp division) {
  if (division->hasOneUse() && isa<math::ErfOp>(*division->user_begin()))
    return true;
  if (kernel.isGemm() &&
      kernel.getBody().getArgument(0).getType().isInteger() &&
      isOnlyRounded(division))
    return true;
  return kernel.isGemm() &&
         division.getLhs() == kernel.getBody().getArgument(0) &&
         feedsExponentials(kernel.getOp());
}

static Value read(OpBuilder &rewriter, KernelBuilder &builder,
                  IndexedValue access) {
  OpFoldResult element = getUniformElement(access.value);
  if (!element)
    return builder.read(access);
  if (auto scalar = dyn_cast<Value>(element))
    return scalar;
  return arith::ConstantOp::create(rewriter, access.value.getLoc(),
                                   cast<TypedAttr>(cast<Attribute>(element)));
}

/// Rebuilds a kernel without its redundant inputs and unused results.
///
///   %y, %unused = linalg.generic ins(%x, %x, %twos) { %a + %b * %c, %a }
///
/// becomes
///
///   %y = linalg.generic ins(%x) { %a + %a * 2.0 }
///
/// Lowers: the number of operands.
static LogicalResult dropRedundantOperands(const Kernel &kernel,
                                           PatternRewriter &rewriter,
                                           Decline decline) {
  if (!kernel.isRebuildable())
    return decline("it does not write each element once");
  // A transposed splat must stay a constant, for a matmul to pack it.
  if (kernel.getMovedOperand() || kernel.getWideningCast())
    return decline("data movement folds into its consumers instead");
  SmallVector<OpResult> live = findLiveResults(kernel);
  if (live.empty())
    return decline("a kernel needs a result, to give its loops their sizes");
  SmallVector<OpOperand *> droppable = findDroppableInputs(kernel);
  if (live.size() == kernel->getNumResults() && droppable.empty())
    return decline("it needs all of its operands");

  KernelBuilder builder(kernel);
  SmallVector<Value> scalars;
  for (OpOperand &input : kernel.getInputs())
    scalars.push_back(llvm::is_contained(droppable, &input)
                          ? read(rewriter, builder, kernel.getAccess(input))
                          : builder.read(kernel.getAccess(input)));
  SmallVector<Value> yielded =
      builder.inlineBody(kernel, scalars, kernel.getIdentityMap());
  for (OpResult result : live) {
    unsigned index = result.getResultNumber();
    OpOperand &init = kernel.getInits()[index];
    builder.write(yielded[index], kernel.getAccess(init),
                  kernel.getAccumulator(init));
  }
  Operation *op = builder.create(rewriter, kernel->getLoc());
  for (auto [from, to] : llvm::zip_equal(live, op->getResults()))
    rewriter.replaceAllUsesWith(from, to);
  rewriter.eraseOp(kernel.getOp());
  return success();
}

/// Rewrites `x / c` to `x * (1 / c)` where a further rounding does no harm.
///
///   math.erf(%x / 1.4142135)
///
/// becomes
///
///   math.erf(%x * 0.70710677)
///
/// Lowers: the number of divisions that run.
static LogicalResult multiplyByReciprocal(const Kernel &kernel,
                                          PatternRewriter &rewriter,
                                          Decline decline) {
  for (arith::DivFOp division : kernel.getBody().getOps<arith::DivFOp>()) {
    APFloat divisor(0.0);
    if (!matchPattern(division.getRhs(), m_ConstantFloat(&divisor)) ||
        !toleratesRounding(kernel, division))
      continue;
    APFloat factor = APFloat::getOne(divisor.getSemantics()) / divisor;
    if (!factor.isNormal())
      continue;
    rewriter.setInsertionPoint(division);
    Value constant = arith::ConstantOp::create(
        rewriter, division.getLoc(),
        rewriter.getFloatAttr(division.getType(), factor));
    rewriter.replaceOpWithNewOp<arith::MulFOp>(division, division.getLhs(),
                                               constant);
    return success();
  }
  return decline("it has no division by a constant that may be inexact");
}

/// Folds an op in the body of a kernel, which the driver is told not to do.
///
///   linalg.generic { (%a + %b) - %b : i32 }
///
/// becomes
///
///   linalg.generic { %a }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult foldScalarOp(Operation *op, PatternRewriter &rewriter,
                                  const ControlOpFn &control) {
  Operation *kernel = op->getParentOp();
  if (!isa_and_nonnull<GemmOp, linalg::GenericOp>(kernel))
    return rewriter.notifyMatchFailure(op, "it is not in a kernel's body");
  if (control && !control(kernel))
    return rewriter.notifyMatchFailure(op, "the caller vetoed it");
  if (auto assertion = dyn_cast<cf::AssertOp>(op))
    return cf::AssertOp::canonicalize(assertion, rewriter);

  SmallVector<Value> folded;
  rewriter.startOpModification(op);
  if (failed(rewriter.tryFold(op, folded))) {
    rewriter.cancelOpModification(op);
    return rewriter.notifyMatchFailure(op, "it does not fold");
  }
  rewriter.finalizeOpModification(op);
  if (!folded.empty())
    rewriter.replaceOp(op, folded);
  return success();
}

void fuse::populateSimplifyKernelPatterns(RewritePatternSet &patterns,
                                          const ControlOpFn &control) {
  addPattern(patterns, "dropRedundantOperands", dropRedundantOperands,
             kNormalizeBenefit, control);
  addPattern(patterns, "multiplyByReciprocal", multiplyByReciprocal,
             kNormalizeBenefit, control);
  addRewrite(patterns, nullptr, foldScalarOp, control);
}
