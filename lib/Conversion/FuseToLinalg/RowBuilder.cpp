//===- RowBuilder.cpp - Builds passes over the rows of a tensor -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/RowBuilder.h"

#include "Analysis/SizeResolver.h"
#include "Conversion/FuseToLinalg/Scalars.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

using arith::AtomicRMWKind;
using Operand = RowBuilder::Operand;

RowBuilder::RowBuilder(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                       int64_t axis, Type elementType)
    : b(b), sizes(sizes), axis(axis < 0 ? axis + sizes.size() : axis),
      computeType(fuse::getComputeType(elementType)) {}

RowBuilder::RowBuilder(ImplicitLocOpBuilder &b, Value tensor, int64_t axis)
    : RowBuilder(b, SizeResolver(b).getSizes(tensor), axis,
                 getElementTypeOrSelf(tensor)) {}

Value RowBuilder::createConstant(double value) const {
  return arith::ConstantOp::create(b, b.getFloatAttr(computeType, value));
}

Value RowBuilder::createRowLength() const {
  if (std::optional<int64_t> length = getConstantIntValue(sizes[axis]))
    return createConstant(static_cast<double>(*length));
  Value length =
      arith::IndexCastOp::create(b, b.getI64Type(), cast<Value>(sizes[axis]));
  return arith::SIToFPOp::create(b, computeType, length);
}

Operand RowBuilder::whole(Value tensor) const {
  return {tensor, b.getMultiDimIdentityMap(sizes.size())};
}

AffineMap RowBuilder::getRowMap() const {
  return b.getMultiDimIdentityMap(sizes.size())
      .replace(b.getAffineDimExpr(axis), b.getAffineConstantExpr(0),
               sizes.size(), 0);
}

SmallVector<OpFoldResult> RowBuilder::getRowSizes() const {
  SmallVector<OpFoldResult> rowSizes = sizes;
  rowSizes[axis] = b.getIndexAttr(1);
  return rowSizes;
}

Operand RowBuilder::createRowInit(AtomicRMWKind kind) const {
  // Upstream starts `maxnumf` from NaN.
  Value start = arith::getIdentityValue(
      kind == AtomicRMWKind::maxnumf ? AtomicRMWKind::maximumf : kind,
      computeType, b, b.getLoc());
  Value storage = rowStorage
                      ? rowStorage
                      : tensor::EmptyOp::create(b, getRowSizes(), computeType);
  return {linalg::FillOp::create(b, start, storage).getResult(0), getRowMap()};
}

Value RowBuilder::resize(Value scalar, Type type) const {
  return convertScalarToDtype(b, b.getLoc(), scalar, type,
                              /*isUnsignedCast=*/false);
}

ValueRange RowBuilder::createGeneric(ArrayRef<Operand> inputs,
                                     ArrayRef<Operand> inits,
                                     utils::IteratorType alongRows, Body body,
                                     Update update) const {
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const Operand &operand : llvm::concat<const Operand>(inputs, inits)) {
    tensors.push_back(operand.tensor);
    maps.push_back(operand.map);
  }
  SmallVector<utils::IteratorType> loops(sizes.size(),
                                         utils::IteratorType::parallel);
  loops[axis] = alongRows;

  // Linalg points `b` itself into the body.
  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    auto elements = llvm::map_to_vector(
        arguments.take_front(inputs.size()),
        [&](Value element) { return resize(element, computeType); });
    Value value = body ? body(elements) : elements.front();
    linalg::YieldOp::create(b,
                            update(value, arguments.take_back(inits.size())));
  };
  ValueRange outputs = ValueRange(tensors).take_back(inits.size());
  return linalg::GenericOp::create(
             b, outputs.getTypes(),
             ValueRange(tensors).take_front(inputs.size()), outputs, maps,
             loops, buildBody)
      .getResults();
}

Operand RowBuilder::reduce(AtomicRMWKind kind, ArrayRef<Operand> inputs,
                           Body body) const {
  auto combine = [&](Value value, ValueRange old) -> SmallVector<Value> {
    return {arith::getReductionOp(kind, b, b.getLoc(), old[0], value)};
  };
  ValueRange results =
      createGeneric(inputs, createRowInit(kind), utils::IteratorType::reduction,
                    body, combine);
  return {results[0], getRowMap()};
}

std::pair<Operand, Operand> RowBuilder::mapAndSum(ArrayRef<Operand> inputs,
                                                  Body body) const {
  auto keepAndAdd = [&](Value value, ValueRange old) -> SmallVector<Value> {
    return {value, arith::AddFOp::create(b, old[1], value)};
  };
  Operand values = whole(tensor::EmptyOp::create(b, sizes, computeType));
  ValueRange results =
      createGeneric(inputs, {values, createRowInit(AtomicRMWKind::addf)},
                    utils::IteratorType::reduction, body, keepAndAdd);
  return {whole(results[0]), {results[1], getRowMap()}};
}

std::pair<Operand, Operand> RowBuilder::sumWithSquares(ArrayRef<Operand> inputs,
                                                       Body body) const {
  auto addBoth = [&](Value value, ValueRange old) -> SmallVector<Value> {
    Value square = arith::MulFOp::create(b, value, value);
    return {arith::AddFOp::create(b, old[0], value),
            arith::AddFOp::create(b, old[1], square)};
  };
  ValueRange results = createGeneric(
      inputs,
      {createRowInit(AtomicRMWKind::addf), createRowInit(AtomicRMWKind::addf)},
      utils::IteratorType::reduction, body, addBoth);
  return {{results[0], getRowMap()}, {results[1], getRowMap()}};
}

Value RowBuilder::map(Type type, ArrayRef<Operand> inputs, Body body) const {
  if (!body && getElementTypeOrSelf(inputs.front().tensor) == type)
    return inputs.front().tensor;
  auto round = [&](Value value, ValueRange) -> SmallVector<Value> {
    return {resize(value, type)};
  };
  Operand init = whole(tensor::EmptyOp::create(b, sizes, type));
  return createGeneric(inputs, init, utils::IteratorType::parallel, body, round)
      .front();
}

Operand RowBuilder::mapRows(Type type, ArrayRef<Operand> inputs,
                            Body body) const {
  RowBuilder perRow(b, getRowSizes(), axis, computeType);
  SmallVector<Operand> rows = llvm::map_to_vector(
      inputs, [&](const Operand &input) { return whole(input.tensor); });
  return {perRow.map(type, rows, body), getRowMap()};
}
