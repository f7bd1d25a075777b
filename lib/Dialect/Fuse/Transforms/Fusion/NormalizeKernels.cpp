//===- NormalizeKernels.cpp - One form for every kernel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "Support/Rewriting.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"

using namespace mlir;
using namespace mlir::fuse;

/// Turns `linalg.reduce`, or a named op without reductions, into a generic. A
/// fill stays, since it says more than its generic would.
///
///   linalg.exp ins(%x) outs(%e)
///
/// becomes
///
///   linalg.generic ins(%x) outs(%e) { math.exp %in }
///
/// Lowers: the number of named ops.
static LogicalResult generalizeNamedOp(Operation *any,
                                       PatternRewriter &rewriter,
                                       const ControlOpFn &control) {
  auto op = dyn_cast<linalg::LinalgOp>(any);
  if (!op || isa<linalg::GenericOp, linalg::FillOp>(op) ||
      !op.hasPureTensorSemantics() ||
      (op.getNumReductionLoops() != 0 && !isa<linalg::ReduceOp>(op)))
    return rewriter.notifyMatchFailure(
        any, "it is no named elementwise op or plain reduction");
  if (control && !control(op))
    return rewriter.notifyMatchFailure(op, "the caller vetoed it");
  return linalg::generalizeNamedOp(rewriter, op);
}

static void moveToInputs(RewriterBase &rewriter, linalg::GenericOp op,
                         OpOperand &init, Value empty) {
  IndexedValue source{init.get(), op.getMatchingIndexingMap(&init)};
  BlockArgument oldArgument = op.getMatchingBlockArgument(&init);
  rewriter.modifyOpInPlace(op, [&] { init.set(empty); });
  rewriter.replaceAllUsesWith(oldArgument, appendInput(rewriter, op, source));
}

/// Gives an empty init to a kernel that overwrites every element. What it read
/// from the old init, it reads from a new input.
///
///   linalg.generic ins(%x) outs(%y) { %in + %out }
///
/// becomes
///
///   linalg.generic ins(%x, %y) outs(%empty) { %in0 + %in1 }
///
/// Lowers: the number of inits that are not empty.
static LogicalResult detachInit(const Kernel &kernel, PatternRewriter &rewriter,
                                Decline decline) {
  auto generic = dyn_cast<linalg::GenericOp>(kernel.getOp());
  if (generic && generic.getNumReductionLoops() != 0)
    return decline("a reduction starts from its init");
  for (OpOperand &init : kernel.getInits()) {
    bool isRead = generic && !kernel.getArgument(init).use_empty();
    if (!kernel.spansParallelLoops(kernel.getMap(init)) ||
        (!isRead && init.get().getDefiningOp<tensor::EmptyOp>()))
      continue;
    Value empty = createEmptyLike(rewriter, kernel->getLoc(), init.get());
    if (isRead)
      moveToInputs(rewriter, generic, init, empty);
    else
      kernel.setAccess(rewriter, init, {empty, kernel.getMap(init)});
    return success();
  }
  return decline("its inits are empty already");
}

/// Reads the source of a `tensor.cast` directly.
///
///   %c = tensor.cast %x : tensor<8xf32> to tensor<?xf32>
///   linalg.generic ins(%c)
///
/// becomes
///
///   linalg.generic ins(%x)
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult readThroughCast(const Kernel &kernel,
                                     PatternRewriter &rewriter,
                                     Decline decline) {
  for (OpOperand &operand : kernel.getReads()) {
    auto castOp = operand.get().getDefiningOp<tensor::CastOp>();
    if (!castOp || !isa<RankedTensorType>(castOp.getSource().getType()))
      continue;
    // A static size is given up only for the chance of a fusion.
    IndexedValue access{castOp.getSource(), kernel.getMap(operand)};
    bool mayFuse = kernel.isInput(operand) &&
                   succeeded(Kernel::get(access.value.getDefiningOp()));
    if ((mayFuse || tensor::canFoldIntoConsumerOp(castOp)) &&
        succeeded(kernel.checkAccess(operand, access, decline))) {
      kernel.setAccess(rewriter, operand, access);
      return success();
    }
  }
  return decline("it reads no cast that it can skip");
}

/// Replaces a result that is an unchanged copy of an input by that input.
///
///   %y = linalg.generic ins(%x[i, j]) outs([i, j]) { %in }
///   return %y
///
/// becomes
///
///   return %x
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult forwardCopy(const Kernel &kernel,
                                 PatternRewriter &rewriter, Decline decline) {
  if (!kernel.isGemm() && !kernel.isElementwise())
    return decline("a reduction copies nothing");
  for (auto [result, scalar] :
       llvm::zip_equal(kernel->getResults(), kernel.getYielded())) {
    for (OpOperand &input : kernel.getInputs()) {
      Value source = input.get();
      if (result.use_empty() || kernel.getArgument(input) != scalar ||
          !tensor::CastOp::areCastCompatible(source.getType(),
                                             result.getType()) ||
          !kernel.areEquivalent(kernel.getMap(input),
                                kernel.getResultMap(result)))
        continue;
      if (source.getType() != result.getType())
        source = tensor::CastOp::create(rewriter, kernel->getLoc(),
                                        result.getType(), source);
      rewriter.replaceAllUsesWith(result, source);
      if (isOpTriviallyDead(kernel.getOp()))
        rewriter.eraseOp(kernel.getOp());
      return success();
    }
  }
  return decline("no result is a copy of an input");
}

static Value createShortcut(OpBuilder &builder, Value source, Operation *op) {
  std::optional<ShapeMatch> match = matchShapes(source, op->getResult(0));
  if (!match)
    return nullptr;
  auto from = cast<RankedTensorType>(source.getType());
  auto to = cast<RankedTensorType>(op->getResult(0).getType());
  if (from == to && match->isOneToOne())
    return source;
  if (!from.hasStaticShape() || !to.hasStaticShape())
    return nullptr;
  auto groups = getReassociationIndicesForReshape(from, to);
  if (!groups)
    return nullptr;
  if (from.getRank() > to.getRank())
    return tensor::CollapseShapeOp::create(builder, op->getLoc(), to, source,
                                           *groups);
  return tensor::ExpandShapeOp::create(builder, op->getLoc(), to, source,
                                       *groups);
}

/// Replaces a chain of reshapes by one of its own values, or by one reshape.
/// Upstream's patterns take equal types for equal dynamic sizes.
///
///   %a = tensor.collapse_shape %x : 2x3x4 into 24
///   %y = tensor.expand_shape %a : 24 into 6x4
///
/// becomes
///
///   %y = tensor.collapse_shape %x : 2x3x4 into 6x4
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult shortenReshapes(Operation *op, PatternRewriter &rewriter) {
  SmallVector<Operation *> chain = getReshapeChain(op->getResult(0));
  for (Operation *first : llvm::reverse(llvm::drop_begin(chain))) {
    if (Value shortcut = createShortcut(rewriter, first->getOperand(0), op)) {
      rewriter.replaceOp(op, shortcut);
      return success();
    }
  }
  return rewriter.notifyMatchFailure(op, "no shorter chain gives its shape");
}

/// Removes a padding or slice that changes nothing, as `linalg.pack` and
/// `linalg.unpack` leave where their tiles divide the sizes.
///
///   %y = tensor.pad %x low[0, 0] high[0, 0]
///
/// becomes
///
///   %x
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult forwardWholeTensor(Operation *op,
                                        PatternRewriter &rewriter) {
  auto pad = dyn_cast<tensor::PadOp>(op);
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  bool isWhole =
      pad ? pad.hasZeroLowPad() && pad.hasZeroHighPad() && !pad.getNofold()
          : slice.hasZeroOffset() && slice.hasUnitStride() &&
                slice.getType().hasStaticShape();
  if (!isWhole || op->getOperand(0).getType() != op->getResult(0).getType())
    return rewriter.notifyMatchFailure(op, "it changes the tensor");
  rewriter.replaceOp(op, op->getOperand(0));
  return success();
}

void fuse::populateNormalizeKernelPatterns(RewritePatternSet &patterns,
                                           const ControlOpFn &control) {
  addPattern(patterns, "detachInit", detachInit, kNormalizeBenefit, control);
  addPattern(patterns, "readThroughCast", readThroughCast, kNormalizeBenefit,
             control);
  addPattern(patterns, "forwardCopy", forwardCopy, kNormalizeBenefit, control);
  addRewrite(patterns, nullptr, generalizeNamedOp, control);
  addRewrite<tensor::ExtractSliceOp, tensor::PadOp>(patterns, control,
                                                    forwardWholeTensor);
  addRewrite<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(patterns, control,
                                                             shortenReshapes);
}
