//===- TiedWeights.cpp - Weights that repeat a gathered table -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/TiedWeights.h"

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Kernel.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::fuse;

static bool isLargeMatrix(arith::ConstantOp constant) {
  auto type =
      constant ? dyn_cast<RankedTensorType>(constant.getType()) : nullptr;
  return type && type.getRank() == 2 &&
         static_cast<uint64_t>(type.getNumElements()) > kSmallElements;
}

/// Whether `copy` has the bits of `table`, or of its transpose.
static bool isCopy(Value copy, Value table, bool isTransposed) {
  int64_t rows = getShapeOf(table)[0], columns = getShapeOf(table)[1];
  Type element = getElementTypeOrSelf(table);
  if (copy.getType() != RankedTensorType::get({isTransposed ? columns : rows,
                                               isTransposed ? rows : columns},
                                              element))
    return false;
  std::optional<ConstantData> own = ConstantData::get(copy),
                              other = ConstantData::get(table);
  if (!own || !other || own->isSplat() || other->isSplat())
    return false;
  ArrayRef<char> ownBytes = own->getBytes(), otherBytes = other->getBytes();
  if (!isTransposed)
    return ownBytes == otherBytes;
  size_t size = ConstantData::getElementSize(element);
  for (int64_t row : llvm::seq(rows))
    for (int64_t column : llvm::seq(columns))
      if (ownBytes.slice((column * rows + row) * size, size) !=
          otherBytes.slice((row * columns + column) * size, size))
        return false;
  return true;
}

static void tie(GemmOp gemm, OpOperand &factor,
                ArrayRef<arith::ConstantOp> tables, RewriterBase &rewriter) {
  auto copy = factor.get().getDefiningOp<arith::ConstantOp>();
  if (!isLargeMatrix(copy) || llvm::is_contained(tables, copy))
    return;
  for (arith::ConstantOp table : tables) {
    for (bool isTransposed : {false, true}) {
      if (table->getBlock() != copy->getBlock() ||
          !isCopy(copy, table, isTransposed))
        continue;
      if (copy->isBeforeInBlock(table))
        rewriter.moveOpBefore(table, copy);
      AffineMap map = gemm.getMatchingIndexingMap(&factor);
      Kernel::get(gemm)->setAccess(
          rewriter, factor,
          {table, isTransposed ? map.getSubMap({1, 0}) : map});
      if (copy->use_empty())
        rewriter.eraseOp(copy);
      return;
    }
  }
}

void fuse::tieWeights(Operation *root, RewriterBase &rewriter) {
  SetVector<arith::ConstantOp> tables;
  root->walk([&](tensor::ExtractOp gather) {
    if (arith::ConstantOp table = getConstantBehindReshapes(gather.getTensor());
        isLargeMatrix(table))
      tables.insert(table);
  });
  root->walk([&](GemmOp gemm) {
    // A schedule was made for the layouts as they are.
    if (!gemm.getScheduleAttr())
      for (OpOperand &factor : gemm->getOpOperands().take_front(2))
        tie(gemm, factor, tables.getArrayRef(), rewriter);
  });
}
