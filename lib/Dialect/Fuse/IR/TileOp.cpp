//===- TileOp.cpp - The register tile -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Loops.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;
using namespace mlir::fuse;

ArrayAttr TileOp::getIndexingMaps() {
  Builder b(getContext());
  unsigned numSteps = getRows().getType().getRank() - 1;
  AffineMap loops = b.getMultiDimIdentityMap(numSteps + 2);
  SmallVector<AffineMap> maps = {loops.dropResult(1), loops.dropResult(0),
                                 loops.getMajorSubMap(2)};
  if (getSchedule().getForm() == TileForm::Lanes)
    maps[0] =
        maps[0].dropResult(numSteps).insertResult(loops.getResult(1), numSteps);
  maps[1] = maps[1]
                .dropResult(numSteps - 1)
                .insertResult(loops.getResult(numSteps).floorDiv(getPlanes()),
                              numSteps - 1);
  if (getFirst())
    maps.push_back(loops.getSliceMap(0, 0));
  if (getPrefetch())
    maps.push_back(loops.getSliceMap(2, numSteps - 1));
  if (getZeros())
    maps.push_back(loops.getSliceMap(1, 1));
  return b.getAffineMapArrayAttr(maps);
}

Operation *TileOp::getFinish() {
  return getEpilogue().getOps().empty() ||
                 isMemoryEffectFree(&getBody()->back())
             ? nullptr
             : &getBody()->back();
}

bool TileOp::startsWithSums(Operation *op) {
  auto view = dyn_cast_if_present<MemrefValue>(
      isa<DestinationStyleOpInterface>(op) ? op->getOperand(0) : Value());
  return view &&
         memref::skipViewLikeOps(view) == memref::skipViewLikeOps(getSums());
}

LogicalResult TileOp::verify() {
  Type sum = getSums().getType().getElementType();
  if (getFirst() && getFirst().getType() != sum)
    return emitOpError() << "starts its sums of " << sum << " from "
                         << getFirst().getType();
  if (getColumnBits() && !getColumns().getType().getElementType().isInteger(8))
    return emitOpError("needs columns of bytes for its 'column_bits'");
  if (getZeros() && getZeros().getType().getElementType() != sum)
    return emitOpError() << "needs zeros of the type of its sums, " << sum;
  return success(
      succeeded(verifyFactor(*this, getRows().getType().getElementType(),
                             getRowsUnsigned(), sum)) &&
      succeeded(verifyFactor(*this, getColumns().getType().getElementType(),
                             getColumnsUnsigned(), sum)) &&
      succeeded(cast<IndexingMapOpInterface>(getOperation()).verifyImpl()));
}

LogicalResult TileOp::verifyRegions() {
  for (Operation &op : getEpilogue().getOps())
    if (!isMemoryEffectFree(&op) &&
        (&op != getFinish() || !startsWithSums(&op)))
      return emitOpError("needs an epilogue whose only effect is its last op, "
                         "with the sums as its first input");
  return success();
}
