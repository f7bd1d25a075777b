//===- GraphOps.cpp - Verifiers and folders of graph ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "Dialect/Fuse/IR/Products.h"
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
  return verifyIndexSpace(*this, inferMatmulSpace);
}

Type MatmulOp::getAccumulatorType() { return getSumType(*this); }

//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

LogicalResult TransposeOp::verify() {
  int64_t rank = getPermutation().size();
  auto dims = llvm::to_vector(llvm::seq(rank));
  if (!std::is_permutation(dims.begin(), dims.end(), getPermutation().begin()))
    return emitOpError() << "needs a permutation of 0 to " << rank - 1
                         << ", but has [" << getPermutation() << "]";
  return verifyIndexSpace(*this, inferTransposeSpace);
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
