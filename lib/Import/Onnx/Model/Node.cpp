//===- Node.cpp - A node of the graph -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"

#include "Import/Onnx/Model/Weights.h"
#include "onnx/onnx_pb.h"

namespace mlir::fuse::importer {

using onnx::AttributeProto;

Node::Node(const onnx::NodeProto &proto, int64_t opset, ArrayRef<Tensor> inputs,
           Builder &builder, Weights &weights)
    : proto(proto), opset(opset), inputs(inputs), outputs(proto.output_size()),
      builder(builder), weights(weights) {}

//===----------------------------------------------------------------------===//
// Inputs and outputs
//===----------------------------------------------------------------------===//

LogicalResult Node::checkInputsSince(size_t index, int64_t since) {
  for (; opset < since && index < inputs.size(); ++index)
    if (inputs[index])
      return builder.fail("it has the input '{0}', but takes an input {1} only "
                          "from opset {2} on",
                          proto.input(static_cast<int>(index)), index, since);
  return success();
}

FailureOr<Shape> Node::getSizesInput(size_t index) {
  Tensor input = getInput(index);
  if (!input)
    return Shape();
  StringRef name = proto.input(static_cast<int>(index));
  if (input.isFloat())
    return builder.fail("the input '{0}' must hold integers, but is a {1}",
                        name, input.getType());
  if (!input.isKnown())
    return builder.fail("{0}: the input '{1}' is not a short list that follows "
                        "from constants and the sizes of the model's inputs",
                        kDataDependent, name);
  return Shape(input.getElements());
}

FailureOr<Shape> Node::getShapeInput(size_t index) {
  FailureOr<Shape> shape = getSizesInput(index);
  if (failed(shape))
    return failure();
  for (const Size &size : *shape)
    if (failed(builder.requireAtMost(0, size, "sizes must not be negative")))
      return failure();
  if (llvm::Error error = checkShape(*shape))
    return builder.fail("{0}", llvm::toString(std::move(error)));
  return shape;
}

FailureOr<SmallVector<int64_t>> Node::getIntsInput(size_t index) {
  FailureOr<Shape> sizes = getSizesInput(index);
  if (failed(sizes))
    return failure();
  if (!areConstant(*sizes))
    return builder.fail("the input '{0}' must be constant, but is {1}",
                        proto.input(static_cast<int>(index)), toString(*sizes));
  return getTypeShape(*sizes);
}

bool Node::hasOutput(size_t index) const {
  return index < outputs.size() &&
         !proto.output(static_cast<int>(index)).empty();
}

Tensor Node::applyOp(StringRef name, const Tensor &input,
                     ArrayRef<std::pair<StringRef, double>> attributes) {
  if (!input)
    return {};
  onnx::NodeProto other;
  other.add_input();
  other.add_output("result");
  for (auto [key, value] : attributes) {
    AttributeProto &attr = *other.add_attribute();
    attr.set_name(key.str());
    attr.set_type(AttributeProto::FLOAT);
    attr.set_f(static_cast<float>(value));
  }
  Node node(other, 10, input, builder, weights);
  return succeeded(createOpTable().at(name).import(builder, node))
             ? node.outputs.front()
             : Tensor();
}

LogicalResult Node::setOutput(const Tensor &tensor, size_t index) {
  if (index < outputs.size())
    outputs[index] = tensor;
  return success(static_cast<bool>(tensor));
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

bool Node::hasAttr(StringRef name) const {
  return llvm::any_of(proto.attribute(), [&](const AttributeProto &attr) {
    return attr.name() == name;
  });
}

const AttributeProto *Node::findAttr(StringRef name, int type) {
  for (const AttributeProto &attr : proto.attribute()) {
    if (attr.name() != name)
      continue;
    if (attr.type() == type)
      return readAttrs.emplace_back(&attr);
    builder.fail("the attribute '{0}' must be of type {1}, but is of type {2}",
                 name, AttributeProto::AttributeType_Name(type),
                 AttributeProto::AttributeType_Name(attr.type()));
  }
  return nullptr;
}

LogicalResult Node::checkAttrsAreRead() {
  // These matter only in training, or for 8-bit floats.
  static constexpr StringLiteral kIrrelevant[] = {
      "momentum", "ratio", "round_mode", "saturate", "seed"};
  for (const AttributeProto &attr : proto.attribute())
    if (!llvm::is_contained(readAttrs, &attr) &&
        !llvm::is_contained(kIrrelevant, attr.name()))
      return builder.fail("the attribute '{0}' is not supported", attr.name());
  return success();
}

int64_t Node::getInt(StringRef name, int64_t otherwise) {
  const AttributeProto *attr = findAttr(name, AttributeProto::INT);
  return attr ? attr->i() : otherwise;
}

double Node::getFloat(StringRef name, double otherwise) {
  const AttributeProto *attr = findAttr(name, AttributeProto::FLOAT);
  return attr ? attr->f() : otherwise;
}

StringRef Node::getString(StringRef name, StringRef otherwise) {
  const AttributeProto *attr = findAttr(name, AttributeProto::STRING);
  return attr ? StringRef(attr->s()) : otherwise;
}

SmallVector<int64_t> Node::getInts(StringRef name,
                                   ArrayRef<int64_t> otherwise) {
  const AttributeProto *attr = findAttr(name, AttributeProto::INTS);
  return attr ? llvm::to_vector_of<int64_t>(attr->ints())
              : SmallVector<int64_t>(otherwise);
}

SmallVector<double> Node::getFloats(StringRef name) {
  const AttributeProto *attr = findAttr(name, AttributeProto::FLOATS);
  return attr ? llvm::to_vector_of<double>(attr->floats())
              : SmallVector<double>();
}

Tensor Node::getTensor(StringRef name) {
  const AttributeProto *attr = findAttr(name, AttributeProto::TENSOR);
  if (!attr)
    return builder.fail("the attribute '{0}' is missing", name);
  llvm::Expected<Tensor> tensor = weights.read(attr->t());
  if (!tensor)
    return builder.fail("{0}", llvm::toString(tensor.takeError()));
  return *tensor;
}

FailureOr<Type> Node::getDataType(StringRef name) {
  const AttributeProto *attr = findAttr(name, AttributeProto::INT);
  if (!attr)
    return builder.fail("the attribute '{0}' is missing", name);
  llvm::Expected<Type> type = getElementType(builder.getContext(), attr->i());
  if (!type)
    return builder.fail("{0}", llvm::toString(type.takeError()));
  return *type;
}

FailureOr<SmallVector<int64_t>>
Node::getIntsAttrOrInput(StringRef name, size_t index, int64_t inputSince) {
  if (opset >= inputSince)
    return getIntsInput(index);
  if (failed(checkInputsSince(index, inputSince)))
    return failure();
  return getInts(name);
}

FailureOr<int64_t> Node::normalizeAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return builder.fail("the axis {0} is out of range for rank {1}", axis,
                        rank);
  return axis < 0 ? axis + rank : axis;
}

FailureOr<SmallVector<int64_t>> Node::normalizeAxes(ArrayRef<int64_t> axes,
                                                    int64_t rank) {
  if (llvm::size(axes) > kMaxRank)
    return builder.fail("there are {0} axes, and the limit is {1}", axes.size(),
                        kMaxRank);
  SmallVector<int64_t> result;
  for (int64_t axis : axes) {
    FailureOr<int64_t> normal = normalizeAxis(axis, rank);
    if (failed(normal))
      return failure();
    if (llvm::is_contained(result, *normal))
      return builder.fail("the axis {0} is listed twice", *normal);
    result.push_back(*normal);
  }
  return result;
}

} // namespace mlir::fuse::importer
