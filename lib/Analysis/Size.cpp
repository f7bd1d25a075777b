//===- Size.cpp - Where the size of a dimension comes from ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Size.h"

#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

ArrayRef<int64_t> fuse::getShapeOf(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getShape() : ArrayRef<int64_t>();
}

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

OpFoldResult fuse::findSizeOperand(Value shaped, unsigned dim) {
  if (!shaped.getDefiningOp())
    return {};
  unsigned index = cast<ShapedType>(shaped.getType()).getDynamicDimIndex(dim);
  return llvm::TypeSwitch<Operation *, OpFoldResult>(shaped.getDefiningOp())
      .Case<tensor::EmptyOp, memref::AllocOp>(
          [&](auto op) { return op.getDynamicSizes()[index]; })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp, memref::ViewOp>(
          [&](auto op) { return op.getSizes()[index]; })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto op) { return op.getMixedOutputShape()[dim]; })
      .Case(
          [&](memref::ReinterpretCastOp op) { return op.getMixedSizes()[dim]; })
      .Default(OpFoldResult());
}

static Value getShapeSource(Value shaped);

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

/// The ranked operand whose shape the result `shaped` has, if there is one.
static Value getShapeSource(Value shaped) {
  auto result = dyn_cast<OpResult>(shaped);
  if (!result)
    return {};
  Operation *op = result.getOwner();
  if (auto producer = dyn_cast<DestinationStyleOpInterface>(op))
    return producer.getTiedOpOperand(result)->get();
  if (isa<tensor::CastOp, tensor::BitcastOp, memref::CastOp>(op) ||
      op->hasTrait<OpTrait::Elementwise>())
    for (Value operand : op->getOperands())
      if (isa<RankedTensorType, MemRefType>(operand.getType()))
        return operand;
  auto loop = dyn_cast<scf::ForOp>(op);
  unsigned index = result.getResultNumber();
  if (loop && takesShapeFrom(loop.getYieldedValues()[index],
                             loop.getRegionIterArg(index)))
    return loop.getInitArgs()[index];
  return {};
}

/// The dimensions, but for those of size 1, that were collapsed into `dim`.
static ReassociationIndices getCollapsedDims(Value shaped, unsigned dim) {
  ReassociationIndices group;
  if (auto collapse = shaped.getDefiningOp<tensor::CollapseShapeOp>())
    group = collapse.getReassociationIndices()[dim];
  else if (auto collapse = shaped.getDefiningOp<memref::CollapseShapeOp>())
    group = collapse.getReassociationIndices()[dim];
  llvm::erase_if(group, [&](int64_t part) {
    return getShapeOf(shaped.getDefiningOp()->getOperand(0))[part] == 1;
  });
  return group;
}

std::pair<Value, unsigned> fuse::findEqualDim(Value shaped, unsigned dim) {
  if (auto first = getFirstAppearance(shaped, dim);
      first != std::pair(shaped, dim))
    return first;
  if (ReassociationIndices group = getCollapsedDims(shaped, dim);
      group.size() == 1)
    return {shaped.getDefiningOp()->getOperand(0), group.front()};
  return {getShapeSource(shaped), dim};
}

Size Size::ofDim(Value shaped, unsigned dim) {
  if (int64_t size = getShapeOf(shaped)[dim]; ShapedType::isStatic(size))
    return Size(size);
  while (true) {
    if (OpFoldResult index = findSizeOperand(shaped, dim))
      return ofIndex(index);
    // A size that only the source knows to be static still counts as dynamic.
    auto [source, sourceDim] = findEqualDim(shaped, dim);
    if (!source || ShapedType::isStatic(getShapeOf(source)[sourceDim]))
      return Size(shaped, dim);
    shaped = source;
    dim = sourceDim;
  }
}

Size Size::ofIndex(OpFoldResult index) {
  auto value = dyn_cast<Value>(index);
  if (!value)
    return Size(*getConstantIntValue(index));
  if (auto dimOp = value.getDefiningOp<ShapedDimOpInterface>()) {
    ArrayRef<int64_t> shape = getShapeOf(dimOp.getShapedValue());
    std::optional<int64_t> dim = getConstantIntValue(dimOp.getDimension());
    if (dim && static_cast<size_t>(*dim) < shape.size() &&
        ShapedType::isDynamic(shape[*dim]))
      return ofDim(dimOp.getShapedValue(), *dim);
  }
  return Size(value, 0);
}

Sizes Size::getFactors() const {
  assert(isDynamic() && "a static size has no source");
  return llvm::map_to_vector<4>(
      getCollapsedDims(source, dim), [&](int64_t part) {
        return ofDim(source.getDefiningOp()->getOperand(0), part);
      });
}

OpFoldResult Size::materialize(OpBuilder &builder, Location loc) const {
  if (!isDynamic())
    return builder.getIndexAttr(constant);
  if (source.getType().isIndex())
    return source;
  Sizes factors = getFactors();
  if (factors.empty())
    return linalg::createOrFoldDimOp(builder, loc, source, dim);
  OpFoldResult product = builder.getIndexAttr(1);
  for (Size factor : factors)
    product =
        multiplySizes(builder, loc, product, factor.materialize(builder, loc));
  return getValueOrCreateConstantIndexOp(builder, loc, product);
}
