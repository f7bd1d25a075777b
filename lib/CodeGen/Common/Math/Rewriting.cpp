//===- Rewriting.cpp - What the passes of this library share --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Rewriting.h"

#include "Support/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::fuse {

static Type getLaneType(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getElementType() : type;
}

bool isNarrowFloat(Type type) {
  return isa<Float16Type, BFloat16Type>(getLaneType(type));
}

bool isWideFloat(Type type) {
  return isa<Float32Type, Float64Type>(getLaneType(type));
}

static Type widenIfNarrow(Type type) {
  if (!isNarrowFloat(type))
    return type;
  Type f32 = Float32Type::get(type.getContext());
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(f32) : f32;
}

void computeInF32(Operation *op, PatternRewriter &rewriter) {
  generalizeParent(op, rewriter);
  Location loc = op->getLoc();
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands)
    if (isNarrowFloat(operand.getType()))
      operand = arith::ExtFOp::create(
          rewriter, loc, widenIfNarrow(operand.getType()), operand);

  Operation *wide = rewriter.create(
      loc, op->getName().getIdentifier(), operands,
      llvm::map_to_vector(op->getResultTypes(), widenIfNarrow), op->getAttrs());

  SmallVector<Value> results(wide->getResults());
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    if (isNarrowFloat(type))
      result = arith::TruncFOp::create(rewriter, loc, type, result);
  rewriter.replaceOp(op, results);
}

void generalizeParent(Operation *op, RewriterBase &rewriter) {
  auto parent = dyn_cast_if_present<linalg::LinalgOp>(op->getParentOp());
  if (!parent ||
      isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(parent))
    return;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(parent);
  // This moves the body, so `op` stays valid.
  [[maybe_unused]] FailureOr<linalg::GenericOp> generic =
      linalg::generalizeNamedOp(rewriter, parent);
  assert(succeeded(generic) && "every named op has a generic form");
}

LogicalResult expandGreedily(Operation *root, RewritePatternSet &&patterns) {
  GreedyRewriteConfig config = getCappedConfig(root).setUseTopDownTraversal();
  if (failed(applyPatternsGreedily(root, std::move(patterns), config)))
    return root->emitError("the expansion of arithmetic did not converge");
  return success();
}

} // namespace mlir::fuse
