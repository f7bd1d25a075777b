//===- Model.cpp - Parses a model, and checks its graph -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Model.h"

#include "Import/Onnx/Model/Weights.h"
#include "Support/Errors.h"
#include "llvm/ADT/MapVector.h"

#include <climits>
#include <map>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;
using onnx::NodeProto;

StringRef importer::getNodeName(const NodeProto &node) {
  return node.name().empty() && node.output_size() > 0 ? node.output(0)
                                                       : node.name();
}

std::string importer::getOpName(const NodeProto &node) {
  return isDefaultDomain(node.domain()) ? node.op_type()
                                        : node.domain() + "." + node.op_type();
}

static Error parse(StringRef contents, onnx::ModelProto &model) {
  if (isLfsPointer(contents))
    return makeError("it is a Git LFS pointer, not the model; fetch that with "
                     "'git lfs pull'");
  if (contents.empty())
    return makeError("the file is empty");
  if (contents.size() > INT_MAX)
    return makeError("it has {0} bytes, and the format holds at most 2 GiB; "
                     "save the weights as external data",
                     contents.size());
  if (!model.ParseFromArray(contents.data(), static_cast<int>(contents.size())))
    return makeError("the file is truncated, damaged, or not an ONNX model");
  if (!model.has_graph())
    return makeError(
        "it has no graph: the file is truncated, or not an ONNX model");
  if (model.graph().output_size() == 0)
    return makeError("the graph has no outputs");
  if (model.graph().sparse_initializer_size() > 0)
    return makeError("sparse initializers are not supported");
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

/// The index of the node that computes each value, or `kGiven`.
using Producers = DenseMap<StringRef, int>;
constexpr int kGiven = -1;

static Expected<Producers> findProducers(const onnx::GraphProto &graph) {
  Producers producers;
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!producers.try_emplace(input.name(), kGiven).second)
      return makeError("two inputs are named '{0}'", input.name());
  for (const onnx::TensorProto &initializer : graph.initializer())
    producers[initializer.name()] = kGiven;
  for (auto [index, node] : llvm::enumerate(graph.node()))
    for (const std::string &output : node.output())
      if (!output.empty() && !producers.try_emplace(output, index).second)
        return makeError("node '{0}' defines the value '{1}' a second time",
                         getNodeName(node), output);
  return producers;
}

/// Appends `roots` to a list, each after the nodes that it depends on.
static Expected<std::vector<int>> sortFrom(ArrayRef<int> roots,
                                           const onnx::GraphProto &graph,
                                           const Producers &producers) {
  enum class State { New, Open, Done };
  std::vector<State> states(graph.node_size(), State::New);
  std::vector<int> order;
  // Graphs are too deep for recursion. Each entry has a node and its next
  // input.
  SmallVector<std::pair<int, int>> stack;
  auto visit = [&](int index) {
    if (index != kGiven && states[index] == State::New) {
      states[index] = State::Open;
      stack.emplace_back(index, 0);
    }
  };
  for (int root : roots) {
    for (visit(root); !stack.empty();) {
      auto &[index, next] = stack.back();
      const NodeProto &node = graph.node(index);
      if (next == node.input_size()) {
        states[index] = State::Done;
        order.push_back(index);
        stack.pop_back();
        continue;
      }
      StringRef input = node.input(next++);
      if (input.empty())
        continue;
      auto producer = producers.find(input);
      if (producer == producers.end())
        return makeError(
            "node '{0}' uses the value '{1}', which nothing defines",
            getNodeName(node), input);
      if (producer->second != kGiven && states[producer->second] == State::Open)
        return makeError(
            "the graph has a cycle through node '{0}' and the value '{1}'",
            getNodeName(node), input);
      visit(producer->second);
    }
  }
  return order;
}

/// Drops dead nodes, and keeps the order of the others as far as it is valid.
static Expected<std::vector<int>> sortLiveNodes(const onnx::GraphProto &graph) {
  Expected<Producers> producers = findProducers(graph);
  if (!producers)
    return producers.takeError();
  SmallVector<int> roots;
  for (const onnx::ValueInfoProto &output : graph.output()) {
    auto producer = producers->find(output.name());
    if (producer == producers->end())
      return makeError("nothing defines the output '{0}'", output.name());
    roots.push_back(producer->second);
  }
  Expected<std::vector<int>> live = sortFrom(roots, graph, *producers);
  if (!live)
    return live;
  llvm::sort(*live);
  return sortFrom(*live, graph, *producers);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

std::string importer::describeUnsupportedOp(const NodeProto &node,
                                            int64_t opset,
                                            const OpTable &table) {
  std::string name = getOpName(node);
  auto entry = table.find(name);
  if (entry == table.end())
    return llvm::formatv("{0} (opset {1})", name, opset);
  if (opset < entry->second.minOpset)
    return llvm::formatv("{0} (opset {1}; supported from {2})", node.op_type(),
                         opset, entry->second.minOpset);
  return "";
}

std::string importer::listUnsupportedOps(const Model &model,
                                         const OpTable &table) {
  llvm::MapVector<std::string, SmallVector<StringRef>,
                  std::map<std::string, unsigned>>
      uses;
  std::vector<VersionedNode> nodes = model.nodes;
  for (size_t next = 0; next < nodes.size(); ++next) {
    const NodeProto &node = *nodes[next].proto;
    int64_t opset = nodes[next].opset;
    if (std::string op = describeUnsupportedOp(node, opset, table); !op.empty())
      uses[op].push_back(getNodeName(node));
    // The body of a loop.
    for (const onnx::AttributeProto &attr : node.attribute())
      for (const NodeProto &inner : attr.g().node())
        nodes.push_back({&inner, isDefaultDomain(inner.domain()) ? opset : 1});
  }

  std::string list;
  for (const auto &[op, names] : uses) {
    list += llvm::formatv("\n  {0} in node '{1}'", op, names.front());
    if (names.size() > 1)
      list += llvm::formatv(" and {0} more", names.size() - 1);
  }
  return list;
}

Expected<Model> importer::readModel(StringRef contents) {
  auto proto = std::make_shared<onnx::ModelProto>();
  if (Error error = parse(contents, *proto))
    return error;
  if (proto->opset_import_size() == 0)
    return makeError(
        "it names no operator set: the file is truncated, or damaged");
  Expected<std::vector<VersionedNode>> nodes = inlineFunctions(*proto);
  if (!nodes)
    return nodes.takeError();
  const onnx::GraphProto &graph = proto->graph();
  if (graph.node_size() > kMaxNodes)
    return makeError("the graph has {0} nodes, and the limit is {1}",
                     graph.node_size(), kMaxNodes);
  Expected<std::vector<int>> order = sortLiveNodes(graph);
  if (!order)
    return order.takeError();

  Model model{proto, {}};
  for (int index : *order)
    model.nodes.push_back((*nodes)[index]);

  return model;
}
