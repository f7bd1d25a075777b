//===- TosaToLinalg.cpp - TOSA through upstream's conversions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Conversion/Passes.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CONVERTTOSA
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool isTosa(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect());
}

static LogicalResult applyUpstreamPatterns(Operation *root) {
  MLIRContext *context = root->getContext();
  TypeConverter types;
  tosa::populateTosaTypeConversion(types);
  RewritePatternSet patterns(context);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  tosa::populateTosaToLinalgNamedConversionPatterns(types, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(types, &patterns);
  tosa::populateTosaToTensorConversionPatterns(types, &patterns);
  tosa::populateTosaToSCFConversionPatterns(&patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns);

  // No op is illegal, so that those that are left can be reported by name.
  ConversionTarget target(*context);
  target.addLegalOp<tosa::ConstShapeOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return isTosa(op) ? std::nullopt : std::optional(true);
  });
  // TOSA's folders copy constants.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}

/// Asserts that those indices of a gather that come from data lie in its table.
static void checkIndices(tensor::ExtractOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  for (auto [dim, index] : llvm::enumerate(op.getIndices())) {
    if (!index.getDefiningOp<arith::IndexCastOp>())
      continue;
    Value size = b.createOrFold<tensor::DimOp>(op.getTensor(), dim);
    cf::AssertOp::create(
        b, arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index, size),
        "an index is out of range");
  }
}

/// Removes a branch that stretches a tensor if one of its sizes is 1. That of a
/// `tosa.cond_if` takes its condition from a tensor instead.
static void removeStretch(scf::IfOp branch) {
  if (!branch.getCondition().getDefiningOp<arith::CmpIOp>() ||
      branch.getNumResults() != 1 || !isa<TensorType>(branch.getType(0)) ||
      !llvm::hasSingleElement(*branch.elseBlock()))
    return;
  branch.replaceAllUsesWith(branch.elseYield().getOperands());
  branch.erase();
}

/// Gives an op that a conversion made the form and semantics that it has in
/// Fuse.
static void adapt(Operation *op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    checkIndices(extract);
  else if (auto branch = dyn_cast<scf::IfOp>(op))
    removeStretch(branch);
}

/// A conversion keeps nothing of an op but its location, so a host's attributes
/// travel in that.
static void stowAttributes(Operation *op) {
  NamedAttrList attrs(llvm::to_vector(op->getDiscardableAttrs()));
  if (!attrs.empty())
    op->setLoc(FusedLoc::get(op->getContext(), op->getLoc(),
                             attrs.getDictionary(op->getContext())));
}

static void unstowAttributes(Operation *op) {
  auto stowed = dyn_cast<FusedLocWith<DictionaryAttr>>(op->getLoc());
  if (!stowed)
    return;
  op->setLoc(stowed.getLocations().front());
  if (isa<DestinationStyleOpInterface>(op))
    for (NamedAttribute attr : stowed.getMetadata())
      op->setDiscardableAttr(attr.getName(), attr.getValue());
}

/// Erases unused TOSA ops, and reports the others.
static LogicalResult checkConverted(Operation *root) {
  bool isConverted = true;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isTosa(op) && isOpTriviallyDead(op))
      op->erase();
  });
  root->walk([&](Operation *op) {
    // A shape is only ever left beside the op that is to blame.
    if (!isTosa(op) || isa<tosa::ConstShapeOp, tosa::YieldOp>(op))
      return;
    emitError(op->getLoc())
        << "cannot convert '" << op->getName() << "' of type "
        << FunctionType::get(op->getContext(), op->getOperandTypes(),
                             op->getResultTypes())
        << ": MLIR has no lowering for it with these operands";
    isConverted = false;
  });
  return success(isConverted);
}

namespace {
///   %y = tosa.matmul %a, %b, %zero, %zero
///
/// becomes
///
///   %y = linalg.batch_matmul ins(%a, %b) outs(%zeros)
struct ConvertTosaPass : fuse::impl::ConvertTosaBase<ConvertTosaPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (!getContext().getLoadedDialect<tosa::TosaDialect>() ||
        !root->walk([](Operation *op) {
               return isTosa(op) ? WalkResult::interrupt()
                                 : WalkResult::advance();
             })
             .wasInterrupted())
      return markAllAnalysesPreserved();

    DenseSet<Operation *> given;
    root->walk([&](Operation *op) {
      if (isTosa(op))
        stowAttributes(op);
      else
        given.insert(op);
    });
    if (failed(applyUpstreamPatterns(root)) || failed(checkConverted(root)))
      return signalPassFailure();
    root->walk([&](Operation *op) {
      if (!given.contains(op))
        unstowAttributes(op);
    });
    root->walk([&](Operation *op) {
      if (!given.contains(op))
        adapt(op);
    });
  }
};
} // namespace
