//===- ScatterOps.cpp - Imports ScatterElements and ScatterND -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::fuse::importer {

/// Gives the place in the data for the update at a position. `readIndex(at,
/// dim)` reads the indices there, and checks the result against that dimension
/// of the data.
using ReadIndexFn = function_ref<Value(ValueRange at, size_t dim)>;
using PlaceFn = function_ref<SmallVector<Value>(ValueRange position,
                                                ReadIndexFn readIndex)>;

/// Applies the updates one after the other, since several may meet in one
/// place.
static LogicalResult scatter(Builder &builder, Node &node, PlaceFn getPlace) {
  Tensor data = node.getInput(0), indices = node.getInput(1),
         updates = node.getInput(2);
  StringRef reduction = node.getString("reduction", "none");
  auto combiner = llvm::StringSwitch<std::optional<Combiner>>(reduction)
                      .Case("add", Combiner::Sum)
                      .Case("mul", Combiner::Product)
                      .Case("max", Combiner::Max)
                      .Case("min", Combiner::Min)
                      .Default(std::nullopt);
  if (!combiner && reduction != "none")
    return builder.fail("has the unknown reduction '{0}'", reduction);
  if (!indices.getElementType().isInteger(32) &&
      !indices.getElementType().isInteger(64))
    return builder.fail("the indices must be i32 or i64, but are a {0}",
                        indices.getType());
  if (failed(requireSameType(builder, {data, updates})))
    return failure();
  Type type = data.getElementType();
  if (combiner) {
    data = widen(builder, data);
    updates = widen(builder, updates);
  }
  if (!data || !updates)
    return failure();

  Value indexValues = builder.getValue(indices),
        updateValues = builder.getValue(updates),
        start = builder.getValue(data);
  auto counts = llvm::map_to_vector(updates.getShape(), [&](const Size &size) {
    return builder.getIndex(size);
  });
  SmallVector<Value> zeros(counts.size(), builder.getIndex(0)),
      ones(counts.size(), builder.getIndex(1));
  scf::LoopNest nest = scf::buildLoopNest(
      builder, builder.getLoc(), zeros, counts, ones, start,
      [&](OpBuilder &nested, Location loc, ValueRange position,
          ValueRange carried) -> scf::ValueVector {
        ImplicitLocOpBuilder body(loc, nested);
        SmallVector<Value> place =
            getPlace(position, [&](ValueRange at, size_t dim) {
              return createCheckedIndex(
                  body, tensor::ExtractOp::create(body, indexValues, at),
                  builder.getIndex(data.getShape()[dim]));
            });
        Value element = tensor::ExtractOp::create(body, updateValues, position);
        if (combiner)
          element = arith::getReductionOp(
              getArithKind(*combiner, type), body, loc,
              tensor::ExtractOp::create(body, carried.front(), place), element);
        return {
            tensor::InsertOp::create(body, element, carried.front(), place)};
      });
  return node.setOutput(
      builder.convert(Tensor(nest.results.front(), data.getShape()), type));
}

static LogicalResult importScatterElements(Builder &builder, Node &node) {
  Tensor data = node.getInput(0), indices = node.getInput(1);
  FailureOr<int64_t> axis = node.getAxis(0, data.getRank());
  if (failed(axis) || failed(requireShape(builder, node.getInput(2),
                                          indices.getShape(), "updates")))
    return failure();
  if (indices.getRank() != data.getRank())
    return builder.fail("the data has rank {0}, but the indices {1}",
                        data.getRank(), indices.getRank());
  for (int64_t dim : llvm::seq(data.getRank()))
    if (dim != *axis &&
        failed(builder.requireAtMost(
            indices.getSize(dim), data.getSize(dim),
            "the indices must fit in the data along axis " + Twine(dim))))
      return failure();
  return scatter(builder, node,
                 [&](ValueRange position, ReadIndexFn readIndex) {
                   SmallVector<Value> place(position);
                   place[*axis] = readIndex(position, *axis);
                   return place;
                 });
}

static LogicalResult importScatterND(Builder &builder, Node &node) {
  Tensor data = node.getInput(0), indices = node.getInput(1);
  int64_t numOuter = indices.getRank() - 1,
          depth = numOuter < 0 ? -1 : indices.getSize(numOuter).getTypeSize();
  if (depth < 0 || depth > data.getRank())
    return builder.fail("indices of shape {0} do not fit data of shape {1}",
                        toString(indices.getShape()),
                        toString(data.getShape()));
  Shape shape(indices.getShape().drop_back());
  llvm::append_range(shape, data.getShape().drop_front(depth));
  if (failed(requireShape(builder, node.getInput(2), shape, "updates")))
    return failure();
  return scatter(builder, node,
                 [&](ValueRange position, ReadIndexFn readIndex) {
                   SmallVector<Value> place;
                   for (int64_t part : llvm::seq(depth)) {
                     SmallVector<Value> at(position.take_front(numOuter));
                     at.push_back(builder.getIndex(part));
                     place.push_back(readIndex(at, part));
                   }
                   llvm::append_range(place, position.drop_front(numOuter));
                   return place;
                 });
}

void addScatterOps(OpTable &table) {
  table["ScatterElements"] = {importScatterElements, 3, 3, 11};
  table["ScatterND"] = {importScatterND, 3, 3, 11};
}

} // namespace mlir::fuse::importer
