//===- Graph.cpp - Writes a workload as ONNX ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "onnx/onnx_pb.h"

#include <cmath>

namespace mlir::fuse::benchmark {

/// The first with Gelu.
constexpr int64_t kOpset = 20, kIrVersion = 9;

static onnx::TensorProto::DataType getDataType(Type type) {
  if (type.isF16())
    return onnx::TensorProto::FLOAT16;
  if (type.isBF16())
    return onnx::TensorProto::BFLOAT16;
  if (type.isUnsignedInteger())
    return onnx::TensorProto::UINT8;
  if (type.isInteger())
    return type.isInteger(8)    ? onnx::TensorProto::INT8
           : type.isInteger(32) ? onnx::TensorProto::INT32
                                : onnx::TensorProto::INT64;
  return onnx::TensorProto::FLOAT;
}

static onnx::TypeProto::Tensor *declare(onnx::ValueInfoProto *value,
                                        const std::string &name,
                                        Type elementType) {
  value->set_name(name);
  onnx::TypeProto::Tensor *type = value->mutable_type()->mutable_tensor_type();
  type->set_elem_type(getDataType(elementType));
  return type;
}

Graph::Graph(MLIRContext &context)
    : f32(Float32Type::get(&context)),
      model(std::make_unique<onnx::ModelProto>()) {
  model->set_ir_version(kIrVersion);
  model->add_opset_import()->set_version(kOpset);
  model->mutable_graph()->set_name("workload");
}

Graph::~Graph() = default;

Tensor Graph::draw(ArrayRef<int64_t> shape, double limit, Type type) {
  // Repeating is far quicker than drawing, and a prime period matches no tile.
  constexpr int64_t kPeriod = 16381;
  type = type ? type : f32;
  Tensor period = allocate({kPeriod}, type), tensor = allocate(shape, type);
  period.fillRandomly(seed++);
  if (type.isFloat())
    for (int64_t i = 0; i < kPeriod; ++i)
      period.set(i, period.get(i) * limit);
  for (MutableArrayRef<char> rest = tensor.getBytes(); !rest.empty();) {
    ArrayRef<char> part = period.getBytes().take_front(rest.size());
    llvm::copy(part, rest.begin());
    rest = rest.drop_front(part.size());
  }
  return tensor;
}

Tensor Graph::drawWeight(ArrayRef<int64_t> shape, int64_t k, Type type) {
  return draw(shape, 3 / std::sqrt(k), type);
}

Graph::Name Graph::addInput(const Tensor &values, bool hasDynamicRows) {
  Name name = createName();
  RankedTensorType type = values.getType();
  onnx::TensorShapeProto *shape =
      declare(model->mutable_graph()->add_input(), name, type.getElementType())
          ->mutable_shape();
  for (int64_t size : type.getShape())
    shape->add_dim()->set_dim_value(size);
  if (hasDynamicRows)
    shape->mutable_dim(0)->set_dim_param("rows");
  inputs.push_back(allocate(type.getShape(), type.getElementType()));
  llvm::copy(values.getBytes(), inputs.back().getBytes().begin());
  return name;
}

Graph::Name Graph::addConstant(const Tensor &values) {
  onnx::TensorProto *tensor = model->mutable_graph()->add_initializer();
  tensor->set_name(createName());
  tensor->set_data_type(getDataType(values.getType().getElementType()));
  for (int64_t size : values.getType().getShape())
    tensor->add_dims(size);
  tensor->set_raw_data(values.getBytes().data(), values.getBytes().size());
  return tensor->name();
}

Graph::Name Graph::addScalar(double value, Type type) {
  Tensor scalar = allocate({}, type ? type : f32);
  scalar.set(0, value);
  return addConstant(scalar);
}

Graph::Name Graph::addNode(StringRef op, ArrayRef<Name> operands,
                           Attributes attributes) {
  onnx::NodeProto *node = model->mutable_graph()->add_node();
  if (auto [domain, type] = op.rsplit('.'); !type.empty()) {
    onnx::OperatorSetIdProto *opset = model->add_opset_import();
    opset->set_domain(domain.str());
    opset->set_version(1);
    node->set_domain(domain.str());
    op = type;
  }
  node->set_op_type(op.str());
  for (const Name &operand : operands)
    node->add_input(operand);
  for (auto [name, value] : attributes) {
    onnx::AttributeProto *attribute = node->add_attribute();
    attribute->set_name(name.str());
    attribute->set_type(onnx::AttributeProto::INT);
    attribute->set_i(value);
  }
  return addOutput();
}

Graph::Name Graph::addOutput() {
  Name name = createName();
  model->mutable_graph()->mutable_node()->rbegin()->add_output(name);
  return name;
}

void Graph::addList(StringRef name, ArrayRef<int64_t> values) {
  onnx::AttributeProto *attribute =
      model->mutable_graph()->mutable_node()->rbegin()->add_attribute();
  attribute->set_name(name.str());
  attribute->set_type(onnx::AttributeProto::INTS);
  attribute->mutable_ints()->Add(values.begin(), values.end());
}

Graph::Name Graph::addTranspose(const Name &input, int64_t rank) {
  Name result = addNode("Transpose", input);
  auto permutation = llvm::to_vector(llvm::seq(rank));
  std::swap(permutation[rank - 2], permutation[rank - 1]);
  addList("perm", permutation);
  return result;
}

Graph::Name Graph::addActivation(Activation activation, const Name &input) {
  switch (activation) {
  case Activation::None:
    return input;
  case Activation::Relu:
    return addNode("Relu", input);
  case Activation::Gelu:
    return addNode("Gelu", input);
  case Activation::Silu:
    return addNode("Mul", {input, addNode("Sigmoid", input)});
  }
  llvm_unreachable("unknown activation");
}

Problem Graph::finish(const Name &result, Type type) {
  Problem problem;
  problem.resultType = type ? type : f32;
  declare(model->mutable_graph()->add_output(), result, problem.resultType);
  problem.bytes = model->SerializeAsString();
  problem.inputs = std::move(inputs);
  return problem;
}

} // namespace mlir::fuse::benchmark
