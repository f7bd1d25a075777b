//===- SizeResolver.cpp - Tensor sizes, traced to their origin ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

using namespace mlir;
using namespace mlir::fuse;

OpFoldResult fuse::multiplySizes(OpBuilder &builder, Location loc,
                                 OpFoldResult lhs, OpFoldResult rhs) {
  if (isOneInteger(lhs))
    return rhs;
  if (isOneInteger(rhs))
    return lhs;
  Value left = getValueOrCreateConstantIndexOp(builder, loc, lhs);
  Value right = getValueOrCreateConstantIndexOp(builder, loc, rhs);
  return getAsOpFoldResult(
      builder.createOrFold<arith::MulIOp>(loc, left, right));
}

void fuse::assertEqualSizes(OpBuilder &builder, Location loc, OpFoldResult lhs,
                            OpFoldResult rhs, const Twine &message) {
  Value left = getValueOrCreateConstantIndexOp(builder, loc, lhs);
  Value right = getValueOrCreateConstantIndexOp(builder, loc, rhs);
  Value isEqual = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                        left, right);
  cf::AssertOp::create(builder, loc, isEqual, builder.getStringAttr(message));
}

static Value getShapeSource(Value tensor);

/// True if `tensor` has the shape of `origin`, whichever branches run.
static bool takesShapeFrom(Value tensor, Value origin) {
  for (; tensor && tensor != origin; tensor = getShapeSource(tensor)) {
    auto branch = tensor.getDefiningOp<scf::IfOp>();
    if (!branch)
      continue;
    // Asking that one branch change nothing keeps the search linear.
    unsigned index = cast<OpResult>(tensor).getResultNumber();
    return branch.elseYield().getOperand(index) == origin &&
           takesShapeFrom(branch.thenYield().getOperand(index), origin);
  }
  return tensor == origin;
}

Value fuse::getUpdatedTensor(Value tensor) {
  auto loop = tensor.getDefiningOp<scf::ForOp>();
  if (!loop)
    return {};
  unsigned index = cast<OpResult>(tensor).getResultNumber();
  return takesShapeFrom(loop.getYieldedValues()[index],
                        loop.getRegionIterArg(index))
             ? loop.getInitArgs()[index]
             : Value();
}

/// The ranked operand whose shape the result `tensor` has, if there is one.
static Value getShapeSource(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (auto producer = dyn_cast_if_present<DestinationStyleOpInterface>(op))
    return producer.getTiedOpOperand(cast<OpResult>(tensor))->get();
  if (isa_and_present<tensor::CastOp, tensor::BitcastOp>(op) ||
      (op && op->hasTrait<OpTrait::Elementwise>()))
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType>(operand.getType()))
        return operand;
  return getUpdatedTensor(tensor);
}

OpFoldResult SizeResolver::getSize(Value tensor, int64_t dim) {
  int64_t known = cast<ShapedType>(tensor.getType()).getDimSize(dim);
  if (ShapedType::isStatic(known))
    return builder.getIndexAttr(known);
  if (OpFoldResult size = sizes.lookup({tensor, dim}))
    return size;

  // A loop, since such chains can be too long for the stack.
  Value origin = tensor;
  while (Value source = getShapeSource(origin)) {
    origin = source;
    if (sizes.contains({origin, dim}) ||
        !cast<ShapedType>(origin.getType()).isDynamicDim(dim))
      break;
  }
  OpFoldResult size =
      origin == tensor ? createSize(tensor, dim) : getSize(origin, dim);
  sizes[{tensor, dim}] = size;
  return size;
}

/// Whether `op` is a graph op that a lowering will replace. Tracing sizes
/// through those would take quadratic time where a driver lowers consumers
/// first.
static bool awaitsLowering(Operation *op) {
  return isa<InferShapedTypeOpInterface>(op) &&
         isa<FuseDialect>(op->getDialect()) && !isa<WindowOp>(op);
}

OpFoldResult SizeResolver::createSize(Value tensor, int64_t dim) {
  if (auto [first, firstDim] = getFirstAppearance(tensor, dim);
      first != tensor || firstDim != dim)
    return getSize(first, firstDim);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(tensor);
  Location loc = tensor.getLoc();
  Operation *op = tensor.getDefiningOp();

  if (auto empty = dyn_cast_if_present<tensor::EmptyOp>(op))
    return resolve(empty.getDynamicSize(dim));
  if (auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(op))
    return resolve(expand.getMixedOutputShape()[dim]);
  if (auto collapse = dyn_cast_if_present<tensor::CollapseShapeOp>(op)) {
    OpFoldResult product = builder.getIndexAttr(1);
    ReassociationIndices group = collapse.getReassociationIndices()[dim];
    for (int64_t part : group)
      product = multiplySizes(builder, loc, product,
                              getSize(collapse.getSrc(), part));
    return product;
  }
  if (isa_and_present<ReifyRankedShapedTypeOpInterface>(op) &&
      !awaitsLowering(op)) {
    FailureOr<OpFoldResult> size = reifyDimOfResult(
        builder, op, static_cast<int>(cast<OpResult>(tensor).getResultNumber()),
        static_cast<int>(dim));
    if (succeeded(size))
      return resolve(*size);
  }
  return getAsOpFoldResult(
      builder.createOrFold<tensor::DimOp>(loc, tensor, dim));
}

SmallVector<OpFoldResult> SizeResolver::getSizes(Value tensor) {
  return llvm::map_to_vector(
      llvm::seq(cast<ShapedType>(tensor.getType()).getRank()),
      [&](int64_t dim) { return getSize(tensor, dim); });
}

OpFoldResult SizeResolver::resolve(OpFoldResult size) {
  auto value = dyn_cast<Value>(size);
  if (!value)
    return size;
  auto dimOp = value.getDefiningOp<tensor::DimOp>();
  if (!dimOp)
    return getAsOpFoldResult(value);
  auto type = dyn_cast<RankedTensorType>(dimOp.getSource().getType());
  std::optional<int64_t> dim = dimOp.getConstantIndex();
  if (!type || !dim || *dim < 0 || *dim >= type.getRank())
    return size;
  return getSize(dimOp.getSource(), *dim);
}

SmallVector<OpFoldResult> SizeResolver::getLoopSizes(ValueRange operands,
                                                     ArrayRef<AffineMap> maps) {
  SmallVector<OpFoldResult> loops(maps.front().getNumDims());
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(expr);
      if (!loop)
        continue;
      OpFoldResult &size = loops[loop.getPosition()];
      if (!size || !cast<ShapedType>(operand.getType()).isDynamicDim(dim))
        size = getSize(operand, dim);
    }
  }
  return loops;
}
