//===- GraphOps.cpp - Shapes and folders of graph ops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "Dialect/Fuse/IR/Products.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

//===----------------------------------------------------------------------===//
// MatmulOp
//===----------------------------------------------------------------------===//

LogicalResult MatmulOp::verify() {
  if (failed(verifyFactorTypes(*this)))
    return failure();
  return verifyShapes();
}

FailureOr<IndexSpace> MatmulOp::inferSpace(const ShapeQuery &query, Adaptor) {
  return inferMatmulSpace(query);
}

Type MatmulOp::getAccumulatorType() { return getSumType(*this); }

//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

static LogicalResult verifyPermutation(const ShapeQuery &query,
                                       ArrayRef<int64_t> permutation) {
  int64_t rank = permutation.size();
  auto dims = llvm::to_vector(llvm::seq(rank));
  if (!std::is_permutation(dims.begin(), dims.end(), permutation.begin()))
    return query.emitOpError() << "needs a permutation of 0 to " << rank - 1
                               << ", but has [" << permutation << "]";
  return success();
}

LogicalResult TransposeOp::verify() {
  if (failed(verifyPermutation(ShapeQuery(*this), getPermutation())))
    return failure();
  return verifyShapes();
}

FailureOr<IndexSpace> TransposeOp::inferSpace(const ShapeQuery &query,
                                              Adaptor adaptor) {
  if (!adaptor.getPermutationAttr())
    return query.emitOpError() << "requires attribute 'permutation'";
  ArrayRef<int64_t> shape = query.getShape(0);
  ArrayRef<int64_t> permutation = adaptor.getPermutation();
  if (failed(verifyPermutation(query, permutation)))
    return failure();
  if (permutation.size() != shape.size())
    return query.emitOpError()
           << "has a permutation of " << permutation.size()
           << " dimensions, but an input of shape " << formatShape(shape);
  IndexSpace space;
  space.sizes = applyPermutation(shape, permutation);
  space.operandMaps = {AffineMap::getMultiDimMapWithTargets(
      shape.size(),
      llvm::to_vector_of<unsigned>(invertPermutationVector(permutation)),
      query.getContext())};
  return space;
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  if (isIdentityPermutation(getPermutation()) &&
      getInput().getType() == getType())
    return getInput();
  auto producer = getInput().getDefiningOp<TransposeOp>();
  if (producer && producer.getInput().getType() == getType() &&
      llvm::equal(invertPermutationVector(producer.getPermutation()),
                  getPermutation()))
    return producer.getInput();
  return {};
}

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

/// Whether some values of its `?`s give `type` exactly `count` elements.
static bool canHold(RankedTensorType type, int64_t count) {
  int64_t known = getStaticProduct(type.getShape());
  return type.hasStaticShape() || known == 0 ? known == count
                                             : count % known == 0;
}

/// The number of elements of `type`, if no `?` can change it.
static std::optional<int64_t> getFixedCount(RankedTensorType type) {
  int64_t known = getStaticProduct(type.getShape());
  if (type.hasStaticShape() || known == 0)
    return known;
  return std::nullopt;
}

LogicalResult ReshapeOp::verify() {
  if (failed(verifyTensorSizes(*this)))
    return failure();
  auto result = dyn_cast<RankedTensorType>(getType());
  if (!result)
    return success();

  size_t numDynamic = result.getNumDynamicDims();
  bool isInferred = numDynamic == 1 && getSizes().empty();
  if (!isInferred && getSizes().size() != numDynamic)
    return emitOpError() << "needs " << numDynamic << " sizes for the shape "
                         << formatShape(result.getShape()) << ", but has "
                         << getSizes().size();
  if (isInferred && getFixedCount(result))
    return emitOpError() << "cannot infer the '?' in "
                         << formatShape(result.getShape())
                         << ", since another size is 0";

  auto input = dyn_cast<RankedTensorType>(getInput().getType());
  if (!input)
    return success();
  for (auto [fixed, other] :
       {std::pair(input, result), std::pair(result, input)}) {
    std::optional<int64_t> count = getFixedCount(fixed);
    if (count && !canHold(other, *count))
      return emitOpError() << "cannot fit the " << *count << " elements of "
                           << formatShape(fixed.getShape()) << " to "
                           << formatShape(other.getShape());
  }
  return success();
}

LogicalResult ReshapeOp::inferReturnTypeComponents(
    MLIRContext *, std::optional<Location>, ValueShapeRange operands,
    DictionaryAttr, OpaqueProperties, RegionRange,
    SmallVectorImpl<ShapedTypeComponents> &components) {
  // Only the result type tells the shape.
  components.emplace_back(getElementTypeOrSelf(operands.front()));
  return success();
}

/// The size of the only `?` of the result of `op`.
static OpFoldResult createInferredSize(OpBuilder &builder, ReshapeOp op) {
  Location loc = op.getLoc();
  Value count = arith::ConstantIndexOp::create(builder, loc, 1);
  for (OpFoldResult size : tensor::getMixedSizes(builder, loc, op.getInput()))
    count = builder.createOrFold<arith::MulIOp>(
        loc, count, getValueOrCreateConstantIndexOp(builder, loc, size));
  Value known = arith::ConstantIndexOp::create(
      builder, loc, getStaticProduct(op.getType().getShape()));
  return builder.createOrFold<arith::DivUIOp>(loc, count, known);
}

LogicalResult
ReshapeOp::reifyResultShapes(OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes) {
  if (getSizes().empty() && !cast<ShapedType>(getType()).hasStaticShape() &&
      !getInput().getType().hasRank())
    return failure();
  auto getSize = [&](unsigned dim) -> OpFoldResult {
    if (getSizes().empty())
      return createInferredSize(builder, *this);
    return getSizes()[cast<ShapedType>(getType()).getDynamicDimIndex(dim)];
  };
  return reifyResult(builder, *this, getSize, shapes);
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  // Explicit sizes may move elements between dimensions, or need a check.
  if (getSizes().empty() && getType().hasRank() &&
      getInput().getType() == getType())
    return getInput();
  return {};
}

//===----------------------------------------------------------------------===//
// CastOp
//===----------------------------------------------------------------------===//

OpFoldResult CastOp::fold(FoldAdaptor) {
  if (getInput().getType() == getType())
    return getInput();
  return {};
}
