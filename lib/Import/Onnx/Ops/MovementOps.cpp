//===- MovementOps.cpp - Ops that rearrange elements ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::fuse::importer {

static SmallVector<int64_t> getFirstAxes(size_t count) {
  return llvm::to_vector(llvm::seq(static_cast<int64_t>(count)));
}

/// As `Node::getIntsAttrOrInput`, for a list that need not be constant.
static FailureOr<Shape> getSizesAttrOrInput(Node &node, StringRef name,
                                            size_t index, int64_t inputSince) {
  if (node.getOpset() >= inputSince)
    return node.getSizesInput(index);
  if (failed(node.checkInputsSince(index, inputSince)))
    return failure();
  return llvm::to_vector_of<Size, 4>(node.getInts(name));
}

static LogicalResult importTranspose(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  SmallVector<int64_t> reversed =
      llvm::to_vector(llvm::reverse(llvm::seq(input.getRank())));
  FailureOr<SmallVector<int64_t>> permutation =
      node.normalizeAxes(node.getInts("perm", reversed), input.getRank());
  if (failed(permutation))
    return failure();
  if (llvm::size(*permutation) != input.getRank())
    return builder.fail("the permutation has {0} axes, but the input has {1}",
                        permutation->size(), input.getRank());
  return node.setOutput(builder.transpose(input, *permutation));
}

//===----------------------------------------------------------------------===//
// Repeating
//===----------------------------------------------------------------------===//

static LogicalResult importExpand(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<Shape> shape = node.getShapeInput(1);
  if (failed(shape) ||
      failed(shape = builder.broadcastShapes(input.getShape(), *shape)))
    return failure();
  return node.setOutput(builder.broadcast(input, *shape));
}

static LogicalResult importTile(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<Shape> repeats = node.getShapeInput(1);
  if (failed(repeats))
    return failure();
  if (llvm::size(*repeats) != input.getRank())
    return builder.fail("there are {0} repeats for {1} axes", repeats->size(),
                        input.getRank());
  Shape narrow, wide, shape;
  for (auto [size, count] : llvm::zip_equal(input.getShape(), *repeats)) {
    if (size != 1 && count != 1) {
      narrow.push_back(1);
      wide.push_back(count);
    }
    narrow.push_back(size);
    wide.push_back(size == 1 ? count : size);
    shape.push_back(size * count);
  }
  return node.setOutput(builder.reshape(
      builder.broadcast(builder.reshape(input, narrow), wide), shape));
}

//===----------------------------------------------------------------------===//
// Joining and splitting
//===----------------------------------------------------------------------===//

static LogicalResult importConcat(Builder &builder, Node &node) {
  if (!node.hasAttr("axis"))
    return builder.fail("the attribute 'axis' is missing");
  FailureOr<int64_t> axis = node.getAxis(0, node.getInput(0).getRank());
  if (failed(axis))
    return failure();
  return node.setOutput(builder.concat(node.getInputs(), *axis));
}

static FailureOr<Shape> getSplitSizes(Builder &builder, Node &node,
                                      const Size &total) {
  FailureOr<Shape> sizes = getSizesAttrOrInput(node, "split", 1, 13);
  if (failed(sizes) || !sizes->empty())
    return sizes;
  int64_t count = node.getInt("num_outputs", llvm::size(node.getOutputs()));
  if (count != llvm::size(node.getOutputs()))
    return builder.fail("num_outputs is {0}, but there are {1} outputs", count,
                        node.getNumOutputs());
  if (node.getOpset() < 18)
    return Shape(count, floorDiv(total, count));
  // The last part takes what is left.
  Shape parts(count, ceilDiv(total, count));
  parts.back() = total - parts.front() * (count - 1);
  return parts;
}

static LogicalResult importSplit(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<int64_t> axis = node.getAxis(0, input.getRank());
  if (failed(axis))
    return failure();
  FailureOr<Shape> sizes = getSplitSizes(builder, node, input.getSize(*axis));
  if (failed(sizes))
    return failure();
  if (sizes->size() != node.getNumOutputs())
    return builder.fail("there are {0} parts for {1} outputs", sizes->size(),
                        node.getNumOutputs());
  Size start = 0;
  for (auto [index, size] : llvm::enumerate(*sizes)) {
    if (failed(builder.requireAtMost(0, size, "a part must not be negative")) ||
        failed(
            builder.requireAtMost(size, input.getSize(*axis) - start,
                                  "a part must fit in the rest of the axis")) ||
        failed(node.setOutput(builder.slice(input, *axis, start, size), index)))
      return failure();
    start = start + size;
  }
  return builder.unify(start, input.getSize(*axis),
                       "the sum of the parts and the size of the axis");
}

//===----------------------------------------------------------------------===//
// Slice
//===----------------------------------------------------------------------===//

/// `position` counted from the front, and kept from `lowest` to `highest`.
static Size clampPosition(const Size &position, const Size &size,
                          const Size &lowest, const Size &highest) {
  // Exporters write the ends of int64_t for "all the way", and a sum with those
  // would wrap.
  constexpr int64_t kBeyondAnySize = int64_t(1) << 56;
  if (isAtMost(kBeyondAnySize, position))
    return highest;
  if (isAtMost(position, -kBeyondAnySize))
    return min(lowest, highest);
  Size isNegative = -min(max(position, -1), 0);
  return min(max(position + isNegative * size, lowest), highest);
}

static LogicalResult importSlice(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<Shape> begins = getSizesAttrOrInput(node, "starts", 1, 10),
                   ends = getSizesAttrOrInput(node, "ends", 2, 10);
  FailureOr<SmallVector<int64_t>> axes = node.getIntsAttrOrInput("axes", 3, 10),
                                  strides = node.getIntsInput(4);
  if (failed(begins) || failed(ends) || failed(axes) || failed(strides) ||
      failed(axes = node.normalizeAxes(
                 axes->empty() ? getFirstAxes(begins->size()) : *axes,
                 input.getRank())))
    return failure();
  if (strides->empty())
    strides->assign(begins->size(), 1);
  if (!llvm::all_equal(
          {begins->size(), ends->size(), axes->size(), strides->size()}))
    return builder.fail(
        "there are {0} starts, {1} ends, {2} axes and {3} steps",
        begins->size(), ends->size(), axes->size(), strides->size());

  Shape starts(input.getRank(), 0), sizes(input.getShape());
  SmallVector<int64_t> steps(input.getRank(), 1);
  for (auto [axis, begin, end, step] :
       llvm::zip_equal(*axes, *begins, *ends, *strides)) {
    if (step == 0)
      return builder.fail("the step of axis {0} is 0", axis);
    const Size &size = input.getSize(axis);
    Size highest = step > 0 ? size : size - 1;
    starts[axis] = clampPosition(begin, size, 0, highest);
    Size stop = clampPosition(end, size, step > 0 ? 0 : -1, highest);
    sizes[axis] = max(ceilDiv(stop - starts[axis], step), 0);
    steps[axis] = isAtMost(sizes[axis], 1) ? 1 : step;
  }
  return node.setOutput(builder.slice(input, starts, sizes, steps));
}

//===----------------------------------------------------------------------===//
// Pad and Trilu
//===----------------------------------------------------------------------===//

/// The position in an axis of `size` that `mode` puts at `offset` from its
/// start.
static Value foldIntoAxis(Builder &builder, ImplicitLocOpBuilder &body,
                          StringRef mode, Value offset, const Size &size) {
  if (mode == "edge")
    return arith::MinSIOp::create(
        body, arith::MaxSIOp::create(body, offset, builder.getIndex(0)),
        builder.getIndex(size - 1));
  Value period = builder.getIndex(max(mode == "wrap" ? size : 2 * size - 2, 1));
  Value phase = arith::AddIOp::create(
      body, arith::RemSIOp::create(body, offset, period), period);
  phase = arith::RemSIOp::create(body, phase, period);
  if (mode == "wrap")
    return phase;
  return arith::MinSIOp::create(body, phase,
                                arith::SubIOp::create(body, period, phase));
}

static Tensor padFromInput(Builder &builder, const Tensor &input,
                           StringRef mode, ArrayRef<Size> low,
                           ArrayRef<Size> high) {
  Shape shape;
  for (auto [size, before, after] :
       llvm::zip_equal(input.getShape(), low, high)) {
    shape.push_back(before + size + after);
    if (shape.back() != size &&
        failed(builder.requireAtMost(
            1, size, "a padded axis needs an element to repeat")))
      return {};
  }
  return builder.createGeneric(
      shape, input.getElementType(), {}, {},
      [&](ImplicitLocOpBuilder &body, ValueRange) {
        SmallVector<Value> position;
        for (int64_t dim : llvm::seq(input.getRank())) {
          Value index = linalg::IndexOp::create(body, dim);
          if (shape[dim] != input.getSize(dim))
            index = foldIntoAxis(
                builder, body, mode,
                arith::SubIOp::create(body, index, builder.getIndex(low[dim])),
                input.getSize(dim));
          position.push_back(index);
        }
        return tensor::ExtractOp::create(body, builder.getValue(input),
                                         position);
      });
}

static LogicalResult importPad(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  int64_t rank = input.getRank();
  FailureOr<Shape> pads = getSizesAttrOrInput(node, "pads", 1, 11);
  FailureOr<SmallVector<int64_t>> axes = node.getIntsInput(3);
  if (failed(pads) || failed(node.checkInputsSince(3, 18)) || failed(axes) ||
      failed(axes = node.normalizeAxes(
                 node.getInput(3) ? *axes : getFirstAxes(rank), rank)))
    return failure();
  if (pads->size() != 2 * axes->size())
    return builder.fail("there are {0} pads for {1} axes", pads->size(),
                        axes->size());

  // Negative widths remove elements.
  Shape low(rank, 0), high(rank, 0), starts(rank, 0), sizes(input.getShape());
  for (auto [index, axis] : llvm::enumerate(*axes)) {
    const Size &before = (*pads)[index], &after = (*pads)[index + axes->size()];
    low[axis] = max(before, 0);
    high[axis] = max(after, 0);
    starts[axis] = low[axis] - before;
    Size cut = high[axis] - after;
    if (failed(builder.requireAtMost(starts[axis], sizes[axis],
                                     "negative pads must fit in the axis")) ||
        failed(builder.requireAtMost(cut, sizes[axis] - starts[axis],
                                     "negative pads must fit in the axis")))
      return failure();
    sizes[axis] = sizes[axis] - starts[axis] - cut;
  }
  input = builder.slice(input, starts, sizes, SmallVector<int64_t>(rank, 1));

  StringRef mode = node.getString("mode", "constant");
  if (llvm::is_contained({"edge", "reflect", "wrap"}, mode))
    return node.setOutput(padFromInput(builder, input, mode, low, high));
  if (mode != "constant")
    return builder.fail("the mode '{0}' is unknown", mode);
  Tensor filler = node.getInput(2);
  if (!filler || getProduct(filler.getShape()) == 0)
    filler =
        Tensor::getScalar(input.getElementType(), node.getFloat("value", 0));
  filler = builder.convert(builder.getScalar(filler, "the constant value"),
                           input.getElementType());
  return node.setOutput(builder.pad(input, low, high, filler));
}

static LogicalResult importTrilu(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (input.getRank() < 2)
    return builder.fail("the input must have at least 2 axes, but has {0}",
                        input.getRank());
  Type i64 = builder.getI64Type();
  Tensor diagonal =
      node.getInput(1) ? node.getInput(1) : Tensor::getScalar(i64, 0);
  auto predicate = node.getInt("upper", 1) ? arith::CmpIPredicate::sge
                                           : arith::CmpIPredicate::sle;
  Tensor isKept = builder.createGeneric(
      input.getShape().take_back(2), builder.getI1Type(),
      builder.convert(builder.getScalar(diagonal, "k"), i64),
      AffineMap::get(2, 0, builder.getContext()),
      [&](ImplicitLocOpBuilder &body, ValueRange k) {
        Value row = linalg::IndexOp::create(body, 0);
        Value offset =
            arith::SubIOp::create(body, linalg::IndexOp::create(body, 1), row);
        return arith::CmpIOp::create(
            body, predicate, arith::IndexCastOp::create(body, i64, offset),
            k[0]);
      });
  return node.setOutput(builder.createElementwise<SelectOp>(
      {isKept, input, Tensor::getScalar(input.getElementType(), 0)}));
}

/// DepthToSpace if it `expands`, and SpaceToDepth otherwise.
template <bool expands>
static LogicalResult importBlockShuffle(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  int64_t side = node.getInt("blocksize", 0);
  StringRef mode = node.getString("mode", "DCR");
  if (input.getRank() != 4 || side < 1 || !llvm::isInt<24>(side) ||
      (mode != "DCR" && mode != "CRD"))
    return builder.fail(
        "cannot move blocks of {0} in mode '{1}' in an input of shape {2}",
        side, mode, toString(input.getShape()));
  Size batch = input.getSize(0),
       channels = floorDiv(input.getSize(1), expands ? side * side : 1),
       height = floorDiv(input.getSize(2), expands ? 1 : side),
       width = floorDiv(input.getSize(3), expands ? 1 : side);
  Shape deep = {batch, channels * side * side, height, width},
        wide = {batch, channels, height * side, width * side};
  if (failed(
          requireShape(builder, input, expands ? deep : wide, "whole blocks")))
    return failure();
  Shape blocks = {batch, channels, height, side, width, side};
  // From those dimensions to their order in the deep form.
  SmallVector<int64_t> order = mode == "DCR"
                                   ? SmallVector<int64_t>{0, 3, 5, 1, 2, 4}
                                   : SmallVector<int64_t>{0, 1, 3, 5, 2, 4};
  if (expands) {
    blocks = applyPermutation(ArrayRef(blocks), order);
    order = invertPermutationVector(order);
  }
  return node.setOutput(
      builder.reshape(builder.transpose(builder.reshape(input, blocks), order),
                      expands ? wide : deep));
}

void addMovementOps(OpTable &table) {
  table["Concat"] = {importConcat, 1, OpInfo::kVariadic, 4};
  table["DepthToSpace"] = {importBlockShuffle</*expands=*/true>, 1, 1, 1};
  table["Expand"] = {importExpand, 2, 2, 8};
  table["Pad"] = {importPad, 1, 4, 2};
  table["Slice"] = {importSlice, 1, 5, 1};
  table["SpaceToDepth"] = {importBlockShuffle</*expands=*/false>, 1, 1, 1};
  table["Split"] = {importSplit, 1, 2, 2};
  table["Tile"] = {importTile, 2, 2, 6};
  table["Transpose"] = {importTranspose, 1, 1, 1};
  table["Trilu"] = {importTrilu, 1, 2, 14};
}

} // namespace mlir::fuse::importer
