//===- GatherOps.cpp - Ops that look elements up by index -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Products.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::importer {

static LogicalResult checkIndexType(Builder &builder, const Tensor &indices) {
  if (indices.getElementType().isInteger(32) ||
      indices.getElementType().isInteger(64))
    return success();
  return builder.fail("the indices must be i32 or i64, but are a {0}",
                      indices.getType());
}

/// Appends the indices of the `count` loops from `first` on.
static void appendLoops(ImplicitLocOpBuilder &body, int64_t first,
                        int64_t count, SmallVectorImpl<Value> &position) {
  for (int64_t loop : llvm::seq(first, first + count))
    position.push_back(linalg::IndexOp::create(body, loop));
}

/// A known `index` into an axis of `size`, counted from the front.
static FailureOr<Size> resolveIndex(Builder &builder, const Size &index,
                                    const Size &size) {
  if (isAtMost(0, index) && isLess(index, size))
    return index;
  std::string message = llvm::formatv(
      "the index {0} must be within an axis of size {1}", index, size);
  if (failed(builder.requireAtMost(-size, index, message)) ||
      failed(builder.requireAtMost(index, size - 1, message)))
    return failure();
  return index - min(max(index, -1), 0) * size;
}

/// Whether a gather with a result of `shape` can be done at import.
static bool canGatherKnown(const Tensor &data, const Tensor &indices,
                           ArrayRef<Size> shape) {
  return data.isKnown() && indices.isKnown() &&
         areConstant(indices.getElements()) && isSmall(shape);
}

/// `getSource` gives the indices into `data` for each position of the result.
static Tensor gatherKnown(Builder &builder, const Tensor &data,
                          ArrayRef<Size> shape,
                          function_ref<Shape(ArrayRef<int64_t>)> getSource) {
  bool isValid = true;
  Tensor result =
      tabulate(data.getElementType(), shape, [&](ArrayRef<int64_t> position) {
        Shape indices = getSource(position);
        SmallVector<int64_t> source;
        for (auto [index, size] : llvm::zip_equal(indices, data.getShape())) {
          FailureOr<Size> resolved = resolveIndex(builder, index, size);
          isValid &= succeeded(resolved);
          if (!isValid)
            return Size();
          source.push_back(resolved->getConstantTerm());
        }
        return data.getElement(source);
      });
  return isValid ? result : Tensor();
}

//===----------------------------------------------------------------------===//
// Gather
//===----------------------------------------------------------------------===//

/// The part of `data` that `length` consecutive indices from `start` select.
static Tensor gatherRun(Builder &builder, const Tensor &data, int64_t axis,
                        const Size &start, const Size &length) {
  if (length == 1) {
    FailureOr<Size> index = resolveIndex(builder, start, data.getSize(axis));
    return succeeded(index) ? builder.slice(data, axis, *index, 1) : Tensor();
  }
  // An empty run may start anywhere.
  const Size &size = data.getSize(axis);
  Size first = isAtMost(1, length) ? start : min(start, size);
  if (failed(builder.requireAtMost(length, size - first,
                                   "the indices must fit in the axis")))
    return {};
  return builder.slice(data, axis, first, length);
}

Tensor gather(Builder &builder, const Tensor &data, const Tensor &indices,
              int64_t axis) {
  if (!data || failed(checkIndexType(builder, indices)))
    return {};
  Shape shape(data.getShape().take_front(axis));
  llvm::append_range(shape, indices.getShape());
  llvm::append_range(shape, data.getShape().drop_front(axis + 1));

  if (canGatherKnown(data, indices, shape))
    return gatherKnown(builder, data, shape, [&](ArrayRef<int64_t> position) {
      Shape source(position.take_front(axis));
      source.push_back(
          indices.getElement(position.slice(axis, indices.getRank())));
      llvm::append_range(source, position.drop_front(axis + indices.getRank()));
      return source;
    });
  Size length = getProduct(indices.getShape());
  if (const std::optional<Size> &start = indices.getCountStart();
      start && (length == 1 || isAtMost(0, *start)))
    return builder.reshape(gatherRun(builder, data, axis, *start, length),
                           shape);

  AffineMap map = builder.getMultiDimIdentityMap(shape.size())
                      .getSliceMap(axis, indices.getRank());
  return builder.createGeneric(
      shape, data.getElementType(), indices, map,
      [&](ImplicitLocOpBuilder &body, ValueRange index) {
        SmallVector<Value> position;
        appendLoops(body, 0, axis, position);
        position.push_back(createCheckedIndex(
            body, index[0], builder.getIndex(data.getSize(axis))));
        appendLoops(body, axis + indices.getRank(), data.getRank() - axis - 1,
                    position);
        return tensor::ExtractOp::create(body, builder.getValue(data),
                                         position);
      });
}

static LogicalResult importGather(Builder &builder, Node &node) {
  FailureOr<int64_t> axis = node.getAxis(0, node.getInput(0).getRank());
  return failed(axis) ? failure()
                      : node.setOutput(gather(builder, node.getInput(0),
                                              node.getInput(1), *axis));
}

//===----------------------------------------------------------------------===//
// GatherElements and GatherND
//===----------------------------------------------------------------------===//

static LogicalResult importGatherElements(Builder &builder, Node &node) {
  Tensor data = node.getInput(0), indices = node.getInput(1);
  FailureOr<int64_t> axis = node.getAxis(0, data.getRank());
  if (failed(axis) || failed(checkIndexType(builder, indices)))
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
  if (canGatherKnown(data, indices, indices.getShape()))
    return node.setOutput(gatherKnown(
        builder, data, indices.getShape(), [&](ArrayRef<int64_t> position) {
          Shape source(position);
          source[*axis] = indices.getElement(position);
          return source;
        }));
  return node.setOutput(builder.createMap(
      data.getElementType(), indices,
      [&](ImplicitLocOpBuilder &body, ValueRange index) {
        SmallVector<Value> position;
        appendLoops(body, 0, *axis, position);
        position.push_back(createCheckedIndex(
            body, index[0], builder.getIndex(data.getSize(*axis))));
        appendLoops(body, *axis + 1, data.getRank() - *axis - 1, position);
        return tensor::ExtractOp::create(body, builder.getValue(data),
                                         position);
      }));
}

static LogicalResult importGatherND(Builder &builder, Node &node) {
  Tensor data = node.getInput(0), indices = node.getInput(1);
  if (failed(checkIndexType(builder, indices)))
    return failure();
  int64_t numBatches = node.getInt("batch_dims", 0),
          numOuter = indices.getRank() - 1;
  int64_t depth = numOuter < 0 ? 0 : indices.getSize(numOuter).getTypeSize();
  if (numBatches < 0 || numBatches > numOuter || depth < 1 ||
      depth > data.getRank() - numBatches)
    return builder.fail(
        "indices of shape {0} do not fit data of shape {1} with {2} batch axes",
        toString(indices.getShape()), toString(data.getShape()), numBatches);
  for (int64_t dim : llvm::seq(numBatches))
    if (failed(builder.unify(indices.getSize(dim), data.getSize(dim),
                             "the batch sizes")))
      return failure();
  Shape shape(indices.getShape().drop_back());
  llvm::append_range(shape, data.getShape().drop_front(numBatches + depth));
  if (canGatherKnown(data, indices, shape))
    return node.setOutput(
        gatherKnown(builder, data, shape, [&](ArrayRef<int64_t> position) {
          Shape source(position.take_front(numBatches));
          SmallVector<int64_t> place(position.take_front(numOuter));
          for (place.push_back(0); place.back() < depth; ++place.back())
            source.push_back(indices.getElement(place));
          llvm::append_range(source, position.drop_front(numOuter));
          return source;
        }));

  // Each coordinate is an input of its own.
  AffineMap map =
      builder.getMultiDimIdentityMap(shape.size()).getSliceMap(0, numOuter);
  map = map.insertResult(builder.getAffineConstantExpr(0), numOuter);
  SmallVector<Tensor> coordinates;
  for (int64_t part : llvm::seq(depth))
    coordinates.push_back(builder.slice(indices, numOuter, part, 1));
  return node.setOutput(builder.createGeneric(
      shape, data.getElementType(), coordinates,
      SmallVector<AffineMap>(depth, map),
      [&](ImplicitLocOpBuilder &body, ValueRange parts) {
        SmallVector<Value> position;
        appendLoops(body, 0, numBatches, position);
        for (Value part : parts)
          position.push_back(createCheckedIndex(
              body, part, builder.getIndex(data.getShape()[position.size()])));
        appendLoops(body, numOuter, llvm::size(shape) - numOuter, position);
        return tensor::ExtractOp::create(body, builder.getValue(data),
                                         position);
      }));
}

void addGatherOps(OpTable &table) {
  table["Gather"] = {importGather, 2, 2, 1};
  table["GatherElements"] = {importGatherElements, 2, 2, 11};
  table["GatherND"] = {importGatherND, 2, 2, 11};
}

} // namespace mlir::fuse::importer
