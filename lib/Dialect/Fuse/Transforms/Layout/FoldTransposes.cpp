//===- FoldTransposes.cpp - Folds data movement into maps -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Folds.h"
#include "Dialect/Fuse/Transforms/Layout/KeepChannelsLast.h"
#include "Support/Rewriting.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

bool fuse::foldsIntoOperand(const Kernel &producer, const Kernel &consumer,
                            OpOperand &operand) {
  return producer.getMovedOperand() ||
         (consumer.isPlainFactor(operand) && producer.getWideningCast());
}

static void setUnsigned(OpOperand &factor, bool value) {
  auto gemm = cast<GemmOp>(factor.getOwner());
  if (&factor == &gemm.getLhsMutable())
    gemm.setLhsUnsigned(value);
  else
    gemm.setRhsUnsigned(value);
}

/// Checks that the gemm's own widening of `factor` can also do that of
/// `castOp`.
static LogicalResult checkWidening(Operation *castOp, OpOperand &factor,
                                   Decline decline) {
  Type narrow = castOp->getOperand(0).getType();
  if (!isa<Float16Type, BFloat16Type, Float32Type>(narrow) &&
      !(narrow.isSignlessInteger() && narrow.getIntOrFloatBitWidth() >= 8))
    return decline("a matmul cannot read the narrow type");
  auto gemm = cast<GemmOp>(factor.getOwner());
  if (isa<arith::ExtSIOp>(castOp) &&
      gemm.isUnsigned(factor.getOperandNumber()) &&
      castOp->getResult(0).getType() != gemm.getAccumulatorType())
    return decline("the value widens first with its sign and then without");
  return success();
}

FailureOr<IndexedValue> fuse::planOperandFold(const Kernel &consumer,
                                              OpOperand &operand,
                                              Decline decline) {
  FailureOr<Kernel> producer =
      Kernel::get(operand.get().getDefiningOp(), decline);
  if (failed(producer))
    return failure();
  if (!foldsIntoOperand(*producer, consumer, operand))
    return decline("the producer does more than move data");

  OpOperand *source = producer->getMovedOperand();
  if (Operation *castOp = producer->getWideningCast()) {
    if (failed(checkWidening(castOp, operand, decline)))
      return failure();
    auto argument = cast<BlockArgument>(castOp->getOperand(0));
    source = &producer->getInputs()[argument.getArgNumber()];
  }
  AffineMap loops = mapLoopsThroughTensor(
      consumer.getMap(operand), producer->getResultMap(operand.get()));
  IndexedValue access{source->get(), producer->getMap(*source).compose(loops)};
  if (failed(consumer.checkAccess(operand, access, decline)))
    return failure();
  return access;
}

/// The kernel that reads `use`, unless `use` is an init or belongs to none.
static FailureOr<Kernel> getReader(OpOperand &use) {
  FailureOr<Kernel> user = Kernel::get(use.getOwner());
  if (failed(user) || !(user->isFactor(use) || user->isInput(use)))
    return failure();
  return user;
}

/// Reads the source of a transpose, a broadcast or a widening cast directly.
///
///   %t = transpose %w
///   %y = fuse.gemm ins(%x[m, k], %t[k, n])
///
/// becomes
///
///   %y = fuse.gemm ins(%x[m, k], %w[n, k])
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult foldIntoOperand(const Kernel &consumer, OpOperand &operand,
                                     PatternRewriter &rewriter,
                                     Decline decline) {
  FailureOr<IndexedValue> access = planOperandFold(consumer, operand, decline);
  if (failed(access))
    return failure();
  Kernel producer = *Kernel::get(operand.get().getDefiningOp());
  rewriter.modifyOpInPlace(consumer.getOp(), [&] {
    consumer->setLoc(fuseLocations({producer->getLoc(), consumer->getLoc()}));
    if (Operation *castOp = producer.getWideningCast())
      setUnsigned(operand, isa<arith::ExtUIOp>(castOp));
  });
  consumer.setAccess(rewriter, operand, *access);
  return success();
}

/// Makes a kernel write its result in the order of the transpose behind it.
///
///   %a = fuse.gemm ... outs([m, n])
///   %y = transpose %a
///
/// becomes
///
///   %y = fuse.gemm ... outs([n, m])
///
/// Lowers: the number of kernels.
static LogicalResult foldIntoResult(const Kernel &transpose, OpOperand &operand,
                                    PatternRewriter &rewriter,
                                    Decline decline) {
  if (transpose.getMovedOperand() != &operand)
    return decline("the consumer does more than move data");
  // Reading with a stride is cheaper than writing with one.
  if (llvm::all_of(transpose->getUses(), [](OpOperand &use) {
        FailureOr<Kernel> reader = getReader(use);
        return succeeded(reader) &&
               succeeded(planOperandFold(*reader, use, ignoreReason));
      }))
    return decline("it folds into all of its own consumers");
  FailureOr<Merge> merge = Merge::plan(transpose, operand, decline);
  if (failed(merge))
    return failure();
  merge->apply(rewriter);
  return success();
}

/// Creates a copy of `kernel` whose result has its dimensions permuted.
static Value permuteResult(OpBuilder &rewriter, const Kernel &kernel,
                           AffineMap permutation) {
  Location loc = kernel->getLoc();
  rewriter.setInsertionPoint(kernel.getOp());
  IndexedValue init = kernel.getAccess(kernel.getInits().front());
  SmallVector<OpFoldResult> sizes = applyPermutationMap<OpFoldResult>(
      permutation, materializeSizes(rewriter, loc, getSizes(init.value)));
  Value empty = tensor::EmptyOp::create(rewriter, loc, sizes,
                                        getElementTypeOrSelf(init.value));
  KernelBuilder builder(kernel);
  SmallVector<Value> scalars;
  for (OpOperand &input : kernel.getInputs())
    scalars.push_back(builder.read(kernel.getAccess(input)));
  builder.write(
      builder.inlineBody(kernel, scalars, kernel.getIdentityMap()).front(),
      {empty, permutation.compose(init.map)});
  return builder.create(rewriter, loc)->getResult(0);
}

/// The permutation of the result's dimensions that puts them in the order
/// that all full-size inputs have, if it changes anything.
static FailureOr<AffineMap> getOrderOfInputs(const Kernel &kernel,
                                             Decline decline) {
  if (!isMemoryEffectFree(kernel.getOp()))
    return decline("the producer has a side effect");
  SmallVector<SmallVector<unsigned>> orders;
  for (OpOperand &input : kernel.getInputs())
    if (kernel.spansParallelLoops(kernel.getMap(input)))
      orders.push_back(kernel.getVaryingLoops(kernel.getMap(input)));
  AffineMap written = kernel.getMap(kernel.getInits().front());
  if (orders.empty() || !llvm::all_equal(orders) ||
      orders.front() == kernel.getVaryingLoops(written))
    return decline("the producer's inputs share no transpose");

  MLIRContext *context = kernel->getContext();
  SmallVector<unsigned> dims;
  const unsigned *loop = orders.front().begin();
  for (auto [dim, expr] : llvm::enumerate(written.getResults()))
    dims.push_back(
        kernel.getVaryingLoop(expr)
            ? *written.getResultPosition(getAffineDimExpr(*loop++, context))
            : dim);
  return AffineMap::getPermutationMap(dims, context);
}

/// Passes a transpose on through an elementwise kernel, which then reads and
/// writes in the same order, to the kernels that read its result.
///
///   %a = linalg.generic ins(%x[j, i]) outs([i, j]) { exp }
///   %y = fuse.gemm ins(%a[m, k], ...)
///
/// becomes
///
///   %a = linalg.generic ins(%x[j, i]) outs([j, i]) { exp }
///   %y = fuse.gemm ins(%a[k, m], ...)
///
/// Lowers: the distance from a change of layout to the end of the graph.
static LogicalResult sinkTranspose(const Kernel &consumer, OpOperand &operand,
                                   PatternRewriter &rewriter, Decline decline) {
  FailureOr<Kernel> producer =
      Kernel::get(operand.get().getDefiningOp(), decline);
  if (failed(producer))
    return failure();
  if (!producer->isElementwise() || producer->getMovedOperand() ||
      !producer->getOp()->hasOneUse() || producer->getInits().size() != 1)
    return decline("the producer is not elementwise with a single use");
  FailureOr<AffineMap> permutation = getOrderOfInputs(*producer, decline);
  if (failed(permutation))
    return failure();
  Value result = permuteResult(rewriter, *producer, *permutation);
  consumer.setAccess(rewriter, operand,
                     {result, permutation->compose(consumer.getMap(operand))});
  return success();
}

/// Takes a single row or column from the source of a transpose.
///
///   %t = transpose %x
///   %y = tensor.extract_slice %t[2, 0] [1, 8]
///
/// becomes
///
///   %y = tensor.extract_slice %x[0, 2] [8, 1]
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult foldIntoSlice(tensor::ExtractSliceOp op,
                                   PatternRewriter &rewriter,
                                   const ControlOperandFn &control) {
  FailureOr<Kernel> producer = Kernel::get(op.getSource().getDefiningOp());
  OpOperand *moved =
      succeeded(producer) ? producer->getMovedOperand() : nullptr;
  if (!moved || op.getType().getRank() > 1)
    return rewriter.notifyMatchFailure(op, "it is no line of moved data");
  AffineMap permutation =
      producer->getMap(*moved).compose(mapLoopsThroughTensor(
          rewriter.getMultiDimIdentityMap(op.getSourceType().getRank()),
          producer->getResultMap(op.getSource())));
  if (!permutation.isPermutation())
    return rewriter.notifyMatchFailure(op, "the movement is no transpose");
  if (control && !control(&op.getSourceMutable()))
    return rewriter.notifyMatchFailure(op, "the caller vetoed it");
  auto permute = [&](ArrayRef<OpFoldResult> values) {
    return applyPermutationMap(permutation, values);
  };
  rewriter.replaceOpWithNewOp<tensor::ExtractSliceOp>(
      op, op.getType(), moved->get(), permute(op.getMixedOffsets()),
      permute(op.getMixedSizes()), permute(op.getMixedStrides()));
  return success();
}

void fuse::populateFoldTransposePatterns(RewritePatternSet &patterns,
                                         const ControlOperandFn &control) {
  addPattern(patterns, "foldIntoOperand", foldIntoOperand, kOperandBenefit,
             control);
  addPattern(patterns, "foldIntoResult", foldIntoResult, kEpilogueBenefit,
             control);
  addPattern(patterns, "sinkTranspose", sinkTranspose, kRelayoutBenefit,
             control);
  populateChannelsLastPatterns(patterns, control);
  addRewrite<tensor::ExtractSliceOp>(patterns, nullptr, foldIntoSlice, control);
}

bool fuse::bordersMovement(OpOperand *operand) {
  FailureOr<Kernel> consumer = Kernel::get(operand->getOwner());
  FailureOr<Kernel> producer =
      Kernel::get(skipReshapes(operand->get()).getDefiningOp());
  return succeeded(consumer) && succeeded(producer) &&
         (consumer->getMovedOperand() ||
          foldsIntoOperand(*producer, *consumer, *operand));
}
