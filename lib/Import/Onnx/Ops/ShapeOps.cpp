//===- ShapeOps.cpp - Ops that make constants, or read or change shapes ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <algorithm>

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
  Tensor result = builder.convert(positions, step.getElementType());
  if (step.getScalarValue() != 1.0)
    result = apply<MulOp>(builder, result, step);
  return start.getScalarValue() == 0.0 ? result
                                       : apply<AddOp>(builder, result, start);
}

/// The next two take the start, the limit and the step, which are known
/// scalars.
static Tensor createFloatRange(Builder &builder, ArrayRef<Tensor> inputs) {
  auto get = [&](size_t index) {
    return builder.convert(inputs[index], builder.getF64Type());
  };
  Tensor steps =
      apply<DivOp>(builder, apply<SubOp>(builder, get(1), get(0)), get(2));
  if (std::optional<double> value = steps.getScalarValue();
      value && !(*value <= INT32_MAX))
    return builder.fail("the range is too long: it has {0} steps", *value);
  Tensor length = builder.convert(applyMath<math::CeilOp>(builder, steps),
                                  builder.getI64Type());
  if (!length.isKnown())
    return builder.fail("the formula for a size is too complex");
  Tensor positions = builder.count(0, max(length.getElements().front(), 0),
                                   builder.getI64Type());
  return builder.convert(scaleAndShift(builder, positions,
                                       widen(builder, inputs[2]),
                                       widen(builder, inputs[0])),
                         inputs[0].getElementType());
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
  SmallVector<Tensor> scalars;
  for (const Tensor &input : node.getInputs()) {
    if (getProduct(input.getShape()) != 1 || input.getElementType() != type ||
        (type.isInteger() && type.getIntOrFloatBitWidth() < 32))
      return builder.fail(
          "the inputs must be single numbers of one type, but one is a {0}",
          input.getType());
    if (!input.isKnown())
      return builder.fail(
          "the result has a data-dependent shape: the start, limit and step "
          "must follow from constants and the sizes of the model's inputs");
    scalars.push_back(builder.reshape(input, {}));
  }
  if (node.getInput(2).getScalarValue() == 0.0)
    return builder.fail("the step is 0");
  return node.setOutput(isa<FloatType>(type)
                            ? createFloatRange(builder, scalars)
                            : createIntegerRange(builder, scalars));
}

static LogicalResult importIdentity(Builder &, Node &node) {
  return node.setOutput(node.getInput(0));
}

static LogicalResult importDropout(Builder &builder, Node &node) {
  if (failed(node.checkInputsSince(1, 12)))
    return failure();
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
