//===- ShapeOps.cpp - Ops that make constants, or read or change shapes ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Node.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include <algorithm>
#include <cmath>

namespace mlir::fuse::importer {

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

static LogicalResult importConstant(Builder &builder, Node &node) {
  Type f32 = builder.getF32Type();
  if (node.hasAttr("value_int"))
    return node.setOutput(
        Tensor(builder.getI64Type(), {}, {node.getInt("value_int", 0)}));
  if (node.hasAttr("value_float"))
    return node.setOutput(
        Tensor::getScalar(f32, node.getFloat("value_float", 0)));
  if (node.hasAttr("value_ints"))
    return node.setOutput(
        Tensor::getList(builder.getContext(),
                        llvm::to_vector_of<Size>(node.getInts("value_ints"))));
  if (node.hasAttr("value_floats")) {
    std::vector<Size> elements;
    for (double value : node.getFloats("value_floats"))
      elements.push_back(encodeFloat(f32, value));
    return node.setOutput(Tensor(f32, Size(llvm::size(elements)), elements));
  }
  return node.setOutput(node.getTensor("value"));
}

static LogicalResult importConstantOfShape(Builder &builder, Node &node) {
  FailureOr<Shape> shape = node.getShapeInput(0);
  Tensor value = node.hasAttr("value")
                     ? node.getTensor("value")
                     : Tensor::getScalar(builder.getF32Type(), 0);
  if (failed(shape))
    return failure();
  return node.setOutput(
      builder.broadcast(builder.getScalar(value, "the value"), *shape));
}

/// `positions * step + start`, in the type of the last two.
static Tensor scaleAndShift(Builder &builder, const Tensor &positions,
                            const Tensor &step, const Tensor &start) {
  Tensor scaled = builder.createElementwise<MulOp>(
      {builder.convert(positions, step.getElementType()),
       builder.reshape(step, {})});
  return builder.createElementwise<AddOp>({scaled, builder.reshape(start, {})});
}

/// The next two take the start, the limit and the step, which are known.
static Tensor createFloatRange(Builder &builder, ArrayRef<Tensor> inputs) {
  auto get = [&](size_t index) {
    return decodeFloat(inputs[index].getElements().front());
  };
  double length = std::max(std::ceil((get(1) - get(0)) / get(2)), 0.0);
  if (!(length <= INT32_MAX))
    return builder.fail("the range from {0} to {1} in steps of {2} is too long",
                        get(0), get(1), get(2));
  Tensor positions = builder.count(0, Size(static_cast<int64_t>(length)),
                                   builder.getI64Type());
  return scaleAndShift(builder, positions, inputs[2], inputs[0]);
}

static Tensor createIntegerRange(Builder &builder, ArrayRef<Tensor> inputs) {
  Type type = inputs[0].getElementType();
  Size start = inputs[0].getElements().front(),
       step = inputs[2].getElements().front();
  Size length = max(ceilDiv(inputs[1].getElements().front() - start, step), 0);
  if (step == 1)
    return builder.count(start, length, type);
  if (isSmall(length))
    return tabulate(type, length, [&](ArrayRef<int64_t> position) {
      return start + step * position[0];
    });
  return scaleAndShift(builder, builder.count(0, length, type), inputs[2],
                       inputs[0]);
}

static LogicalResult importRange(Builder &builder, Node &node) {
  Type type = node.getInput(0).getElementType();
  SmallVector<Tensor> integers;
  for (const Tensor &input : node.getInputs()) {
    if (getProduct(input.getShape()) != 1 || input.getElementType() != type ||
        type.isInteger(1) || type.isInteger(8))
      return builder.fail(
          "the inputs must be single numbers of one type, but one is a {0}",
          input.getType());
    integers.push_back(input.isFloat() ? input.getWholeNumbers() : input);
  }
  if (node.getInput(2).getScalarValue() == 0.0)
    return builder.fail("the step is 0");
  auto isKnown = [](const Tensor &input) { return input && input.isKnown(); };
  if (llvm::all_of(integers, isKnown))
    return node.setOutput(
        builder.convert(createIntegerRange(builder, integers), type));
  if (llvm::all_of(node.getInputs(), isKnown))
    return node.setOutput(createFloatRange(builder, node.getInputs()));
  return builder.fail(
      "the result has a data-dependent shape: the start, limit and step must "
      "follow from constants and the sizes of the model's inputs");
}

static LogicalResult importIdentity(Builder &, Node &node) {
  return node.setOutput(node.getInput(0));
}

static LogicalResult importDropout(Builder &builder, Node &node) {
  if (node.getInput(2) && node.getInput(2).getScalarValue() != 0.0)
    return builder.fail("training mode is not supported");
  Tensor input = node.getInput(0);
  Type maskType =
      node.getOpset() < 10 ? input.getElementType() : builder.getI1Type();
  if (node.hasOutput(1) &&
      failed(node.setOutput(
          builder.broadcast(Tensor::getScalar(maskType, 1), input.getShape()),
          1)))
    return failure();
  return node.setOutput(input);
}

//===----------------------------------------------------------------------===//
// Reading shapes
//===----------------------------------------------------------------------===//

static LogicalResult importShape(Builder &builder, Node &node) {
  ArrayRef<Size> shape = node.getInput(0).getShape();
  int64_t rank = llvm::size(shape);
  auto clamp = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t end = clamp(node.getInt("end", rank));
  int64_t start = std::min(clamp(node.getInt("start", 0)), end);
  return node.setOutput(
      Tensor::getList(builder.getContext(), shape.slice(start, end - start)));
}

static LogicalResult importSize(Builder &builder, Node &node) {
  return node.setOutput(Tensor(builder.getI64Type(), {},
                               {getProduct(node.getInput(0).getShape())}));
}

//===----------------------------------------------------------------------===//
// Changing shapes
//===----------------------------------------------------------------------===//

/// The size that gives `others` as many elements as `source`.
static Size inferSize(Shape source, ArrayRef<Size> others) {
  Shape divisors;
  for (const Size &size : others) {
    if (auto *equal = llvm::find(source, size); equal != source.end())
      source.erase(equal);
    else
      divisors.push_back(size);
  }
  return floorDiv(getProduct(source), getProduct(divisors));
}

static LogicalResult importReshape(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<Shape> target = node.getSizesInput(1);
  if (failed(target))
    return failure();
  std::string change = llvm::formatv(
      "to reshape {0} to {1}", toString(input.getShape()), toString(*target));
  bool copiesZeros = !node.getInt("allowzero", 0);
  Shape shape = *target, others;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (size == 0 && copiesZeros) {
      if (dim >= input.getShape().size())
        return builder.fail("{0}, there is no size for the 0 to copy", change);
      size = input.getShape()[dim];
    }
    if (size == -1)
      continue;
    if (failed(builder.requireAtMost(0, size,
                                     change + ", sizes must not be negative")))
      return failure();
    others.push_back(size);
  }
  if (shape.size() > others.size() + 1)
    return builder.fail("{0}, at most one size may be -1", change);
  if (auto *open = llvm::find(shape, -1); open != shape.end())
    *open = inferSize(Shape(input.getShape()), others);
  if (failed(builder.unify(getProduct(input.getShape()), getProduct(shape),
                           change + ", the numbers of elements")))
    return failure();
  return node.setOutput(builder.reshape(input, shape));
}

static LogicalResult importFlatten(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<int64_t> axis = input.getRank();
  if (node.getInt("axis", 1) != input.getRank())
    axis = node.getAxis(1, input.getRank());
  if (failed(axis))
    return failure();
  return node.setOutput(
      builder.reshape(input, {getProduct(input.getShape().take_front(*axis)),
                              getProduct(input.getShape().drop_front(*axis))}));
}

static LogicalResult importSqueeze(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<SmallVector<int64_t>> axes = node.getIntsAttrOrInput("axes", 1, 13);
  if (failed(axes) || failed(axes = node.normalizeAxes(*axes, input.getRank())))
    return failure();
  Shape shape;
  for (auto [dim, size] : llvm::enumerate(input.getShape())) {
    if (axes->empty() ? size == 1
                      : llvm::is_contained(*axes, static_cast<int64_t>(dim))) {
      if (failed(builder.unify(size, 1, "a squeezed size and 1")))
        return failure();
      continue;
    }
    // The rank of the result cannot change at run time.
    if (axes->empty() && !size.isConstant() &&
        failed(builder.requireAtMost(
            2, size, "without axes, a dynamic size must be at least 2")))
      return failure();
    shape.push_back(size);
  }
  return node.setOutput(builder.reshape(input, shape));
}

static LogicalResult importUnsqueeze(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<SmallVector<int64_t>> axes = node.getIntsAttrOrInput("axes", 1, 13);
  if (failed(axes) || failed(axes = node.normalizeAxes(
                                 *axes, input.getRank() + llvm::size(*axes))))
    return failure();
  llvm::sort(*axes);
  Shape shape(input.getShape());
  for (int64_t axis : *axes)
    shape.insert(shape.begin() + axis, 1);
  return node.setOutput(builder.reshape(input, shape));
}

void addShapeOps(OpTable &table) {
  table["Constant"] = {importConstant, 0, 0, 1};
  table["ConstantOfShape"] = {importConstantOfShape, 1, 1, 9};
  table["Dropout"] = {importDropout, 1, 3, 7};
  table["Flatten"] = {importFlatten, 1, 1, 1};
  table["Identity"] = {importIdentity, 1, 1, 1};
  table["Range"] = {importRange, 3, 3, 11};
  table["Reshape"] = {importReshape, 2, 2, 5};
  table["Shape"] = {importShape, 1, 1, 1};
  table["Size"] = {importSize, 1, 1, 1};
  table["Squeeze"] = {importSqueeze, 1, 2, 1};
  table["Unsqueeze"] = {importUnsqueeze, 1, 2, 1};
}

} // namespace mlir::fuse::importer
