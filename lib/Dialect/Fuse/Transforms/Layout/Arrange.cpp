//===- Arrange.cpp - Operands with maps, as operands of graph ops ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/Arrange.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::fuse;

IndexedValue fuse::skipMovement(IndexedValue access) {
  while (auto op = access.value.getDefiningOp<linalg::LinalgOp>()) {
    auto moved =
        dyn_cast<BlockArgument>(op.getBlock()->getTerminator()->getOperand(0));
    AffineMap written = op.getIndexingMapsArray().back();
    if (op->getNumResults() != 1 || !written.isPermutation() || !moved ||
        moved.getOwner() != op.getBlock() ||
        !llvm::hasSingleElement(*op.getBlock()) ||
        moved.getArgNumber() >= op.getNumDpsInputs())
      break;
    OpOperand *source = op.getMatchingOpOperand(moved);
    access = {source->get(), op.getMatchingIndexingMap(source)
                                 .compose(inversePermutation(written))
                                 .compose(access.map)};
  }
  return access;
}

Value fuse::reshapeTo(ImplicitLocOpBuilder &b, Value tensor,
                      ArrayRef<int64_t> shape) {
  if (getShapeOf(tensor) == shape)
    return tensor;
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(getShapeOf(tensor)))
    if (ShapedType::isDynamic(size))
      sizes.push_back(tensor::DimOp::create(b, tensor, dim));
  return ReshapeOp::create(b, cast<ShapedType>(tensor.getType()).clone(shape),
                           tensor, sizes);
}

Value fuse::arrange(ImplicitLocOpBuilder &b, IndexedValue access,
                    ArrayRef<AffineExpr> loops) {
  auto [tensor, map] = skipMovement(access);
  if (!isa<TensorType>(tensor.getType()))
    return nullptr;
  SmallVector<int64_t> sizes, places;
  bool isAligned = map.getNumResults() <= loops.size();
  for (auto [dim, expr, size] :
       llvm::enumerate(map.getResults(), getShapeOf(tensor))) {
    if (size == 1)
      continue;
    int64_t place = llvm::find(loops, expr) - loops.begin();
    if (place == llvm::size(loops) || llvm::is_contained(places, place))
      return nullptr;
    isAligned &= loops.size() - place == map.getNumResults() - dim;
    sizes.push_back(size);
    places.push_back(place);
  }
  if (isAligned)
    return tensor;

  auto order = llvm::to_vector(llvm::seq<int64_t>(places.size()));
  llvm::sort(order, [&](int64_t lhs, int64_t rhs) {
    return places[lhs] < places[rhs];
  });
  if (!llvm::is_sorted(order))
    tensor = TransposeOp::create(b,
                                 cast<ShapedType>(tensor.getType())
                                     .clone(applyPermutation(sizes, order)),
                                 reshapeTo(b, tensor, sizes), order);
  SmallVector<int64_t> shape(loops.size(), 1);
  for (auto [place, size] : llvm::zip_equal(places, sizes))
    shape[place] = size;
  // A factor of a matmul must keep its last two dimensions.
  ArrayRef<int64_t> kept = shape;
  while (kept.size() > 2 && kept.front() == 1)
    kept = kept.drop_front();
  return reshapeTo(b, tensor, kept);
}
