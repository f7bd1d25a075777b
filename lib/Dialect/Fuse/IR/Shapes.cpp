//===- Shapes.cpp - Shape inference for graph ops -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Shapes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::fuse;

std::string fuse::formatShape(ArrayRef<int64_t> shape) {
  auto sizes = llvm::map_to_vector(shape, [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  });
  return "[" + llvm::join(sizes, ", ") + "]";
}

int64_t fuse::getStaticProduct(ArrayRef<int64_t> shape) {
  return llvm::product_of(llvm::make_filter_range(shape, ShapedType::isStatic));
}

static ArrayRef<int64_t> getShape(Value value) {
  return cast<RankedTensorType>(value.getType()).getShape();
}

bool ShapeQuery::isRanked() const {
  return llvm::all_of(operands.getTypes(), llvm::IsaPred<RankedTensorType>);
}

ArrayRef<int64_t> ShapeQuery::getShape(unsigned operand) const {
  return ::getShape(operands[operand]);
}

InFlightDiagnostic ShapeQuery::emitOpError() const {
  if (op)
    return op->emitOpError();
  InFlightDiagnostic error =
      emitError(location.value_or(UnknownLoc::get(context)))
      << "'" << opName << "' op ";
  if (!location)
    error.abandon();
  return error;
}

/// The shape to which all of `shapes` broadcast. A `?` never stretches, so it
/// takes the size of any static partner but 1.
static FailureOr<SmallVector<int64_t>>
broadcastShapes(const ShapeQuery &query, ArrayRef<ArrayRef<int64_t>> shapes) {
  SmallVector<int64_t> result;
  for (ArrayRef<int64_t> shape : shapes) {
    SmallVector<int64_t> earlier = result;
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (auto [size, merged] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(result))) {
      if (size == 1 || size == merged)
        continue;
      if (merged == 1 || ShapedType::isDynamic(merged))
        merged = size;
      else if (ShapedType::isStatic(size))
        return query.emitOpError()
               << "cannot broadcast " << formatShape(earlier) << " with "
               << formatShape(shape) << ": sizes " << merged << " and " << size
               << " differ";
    }
  }
  return result;
}

/// The indices into `shape` when it broadcasts to the first loops, `loops`.
static SmallVector<AffineExpr> getBroadcastIndices(MLIRContext *context,
                                                   ArrayRef<int64_t> shape,
                                                   ArrayRef<int64_t> loops) {
  SmallVector<AffineExpr> indices;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    unsigned loop = loops.size() - shape.size() + dim;
    indices.push_back(size == 1 && loops[loop] != 1
                          ? getAffineConstantExpr(0, context)
                          : getAffineDimExpr(loop, context));
  }
  return indices;
}

FailureOr<IndexSpace> fuse::inferElementwiseSpace(const ShapeQuery &query) {
  auto shapes = llvm::map_to_vector(query.getOperands(), getShape);
  FailureOr<SmallVector<int64_t>> sizes = broadcastShapes(query, shapes);
  if (failed(sizes))
    return failure();
  IndexSpace space;
  space.sizes = *sizes;
  MLIRContext *context = query.getContext();
  for (ArrayRef<int64_t> shape : shapes)
    space.operandMaps.push_back(
        AffineMap::get(space.sizes.size(), 0,
                       getBroadcastIndices(context, shape, *sizes), context));
  return space;
}

FailureOr<IndexSpace> fuse::inferMatmulSpace(const ShapeQuery &query) {
  ArrayRef<int64_t> lhs = query.getShape(0);
  ArrayRef<int64_t> rhs = query.getShape(1);
  if (lhs.empty() || rhs.empty())
    return query.emitOpError()
           << "needs operands of rank 1 or more, but has " << formatShape(lhs)
           << " and " << formatShape(rhs);
  bool hasM = lhs.size() > 1;
  bool hasN = rhs.size() > 1;
  int64_t lhsK = lhs.back();
  int64_t rhsK = rhs.drop_back(hasN).back();
  if (failed(verifyCompatibleDims({lhsK, rhsK})))
    return query.emitOpError()
           << "cannot multiply " << formatShape(lhs) << " by "
           << formatShape(rhs) << ": the contracted sizes " << lhsK << " and "
           << rhsK << " differ";

  ArrayRef<int64_t> lhsBatch = lhs.drop_back(hasM ? 2 : 1);
  ArrayRef<int64_t> rhsBatch = rhs.drop_back(hasN ? 2 : 1);
  FailureOr<SmallVector<int64_t>> batch =
      broadcastShapes(query, {lhsBatch, rhsBatch});
  if (failed(batch))
    return failure();

  MLIRContext *context = query.getContext();
  IndexSpace space;
  space.sizes = *batch;
  space.numReductions = 1;
  auto addLoop = [&](int64_t size) {
    space.sizes.push_back(size);
    return getAffineDimExpr(space.sizes.size() - 1, context);
  };
  auto lhsIndices = getBroadcastIndices(context, lhsBatch, *batch);
  auto rhsIndices = getBroadcastIndices(context, rhsBatch, *batch);
  if (hasM)
    lhsIndices.push_back(addLoop(lhs.drop_back().back()));
  AffineExpr n = hasN ? addLoop(rhs.back()) : AffineExpr();
  AffineExpr k = addLoop(ShapedType::isDynamic(lhsK) ? rhsK : lhsK);
  lhsIndices.push_back(k);
  rhsIndices.push_back(k);
  if (hasN)
    rhsIndices.push_back(n);
  space.operandMaps = {
      AffineMap::get(space.sizes.size(), 0, lhsIndices, context),
      AffineMap::get(space.sizes.size(), 0, rhsIndices, context)};
  return space;
}

static bool overflows(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return false;
  int64_t bytes = llvm::divideCeilSigned(tensor.getElementTypeBitWidth(), 8);
  // A size of 0 is no excuse: the strides would still overflow.
  return llvm::any_of(tensor.getShape(), [&](int64_t size) {
    return size > 0 && llvm::MulOverflow(bytes, size, bytes);
  });
}

LogicalResult fuse::verifyTensorSizes(Operation *op) {
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (overflows(type))
        return op->emitOpError()
               << "uses " << type << ", whose size in bytes overflows";
  return success();
}

LogicalResult fuse::verifyIndexSpace(Operation *op, InferSpaceFn infer) {
  if (failed(verifyTensorSizes(op)))
    return failure();
  ShapeQuery query(op);
  if (!query.isRanked())
    return success();
  FailureOr<IndexSpace> space = infer(query);
  if (failed(space))
    return failure();
  auto result = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (result &&
      failed(verifyCompatibleShape(result.getShape(), space->getResultShape())))
    return op->emitOpError()
           << "has a result of shape " << formatShape(result.getShape())
           << ", but its operands give "
           << formatShape(space->getResultShape());
  return success();
}

LogicalResult
fuse::inferComponents(const ShapeQuery &query, InferSpaceFn infer,
                      Type elementType,
                      SmallVectorImpl<ShapedTypeComponents> &components) {
  if (!query.isRanked()) {
    components.emplace_back(elementType);
    return success();
  }
  FailureOr<IndexSpace> space = infer(query);
  if (failed(space))
    return failure();
  components.emplace_back(space->getResultShape(), elementType);
  return success();
}

LogicalResult
fuse::reifyResult(OpBuilder &builder, Operation *op,
                  function_ref<OpFoldResult(unsigned dim)> getDynamicSize,
                  ReifiedRankedShapedTypeDims &shapes) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return failure();
  SmallVector<OpFoldResult> &sizes = shapes.emplace_back();
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    // Callers such as `tensor.empty`'s builder take each value for a `?`.
    if (ShapedType::isDynamic(size))
      sizes.push_back(getValueOrCreateConstantIndexOp(builder, op->getLoc(),
                                                      getDynamicSize(dim)));
    else
      sizes.push_back(builder.getIndexAttr(size));
  }
  return success();
}

LogicalResult fuse::reifyIndexSpace(OpBuilder &builder, Operation *op,
                                    InferSpaceFn infer,
                                    ReifiedRankedShapedTypeDims &shapes) {
  ShapeQuery query(op);
  if (!query.isRanked())
    return failure();
  FailureOr<IndexSpace> space = infer(query);
  if (failed(space))
    return failure();
  auto getLoopSize = [&](unsigned loop) -> OpFoldResult {
    if (ShapedType::isStatic(space->sizes[loop]))
      return builder.getIndexAttr(space->sizes[loop]);
    for (auto [operand, map] :
         llvm::zip_equal(op->getOperands(), space->operandMaps))
      if (std::optional<unsigned> dim =
              map.getResultPosition(builder.getAffineDimExpr(loop)))
        return tensor::getMixedSize(builder, op->getLoc(), operand, *dim);
    llvm_unreachable("a dynamic loop gets its size from an operand");
  };
  return reifyResult(builder, op, getLoopSize, shapes);
}

bool fuse::hasOnlyStaticShapes(Operation *op) {
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return !tensor || tensor.hasStaticShape();
  };
  return llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic);
}
