//===- Functions.cpp - Inlines the functions that a model defines ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Model.h"
#include "Support/Errors.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"
#include <map>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;
using onnx::AttributeProto;
using onnx::FunctionProto;
using onnx::NodeProto;

constexpr unsigned kMaxCallDepth = 64;
constexpr size_t kMaxInlinedBytes = size_t(1) << 30;

// Fields that are newer than the schema that Fuse builds with.
constexpr int kNodeOverloadField = 8;
constexpr int kFunctionDefaultsField = 11;
constexpr int kFunctionOverloadField = 13;

/// The strings or serialized messages in the field `number` of `message`.
static SmallVector<StringRef>
getNewerField(const google::protobuf::Message &message, int number) {
  const google::protobuf::UnknownFieldSet &fields =
      message.GetReflection()->GetUnknownFields(message);
  SmallVector<StringRef> values;
  for (int index = 0; index < fields.field_count(); ++index) {
    const google::protobuf::UnknownField &field = fields.field(index);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      values.push_back(field.length_delimited());
  }
  return values;
}

/// The attribute `name` of `call`, or else its default in `function`.
static std::optional<AttributeProto> findArgument(const NodeProto &call,
                                                  const FunctionProto &function,
                                                  StringRef name) {
  for (const AttributeProto &attr : call.attribute())
    if (attr.name() == name)
      return attr;
  for (StringRef bytes : getNewerField(function, kFunctionDefaultsField))
    if (AttributeProto attr;
        attr.ParseFromString(bytes.str()) && attr.name() == name)
      return attr;
  return std::nullopt;
}

static void bindAttributes(NodeProto &node, const NodeProto &call,
                           const FunctionProto &function) {
  google::protobuf::RepeatedPtrField<AttributeProto> attributes;
  attributes.Swap(node.mutable_attribute());
  for (AttributeProto &attr : attributes) {
    if (attr.has_g())
      for (NodeProto &inner : *attr.mutable_g()->mutable_node())
        bindAttributes(inner, call, function);
    if (attr.ref_attr_name().empty()) {
      *node.add_attribute() = std::move(attr);
    } else if (std::optional<AttributeProto> argument =
                   findArgument(call, function, attr.ref_attr_name())) {
      argument->set_name(attr.name());
      *node.add_attribute() = std::move(*argument);
    }
  }
}

using RenameFn = function_ref<void(std::string &)>;
static void renameValues(onnx::GraphProto &graph, RenameFn rename);

/// Applies `rename` to each name of a value in `node` and its subgraphs.
static void renameValues(NodeProto &node, RenameFn rename) {
  llvm::for_each(*node.mutable_input(), rename);
  llvm::for_each(*node.mutable_output(), rename);
  for (AttributeProto &attr : *node.mutable_attribute())
    if (attr.has_g())
      renameValues(*attr.mutable_g(), rename);
}

static void renameValues(onnx::GraphProto &graph, RenameFn rename) {
  for (NodeProto &node : *graph.mutable_node())
    renameValues(node, rename);
  for (onnx::TensorProto &initializer : *graph.mutable_initializer())
    rename(*initializer.mutable_name());
  for (onnx::ValueInfoProto &output : *graph.mutable_output())
    rename(*output.mutable_name());
}

/// The version of each domain, where the default one is "".
using Opsets = llvm::StringMap<int64_t>;

static StringRef normalizeDomain(StringRef domain) {
  return isDefaultDomain(domain) ? "" : domain;
}

/// `opsets`, with the versions that a model or function `imports` instead. Of
/// several for one domain, the highest holds.
static Opsets overrideOpsets(
    Opsets opsets,
    const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>
        &imports) {
  for (const onnx::OperatorSetIdProto &import : imports)
    opsets.erase(normalizeDomain(import.domain()));
  for (const onnx::OperatorSetIdProto &import : imports) {
    int64_t &version = opsets[normalizeDomain(import.domain())];
    version = std::max(version, import.version());
  }
  return opsets;
}

namespace {
class Inliner {
public:
  explicit Inliner(onnx::ModelProto &model) : graph(*model.mutable_graph()) {
    for (const FunctionProto &function : model.functions())
      functions[{function.domain(), function.name(),
                 getNewerField(function, kFunctionOverloadField)}] = &function;
  }

  /// Appends `node` to the graph, or else the nodes of the function it calls.
  Error append(NodeProto node, const Opsets &opsets, unsigned depth);
  std::vector<VersionedNode> takeNodes() { return std::move(nodes); }

private:
  void add(NodeProto node, int64_t opset) {
    nodes.push_back({&(*graph.add_node() = std::move(node)), opset, guard});
  }
  /// Adds an op with one input and one output.
  void add(StringRef op, const std::string &input, const std::string &output);
  Error appendBody(const NodeProto &call, const FunctionProto &function,
                   const Opsets &opsets, unsigned depth);
  Error appendBranches(NodeProto &node, const Opsets &opsets, unsigned depth);

  onnx::GraphProto &graph;
  std::map<std::tuple<StringRef, StringRef, SmallVector<StringRef>>,
           const FunctionProto *>
      functions;
  std::vector<VersionedNode> nodes;
  std::string guard;
  int numCalls = 0;
  size_t numBytes = 0;
};
} // namespace

void Inliner::add(StringRef op, const std::string &input,
                  const std::string &output) {
  NodeProto node;
  node.set_op_type(op.str());
  node.add_input(input);
  node.add_output(output);
  add(std::move(node), kNewestOpset);
}

///   y = If(c) { then: t = A(x) } { else: e = B(x) }
///
/// becomes
///
///   yes = Identity(c)  t = A(x), if yes
///   no = Not(c)        e = B(x), if no
///   y = If(yes, no, t, e)
Error Inliner::appendBranches(NodeProto &node, const Opsets &opsets,
                              unsigned depth) {
  if (node.input_size() != 1)
    return makeError("node '{0}' (If) must have one input", getNodeName(node));
  std::string condition = node.input(0);
  std::vector<std::string> results;
  node.clear_input();
  for (auto [name, test] : {std::pair("then_branch", "Identity"),
                            std::pair("else_branch", "Not")}) {
    StringRef wanted = name;
    auto attr = llvm::find_if(
        *node.mutable_attribute(),
        [&](const AttributeProto &own) { return own.name() == wanted; });
    if (attr == node.mutable_attribute()->end() ||
        attr->g().output_size() != node.output_size())
      return makeError("node '{0}' (If) needs a '{1}' with {2} outputs",
                       getNodeName(node), wanted, node.output_size());
    onnx::GraphProto &branch = *attr->mutable_g();

    // Both branches may define the same names.
    llvm::StringSet<> defined;
    for (const NodeProto &inner : branch.node())
      defined.insert_range(inner.output());
    for (const onnx::TensorProto &initializer : branch.initializer())
      defined.insert(initializer.name());
    std::string prefix = llvm::formatv("{0}#{1}/", wanted, numCalls++);
    renameValues(branch, [&](std::string &value) {
      if (!value.empty() && defined.contains(value))
        value = prefix + value;
    });

    add(test, condition, prefix);
    node.add_input(prefix);
    llvm::SaveAndRestore enter(guard, prefix);
    for (onnx::TensorProto &initializer : *branch.mutable_initializer())
      *graph.add_initializer() = std::move(initializer);
    for (NodeProto &inner : *branch.mutable_node())
      if (Error error = append(std::move(inner), opsets, depth))
        return error;
    for (const onnx::ValueInfoProto &output : branch.output())
      results.push_back(output.name());
  }
  node.mutable_input()->Add(results.begin(), results.end());
  node.clear_attribute();
  return Error::success();
}

Error Inliner::append(NodeProto node, const Opsets &opsets, unsigned depth) {
  auto callee = functions.find(
      {node.domain(), node.op_type(), getNewerField(node, kNodeOverloadField)});
  if (callee == functions.end()) {
    if (getOpName(node) == "If")
      if (Error error = appendBranches(node, opsets, depth))
        return error;
    int64_t opset = opsets.lookup(normalizeDomain(node.domain()));
    add(std::move(node), opset);
    return Error::success();
  }
  if (depth == kMaxCallDepth)
    return makeError(
        "the function '{0}' is recursive, or calls nest deeper than {1}",
        node.op_type(), kMaxCallDepth);
  const FunctionProto &function = *callee->second;
  return appendBody(node, function,
                    overrideOpsets(opsets, function.opset_import()), depth + 1);
}

Error Inliner::appendBody(const NodeProto &call, const FunctionProto &function,
                          const Opsets &opsets, unsigned depth) {
  std::string prefix = llvm::formatv("{0}#{1}/", function.name(), numCalls++);
  llvm::StringMap<StringRef> arguments{{"", ""}};
  for (auto [index, input] : llvm::enumerate(function.input()))
    arguments[input] = static_cast<int>(index) < call.input_size()
                           ? StringRef(call.input(static_cast<int>(index)))
                           : "";
  auto rename = [&](std::string &name) {
    auto argument = arguments.find(name);
    name = argument == arguments.end() ? prefix + name : argument->second.str();
  };

  for (NodeProto node : function.node()) {
    node.set_name((getNodeName(call) + "/" + getNodeName(node)).str());
    renameValues(node, rename);
    bindAttributes(node, call, function);
    numBytes += node.ByteSizeLong();
    if (numCalls + graph.node_size() > kMaxNodes || numBytes > kMaxInlinedBytes)
      return makeError("with its functions inlined, the graph exceeds the "
                       "limit of {0} nodes or 1 GiB",
                       kMaxNodes);
    if (Error error = append(std::move(node), opsets, depth))
      return error;
  }
  for (auto [inner, outer] : llvm::zip(function.output(), call.output())) {
    std::string result = inner;
    rename(result);
    add("Identity", result, outer);
  }
  return Error::success();
}

llvm::Expected<std::vector<VersionedNode>>
importer::inlineFunctions(onnx::ModelProto &model) {
  google::protobuf::RepeatedPtrField<NodeProto> nodes;
  nodes.Swap(model.mutable_graph()->mutable_node());
  Inliner inliner(model);
  Opsets opsets = overrideOpsets({}, model.opset_import());
  for (NodeProto &node : nodes)
    if (Error error = inliner.append(std::move(node), opsets, 0))
      return error;
  return inliner.takeNodes();
}
