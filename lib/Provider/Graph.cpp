//===- Graph.cpp - ONNX Runtime's graph, as ONNX --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Provider/Graph.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace mlir::fuse::provider;
using onnx::AttributeProto;

/// False for strings, which have no bytes to copy.
static bool copyTensor(Ort::ConstValue value, onnx::TensorProto &tensor) {
  Ort::TensorTypeAndShapeInfo type = value.GetTensorTypeAndShapeInfo();
  tensor.set_data_type(type.GetElementType());
  for (int64_t size : type.GetShape())
    tensor.add_dims(size);
  if (type.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING)
    return false;
  tensor.mutable_raw_data()->assign(
      static_cast<const char *>(value.GetTensorRawData()),
      value.GetTensorSizeInBytes());
  return true;
}

template <typename T>
static T read(Ort::ConstOpAttr attr) {
  T value{};
  Ort::ThrowOnError(attr.GetValue(value));
  return value;
}

template <typename T>
static void readList(Ort::ConstOpAttr attr,
                     google::protobuf::RepeatedField<T> &field) {
  std::vector<T> list;
  Ort::ThrowOnError(attr.GetValueArray(list));
  field.Add(list.begin(), list.end());
}

/// False for a kind that no op of Fuse's has.
static bool copyAttribute(Ort::ConstOpAttr source, AttributeProto &attr) {
  attr.set_name(source.GetName());
  switch (source.GetType()) {
  case ORT_OP_ATTR_INT:
    attr.set_type(AttributeProto::INT);
    attr.set_i(read<int64_t>(source));
    return true;
  case ORT_OP_ATTR_FLOAT:
    attr.set_type(AttributeProto::FLOAT);
    attr.set_f(read<float>(source));
    return true;
  case ORT_OP_ATTR_STRING:
    attr.set_type(AttributeProto::STRING);
    attr.set_s(read<std::string>(source));
    return true;
  case ORT_OP_ATTR_INTS:
    attr.set_type(AttributeProto::INTS);
    readList(source, *attr.mutable_ints());
    return true;
  case ORT_OP_ATTR_FLOATS:
    attr.set_type(AttributeProto::FLOATS);
    readList(source, *attr.mutable_floats());
    return true;
  case ORT_OP_ATTR_TENSOR: {
    Ort::Value value;
    Ort::ThrowOnError(source.GetTensorAttributeAsOrtValue(value));
    attr.set_type(AttributeProto::TENSOR);
    return copyTensor(value.GetConst(), *attr.mutable_t());
  }
  default:
    return false;
  }
}

Graph::Value &Graph::addValue(Ort::ConstValueInfo source) {
  std::string name = source.GetName();
  auto [entry, isNew] = values.try_emplace(name);
  Value &value = entry->second;
  if (!isNew)
    return value;
  value.source = source;
  value.proto.set_name(name);
  const OrtTypeInfo *known = nullptr;
  if (!Ort::Status(Ort::GetApi().GetValueInfoTypeInfo(source, &known)).IsOK() ||
      !known || Ort::ConstTypeInfo(known).GetONNXType() != ONNX_TYPE_TENSOR)
    return value;

  Ort::ConstTensorTypeAndShapeInfo type =
      Ort::ConstTypeInfo(known).GetTensorTypeAndShapeInfo();
  onnx::TypeProto::Tensor &tensor =
      *value.proto.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type.GetElementType());
  if (type.GetDimensionsCount() == 0 && !source.IsConstantInitializer() &&
      !(knowsScalars && type.HasShape()))
    return value;
  onnx::TensorShapeProto &shape = *tensor.mutable_shape();
  for (auto [size, symbol] :
       zip_equal(type.GetShape(), type.GetSymbolicDimensions())) {
    onnx::TensorShapeProto::Dimension &dim = *shape.add_dim();
    if (size >= 0)
      dim.set_dim_value(size);
    else
      dim.set_dim_param(symbol);
  }
  return value;
}

/// ONNX Runtime loses the rank behind a shape that depends on data, but a
/// convolution's input has that of its weights.
void Graph::inferRank(const onnx::NodeProto &node) {
  if (!StringRef(node.op_type()).starts_with("Conv") || node.input_size() < 2)
    return;
  onnx::ValueInfoProto &image = values[node.input(0)].proto;
  const onnx::TypeProto::Tensor &weights =
      values[node.input(1)].proto.type().tensor_type();
  if (!image.has_type() || image.type().tensor_type().has_shape() ||
      weights.shape().dim_size() < 3)
    return;
  onnx::TensorShapeProto &shape =
      *image.mutable_type()->mutable_tensor_type()->mutable_shape();
  while (shape.dim_size() < weights.shape().dim_size())
    shape.add_dim();
}

void Graph::addNode(Ort::ConstNode source) {
  unsigned position = nodes.size();
  Node node{source};
  node.proto.set_name(std::to_string(position) + " " + source.GetName());
  node.proto.set_op_type(source.GetOperatorType());
  node.proto.set_domain(source.GetDomain());
  std::vector<Ort::ConstOpAttr> attributes = source.GetAttributes();
  sort(attributes, [](Ort::ConstOpAttr lhs, Ort::ConstOpAttr rhs) {
    return lhs.GetName() < rhs.GetName();
  });
  for (Ort::ConstOpAttr attr : attributes)
    node.isComplete &= copyAttribute(attr, *node.proto.add_attribute());

  auto use = [&](Ort::ConstValueInfo input) {
    Value &value = addValue(input);
    value.consumers.push_back(position);
    if (value.producer) {
      node.producers.push_back(*value.producer);
      nodes[*value.producer].consumers.push_back(position);
    }
    return value.proto.name();
  };
  for (Ort::ConstValueInfo input : source.GetInputs())
    node.proto.add_input(input ? use(input) : "");
  for_each(source.GetImplicitInputs(), use);
  for (Ort::ConstValueInfo output : source.GetOutputs()) {
    node.proto.add_output(output ? output.GetName() : "");
    if (output)
      addValue(output).producer = position;
  }
  inferRank(node.proto);
  nodes.push_back(std::move(node));
}

Graph::Graph(Ort::ConstGraph source, bool knowsScalars)
    : knowsScalars(knowsScalars) {
  emptyModel.set_ir_version(source.GetOnnxIRVersion());
  // Their order is that of a hash table, and must not reach the cache's key.
  std::vector<Ort::OperatorSet> sets = source.GetOperatorSets();
  sort(sets, [](const Ort::OperatorSet &lhs, const Ort::OperatorSet &rhs) {
    return lhs.domain < rhs.domain;
  });
  for (const Ort::OperatorSet &set : sets) {
    onnx::OperatorSetIdProto &import = *emptyModel.add_opset_import();
    import.set_domain(set.domain);
    import.set_version(set.version);
  }
  for (Ort::ConstNode node : source.GetNodes())
    addNode(node);
}

/// Whether the elements of a constant are too many to decide any shape.
static bool isLarge(const onnx::ValueInfoProto &constant) {
  constexpr int64_t kMaxElements = 1024;
  int64_t count = 1;
  for (const auto &dim : constant.type().tensor_type().shape().dim())
    count *= dim.dim_value();
  return count > kMaxElements;
}

std::string Graph::serialize(const Part &part, bool withWeights) const {
  onnx::ModelProto model = emptyModel;
  onnx::GraphProto &graph = *model.mutable_graph();
  StringSet<> defined = {""};
  for (unsigned position : part) {
    const onnx::NodeProto &node = *graph.add_node() = nodes[position].proto;
    for (const std::string &name : node.input()) {
      if (!defined.insert(name).second)
        continue;
      const Value &value = values.at(name);
      if (!value.source.IsConstantInitializer() ||
          (!withWeights && isLarge(value.proto))) {
        *graph.add_input() = value.proto;
        continue;
      }
      Ort::ConstValue constant;
      Ort::ThrowOnError(value.source.GetInitializer(constant));
      onnx::TensorProto &initializer = *graph.add_initializer();
      initializer.set_name(name);
      copyTensor(constant, initializer);
    }
    for (const std::string &name : node.output()) {
      if (!defined.insert(name).second)
        continue;
      const Value &value = values.at(name);
      if (value.source.IsGraphOutput() ||
          any_of(value.consumers, [&](unsigned consumer) {
            return !binary_search(part, consumer);
          }))
        *graph.add_output() = value.proto;
      else if (!withWeights)
        *graph.add_value_info() = value.proto;
    }
  }
  if (model.ByteSizeLong() > INT_MAX)
    throw std::length_error("its weights exceed 2 GiB");
  return model.SerializeAsString();
}
