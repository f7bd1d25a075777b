//===- QuantizedOps.cpp - Between floats and narrow integers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

using namespace mlir;
using namespace mlir::fuse;

/// The loops are the input's dimensions.
static FailureOr<IndexSpace>
inferBlockedSpace(const ShapeQuery &query,
                  std::optional<ArrayRef<int64_t>> given) {
  ArrayRef<int64_t> input = query.getShape(0);
  SmallVector<int64_t> blocks(input.size(), 1);
  if (given)
    blocks.assign(*given);
  if (blocks.size() != input.size() || llvm::any_of(blocks, [](int64_t size) {
        return size < 1 || size > INT32_MAX;
      }))
    return query.emitOpError()
           << "needs a block size from 1 to 2^31 - 1 for each of its input's "
           << input.size() << " dimensions";
  SmallVector<int64_t> counts;
  for (auto [size, block] : llvm::zip_equal(input, blocks))
    counts.push_back(ShapedType::isDynamic(size)
                         ? size
                         : llvm::divideCeilSigned(size, block));

  MLIRContext *context = query.getContext();
  IndexSpace space;
  space.sizes.assign(input);
  space.operandMaps = {
      AffineMap::getMultiDimIdentityMap(input.size(), context)};
  for (unsigned operand : llvm::seq<unsigned>(1, query.getOperands().size())) {
    ArrayRef<int64_t> shape = query.getShape(operand);
    auto refuse = [&] {
      return query.emitOpError()
             << "needs a " << (operand == 1 ? "scale" : "zero point")
             << " that broadcasts to " << formatShape(counts)
             << ", but has one of " << formatShape(shape);
    };
    if (shape.size() > input.size())
      return refuse();
    SmallVector<AffineExpr> indices;
    for (auto [dim, size] : llvm::enumerate(shape)) {
      unsigned loop = input.size() - shape.size() + dim;
      if (size != 1 && failed(verifyCompatibleDims({size, counts[loop]})))
        return refuse();
      indices.push_back(
          size == 1 ? getAffineConstantExpr(0, context)
                    : getAffineDimExpr(loop, context).floorDiv(blocks[loop]));
      if (size != 1 && blocks[loop] == 1 && ShapedType::isStatic(size))
        space.sizes[loop] = size;
    }
    space.operandMaps.push_back(
        AffineMap::get(input.size(), 0, indices, context));
  }
  return space;
}

static LogicalResult verifyZeroPoint(Operation *op, Value zeroPoint,
                                     Value quantized) {
  Type wanted = getElementTypeOrSelf(quantized),
       type = zeroPoint ? getElementTypeOrSelf(zeroPoint) : wanted;
  if (type != wanted && !(isa<DequantizeOp>(op) && isa<FloatType>(type)))
    return op->emitOpError()
           << "has a zero point of " << type << " for elements of " << wanted;
  return success();
}

FailureOr<IndexSpace> QuantizeOp::inferSpace(const ShapeQuery &query,
                                             Adaptor adaptor) {
  return inferBlockedSpace(query, adaptor.getBlocks());
}

LogicalResult QuantizeOp::verify() {
  return success(
      succeeded(verifyZeroPoint(*this, getZeroPoint(), getResult())) &&
      succeeded(verifyShapes()));
}

FailureOr<IndexSpace> DequantizeOp::inferSpace(const ShapeQuery &query,
                                               Adaptor adaptor) {
  return inferBlockedSpace(query, adaptor.getBlocks());
}

LogicalResult DequantizeOp::verify() {
  return success(
      succeeded(verifyZeroPoint(*this, getZeroPoint(), getInput())) &&
      succeeded(verifyShapes()));
}
