//===- InsertSizeChecks.cpp - Assert that dynamic sizes agree -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/SizeResolver.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_INSERTSIZECHECKS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Visits ops in program order, and remembers what it has asserted.
class SizeChecker : OpBuilder::Listener {
public:
  explicit SizeChecker(MLIRContext *context)
      : builder(context, this), resolver(builder) {}

  LogicalResult visit(Operation *op);

private:
  /// Resolving the size of a padded or joined tensor asks for further sizes.
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      unresolved.push_back(dim);
  }

  void resolveDims();
  LogicalResult checkLoops(Operation *op, ArrayRef<AffineMap> maps);
  LogicalResult checkCast(tensor::CastOp op);
  LogicalResult checkPieces(tensor::ConcatOp op);
  void checkFit(Operation *op, AffineExpr index, ArrayRef<OpFoldResult> counts,
                OpFoldResult size);
  LogicalResult checkWindows(WindowOp op);
  LogicalResult checkSize(OpOperand &operand, int64_t dim, OpFoldResult wanted);

  OpBuilder builder;
  SizeResolver resolver;
  SmallVector<tensor::DimOp> unresolved;
  /// Sizes that are known to be equal in a block, since it has asserted so.
  llvm::EquivalenceClasses<std::pair<Block *, void *>> equalSizes;
};
} // namespace

LogicalResult SizeChecker::visit(Operation *op) {
  LogicalResult result =
      llvm::TypeSwitch<Operation *, LogicalResult>(op)
          .Case<GemmOp, linalg::LinalgOp>([&](auto kernel) {
            return kernel.hasPureTensorSemantics()
                       ? checkLoops(op, kernel.getIndexingMapsArray())
                       : success();
          })
          .Case([&](tensor::CastOp cast) { return checkCast(cast); })
          .Case([&](tensor::ConcatOp concat) { return checkPieces(concat); })
          .Case([&](WindowOp window) { return checkWindows(window); })
          .Case([&](tensor::DimOp dim) {
            unresolved.push_back(dim);
            return success();
          })
          .Default(success());
  resolveDims();
  return result;
}

void SizeChecker::resolveDims() {
  while (!unresolved.empty()) {
    tensor::DimOp dim = unresolved.pop_back_val();
    OpFoldResult size = resolver.resolve(dim.getResult());
    builder.setInsertionPoint(dim);
    Value value = getValueOrCreateConstantIndexOp(builder, dim.getLoc(), size);
    if (value != dim)
      dim.replaceAllUsesWith(value);
  }
}

LogicalResult SizeChecker::checkLoops(Operation *op, ArrayRef<AffineMap> maps) {
  SmallVector<OpFoldResult> loopSizes =
      resolver.getLoopSizes(op->getOperands(), maps);
  bool hasDynamicSizes = llvm::any_of(op->getOperandTypes(), [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && !tensor.hasStaticShape();
  });
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps))
    for (auto [dim, expr] : llvm::enumerate(map.getResults()))
      // The verifier has checked static windows.
      if (expr.getKind() == AffineExprKind::Add && hasDynamicSizes)
        checkFit(op, expr, loopSizes,
                 resolver.getSize(operand.get(), static_cast<int64_t>(dim)));
      else if (auto loop = dyn_cast<AffineDimExpr>(expr);
               loop && failed(checkSize(operand, static_cast<int64_t>(dim),
                                        loopSizes[loop.getPosition()])))
        return failure();
  return success();
}

LogicalResult SizeChecker::checkCast(tensor::CastOp op) {
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return success();
  for (int64_t dim : llvm::seq(op.getType().getRank()))
    if (!op.getType().isDynamicDim(dim) &&
        failed(checkSize(op.getSourceMutable(), dim,
                         builder.getIndexAttr(op.getType().getDimSize(dim)))))
      return failure();
  return success();
}

LogicalResult SizeChecker::checkPieces(tensor::ConcatOp op) {
  for (auto [dim, size] : llvm::enumerate(resolver.getSizes(op)))
    for (OpOperand &piece : op.getInputsMutable())
      if (dim != op.getDim() &&
          failed(checkSize(piece, static_cast<int64_t>(dim), size)))
        return failure();
  return success();
}

LogicalResult SizeChecker::checkWindows(WindowOp op) {
  SmallVector<OpFoldResult> input = resolver.getSizes(op.getInput()),
                            result = resolver.getSizes(op);
  for (int64_t dim : llvm::seq<int64_t>(input.size()))
    if (!llvm::is_contained(op.getAxes(), dim) &&
        failed(checkSize(op.getInputMutable(), dim, result[dim])))
      return failure();

  AffineExpr window, place;
  bindDims(op.getContext(), window, place);
  for (auto [index, axis] : llvm::enumerate(op.getAxes()))
    checkFit(op,
             window * op.getStrides()[index] + place * op.getDilations()[index],
             {result[axis], result[input.size() + index]}, input[axis]);
  return success();
}

/// Asserts that `index` is below `size` in the last trip of loops of `counts`
/// trips, unless there is no trip.
void SizeChecker::checkFit(Operation *op, AffineExpr index,
                           ArrayRef<OpFoldResult> counts, OpFoldResult size) {
  SmallVector<AffineExpr> bounds, lasts;
  for (unsigned loop : llvm::seq<unsigned>(counts.size())) {
    bounds.push_back(builder.getAffineSymbolExpr(loop));
    lasts.push_back(bounds.back() - 1);
  }
  bounds.insert(bounds.begin(), index.replaceDims(lasts) + 1 -
                                    builder.getAffineSymbolExpr(counts.size()));
  SmallVector<OpFoldResult> operands(counts);
  operands.push_back(size);

  builder.setInsertionPoint(op);
  Location loc = op->getLoc();
  OpFoldResult excess = affine::makeComposedFoldedAffineMin(
      builder, loc,
      AffineMap::get(0, operands.size(), bounds, op->getContext()), operands);
  if (getConstantIntValue(excess).value_or(1) <= 0)
    return;
  Value fits = arith::CmpIOp::create(
      builder, loc, arith::CmpIPredicate::sle,
      getValueOrCreateConstantIndexOp(builder, loc, excess),
      arith::ConstantIndexOp::create(builder, loc, 0));
  cf::AssertOp::create(builder, loc, fits, "the windows do not fit the input");
}

LogicalResult SizeChecker::checkSize(OpOperand &operand, int64_t dim,
                                     OpFoldResult wanted) {
  Operation *op = operand.getOwner();
  OpFoldResult size = resolver.getSize(operand.get(), dim);
  if (isEqualConstantIntOrValue(size, wanted))
    return success();
  std::optional<int64_t> knownSize = getConstantIntValue(size);
  std::optional<int64_t> knownWanted = getConstantIntValue(wanted);
  if (knownSize && knownWanted)
    return op->emitError() << "dimension " << dim << " of operand #"
                           << operand.getOperandNumber() << " has size "
                           << *knownSize << ", but must have size "
                           << *knownWanted;

  std::pair first(op->getBlock(), size.getOpaqueValue());
  std::pair second(op->getBlock(), wanted.getOpaqueValue());
  if (equalSizes.isEquivalent(first, second))
    return success();
  equalSizes.unionSets(first, second);
  builder.setInsertionPoint(op);
  assertEqualSizes(builder, op->getLoc(), size, wanted,
                   "dimension " + Twine(dim) + " of operand #" +
                       Twine(operand.getOperandNumber()) +
                       " has the wrong size");
  return success();
}

namespace {
struct InsertSizeChecksPass
    : fuse::impl::InsertSizeChecksBase<InsertSizeChecksPass> {
  void runOnOperation() override {
    SizeChecker checker(&getContext());
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) { return WalkResult(checker.visit(op)); });
    if (result.wasInterrupted())
      return signalPassFailure();

    // Even an unused `tensor.dim` would count as a user of a kernel's result.
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (op->getNumResults() == 1 &&
              op->getResult(0).getType().isIndex() && isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace
