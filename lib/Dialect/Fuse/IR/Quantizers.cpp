//===- Quantizers.cpp - IR that importers and passes both build -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Quantizers.h"

#include "Support/SubBytes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

Rounded fuse::createRounding(ImplicitLocOpBuilder &b, Value tensor,
                             int64_t axis) {
  auto type = cast<RankedTensorType>(tensor.getType()).clone(b.getF32Type());
  SmallVector<int64_t> shape(type.getShape());
  shape[axis] = 1;
  Type runs = type.clone(shape);
  auto number = [&](float value) -> Value {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(RankedTensorType::get({}, b.getF32Type()),
                                  value));
  };
  Value x = b.createOrFold<CastOp>(type, tensor), top = number(INT8_MAX);
  Value largest = ReduceMaxOp::create(b, runs, AbsOp::create(b, type, x), axis);
  // One division serves a whole run.
  Value scaled =
      MulOp::create(b, type, x, DivOp::create(b, runs, top, largest));
  Value elements = QuantizeOp::create(b, type.clone(b.getI8Type()),
                                      ValueRange{scaled, number(1)});
  return {elements, DivOp::create(b, runs, largest, top)};
}

Value fuse::createBitcast(ImplicitLocOpBuilder &b, Value tensor, Type element) {
  Type type = cast<ShapedType>(tensor.getType()).clone(element);
  if (type == tensor.getType())
    return tensor;
  auto earlier = tensor.getDefiningOp<tensor::BitcastOp>();
  if (earlier && earlier.getSource().getType() == type)
    return earlier.getSource();
  return tensor::BitcastOp::create(b, type, tensor);
}

/// Where each element of a byte starts.
static Value createShifts(ImplicitLocOpBuilder &b, Type element) {
  SmallVector<int8_t> shifts;
  for (int64_t place : llvm::seq(countPerByte(element)))
    shifts.push_back(
        static_cast<int8_t>(place * element.getIntOrFloatBitWidth()));
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(
             RankedTensorType::get({countPerByte(element)}, b.getI8Type()),
             ArrayRef(shifts)));
}

Value fuse::createUnpacking(ImplicitLocOpBuilder &b, Value bytes,
                            Type element) {
  Type signless = b.getIntegerType(element.getIntOrFloatBitWidth());
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), bytes);
  sizes.push_back(b.getIndexAttr(countPerByte(element)));
  Value inputs[] = {createBitcast(b, bytes, b.getI8Type()),
                    createShifts(b, element)};
  Value empty = tensor::EmptyOp::create(b, sizes, signless);
  AffineMap all = b.getMultiDimIdentityMap(sizes.size());
  auto unpacking = linalg::GenericOp::create(
      b, empty.getType(), inputs, empty,
      ArrayRef{all.dropResult(sizes.size() - 1), all.getMinorSubMap(1), all},
      SmallVector(sizes.size(), utils::IteratorType::parallel),
      [&](OpBuilder &body, Location loc, ValueRange scalars) {
        Value shifted =
            arith::ShRUIOp::create(body, loc, scalars[0], scalars[1]);
        linalg::YieldOp::create(
            body, loc,
            arith::TruncIOp::create(body, loc, signless, shifted).getResult());
      });
  return createBitcast(b, unpacking.getResult(0), element);
}

Value fuse::createPacking(ImplicitLocOpBuilder &b, Value elements) {
  Type element = getElementTypeOrSelf(elements), byte = b.getI8Type();
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), elements);
  AffineMap all = b.getMultiDimIdentityMap(sizes.size());
  SmallVector kinds(sizes.size(), utils::IteratorType::parallel);
  kinds.back() = utils::IteratorType::reduction;
  sizes.pop_back();
  Value inputs[] = {
      createBitcast(b, elements,
                    b.getIntegerType(element.getIntOrFloatBitWidth())),
      createShifts(b, element)};
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(byte));
  Value zeros =
      linalg::FillOp::create(
          b, zero, tensor::EmptyOp::create(b, sizes, byte).getResult())
          .getResult(0);
  return linalg::GenericOp::create(
             b, zeros.getType(), inputs, zeros,
             ArrayRef{all, all.getMinorSubMap(1), all.dropResult(sizes.size())},
             kinds,
             [&](OpBuilder &body, Location loc, ValueRange scalars) {
               Value shifted = arith::ShLIOp::create(
                   body, loc,
                   arith::ExtUIOp::create(body, loc, byte, scalars[0]),
                   scalars[1]);
               linalg::YieldOp::create(
                   body, loc,
                   arith::OrIOp::create(body, loc, scalars[2], shifted)
                       .getResult());
             })
      .getResult(0);
}
