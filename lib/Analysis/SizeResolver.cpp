//===- SizeResolver.cpp - Tensor sizes, traced to their origin ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"

#include "Dialect/Fuse/IR/Loops.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

void fuse::assertEqualSizes(OpBuilder &builder, Location loc, OpFoldResult lhs,
                            OpFoldResult rhs, const Twine &message) {
  Value left = getValueOrCreateConstantIndexOp(builder, loc, lhs);
  Value right = getValueOrCreateConstantIndexOp(builder, loc, rhs);
  Value isEqual = arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                        left, right);
  cf::AssertOp::create(builder, loc, isEqual, builder.getStringAttr(message));
}

OpFoldResult SizeResolver::getSize(Value tensor, int64_t dim) {
  // A loop, since chains of equal sizes can be too long for the stack.
  std::pair<Value, unsigned> asked(tensor, dim), origin = asked;
  while (!sizes.contains(origin)) {
    int64_t known = getShapeOf(origin.first)[origin.second];
    if (ShapedType::isStatic(known))
      return builder.getIndexAttr(known);
    auto earlier = std::apply(findEqualDim, origin);
    if (earlier.first) {
      origin = earlier;
      continue;
    }
    OpFoldResult size = createSize(origin.first, origin.second);
    sizes[origin] = size;
  }
  OpFoldResult size = sizes.at(origin);
  return sizes[asked] = size;
}

/// Whether `op` is a graph op that a lowering will replace. Tracing sizes
/// through those would take quadratic time where a driver lowers consumers
/// first.
static bool awaitsLowering(Operation *op) {
  return isa<InferShapedTypeOpInterface>(op) &&
         isa<FuseDialect>(op->getDialect()) && !isa<WindowOp>(op);
}

namespace {
/// The multiple of each index in a sum. That of null is the constant.
struct Terms : DenseMap<Value, uint64_t> {
  void add(OpFoldResult size, uint64_t times, SizeResolver &resolver,
           unsigned depth = 4) {
    size = resolver.resolve(size);
    if (std::optional<int64_t> constant = getConstantIntValue(size)) {
      (*this)[nullptr] += *constant * times;
      return;
    }
    Operation *op = cast<Value>(size).getDefiningOp();
    std::optional<int64_t> factor = isa_and_present<arith::MulIOp>(op)
                                        ? getConstantIntValue(op->getOperand(1))
                                        : std::nullopt;
    if (depth == 0 || (!factor && !isa_and_present<arith::AddIOp>(op))) {
      (*this)[cast<Value>(size)] += times;
      return;
    }
    add(op->getOperand(0), times * factor.value_or(1), resolver, depth - 1);
    if (!factor)
      add(op->getOperand(1), times, resolver, depth - 1);
  }
};
} // namespace

/// The program's own value for the length of a concatenation or padding, or
/// null. Reshapes use that value, and must see that the length stays.
Value SizeResolver::findLength(Operation *op, int64_t dim) {
  Terms length;
  if (auto concat = dyn_cast<tensor::ConcatOp>(op);
      concat && dim == static_cast<int64_t>(concat.getDim())) {
    for (Value piece : concat.getInputs())
      length.add(getSize(piece, dim), 1, *this);
  } else if (auto pad = dyn_cast<tensor::PadOp>(op);
             pad && ShapedType::isDynamic(pad.getStaticHigh()[dim])) {
    for (OpFoldResult part :
         {pad.getMixedLowPad()[dim], getSize(pad.getSource(), dim),
          pad.getMixedHighPad()[dim]})
      length.add(part, 1, *this);
  } else {
    return nullptr;
  }
  // Sizes are computed before the first kernel.
  for (Operation *other = &op->getBlock()->front();
       other != op && other->getNumRegions() == 0;
       other = other->getNextNode()) {
    if (!isa<arith::AddIOp, arith::MaxSIOp>(other) ||
        !other->getResult(0).getType().isIndex())
      continue;
    Terms difference = length;
    difference.add(other->getResult(0), -1, *this);
    if (llvm::all_of(difference, [](auto term) { return term.second == 0; }))
      return other->getResult(0);
  }
  return nullptr;
}

OpFoldResult SizeResolver::createSize(Value tensor, int64_t dim) {
  if (OpFoldResult size = findSizeOperand(tensor, dim))
    return resolve(size);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(tensor);
  Location loc = tensor.getLoc();
  Operation *op = tensor.getDefiningOp();

  if (Value length = op ? findLength(op, dim) : nullptr)
    return length;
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
  std::optional<int64_t> dim = dimOp ? dimOp.getConstantIndex() : std::nullopt;
  if (!dim || static_cast<size_t>(*dim) >= getShapeOf(dimOp.getSource()).size())
    return getAsOpFoldResult(value);
  return getSize(dimOp.getSource(), *dim);
}

SmallVector<OpFoldResult> SizeResolver::getLoopSizes(ValueRange operands,
                                                     ArrayRef<AffineMap> maps) {
  return llvm::map_to_vector(
      findLoopDimensions(operands, maps), [&](Dimension where) {
        return where ? getSize(operands[where.operand], where.dim)
                     : OpFoldResult();
      });
}
