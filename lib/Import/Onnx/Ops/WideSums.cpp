//===- WideSums.cpp - Keeps the arithmetic around a sum in f32 ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/WideSums.h"

#include "llvm/ADT/IntEqClasses.h"

namespace mlir::fuse::importer {

using onnx::NodeProto;

static bool isSum(const NodeProto &node) {
  static constexpr StringLiteral kSums[] = {
      "GlobalAveragePool", "ReduceL1",  "ReduceL2",
      "ReduceMean",        "ReduceSum", "ReduceSumSquare"};
  return llvm::is_contained(kSums, node.op_type());
}

/// Whether `node` has one result, which has the type of its first input, and
/// changes only a little if the inputs do.
static bool isArithmetic(const NodeProto &node) {
  static constexpr StringLiteral kOthers[] = {
      "Abs",     "Add",  "Clip",    "Div", "Exp", "Expand",   "Identity",
      "Log",     "Max",  "Min",     "Mul", "Neg", "Pow",      "Reciprocal",
      "Reshape", "Sqrt", "Squeeze", "Sub", "Sum", "Unsqueeze"};
  return node.output_size() == 1 &&
         (isSum(node) || llvm::is_contained(kOthers, node.op_type()));
}

WideSums::WideSums(const Model &model) {
  for (const onnx::ValueInfoProto &output : model.proto->graph().output())
    roundedValues.insert(output.name());
  for (const auto &[node, opset, guard] : model.nodes)
    if (!isArithmetic(*node) && node->op_type() != "Shape" &&
        node->op_type() != "Size")
      roundedValues.insert(node->input().begin(), node->input().end());

  llvm::IntEqClasses groups(model.nodes.size());
  DenseMap<StringRef, unsigned> producers;
  for (auto [index, node] : llvm::enumerate(model.nodes)) {
    if (!isArithmetic(*node.proto))
      continue;
    for (StringRef input : node.proto->input())
      if (auto producer = producers.find(input); producer != producers.end())
        groups.join(producer->second, index);
    if (!roundedValues.contains(node.proto->output(0)))
      producers[node.proto->output(0)] = index;
  }
  groups.compress();

  // A sum on its own computes in f32 anyway.
  SmallVector<unsigned> numNodes(groups.getNumClasses());
  SmallVector<bool> hasSum(groups.getNumClasses());
  for (auto [index, node] : llvm::enumerate(model.nodes)) {
    ++numNodes[groups[index]];
    hasSum[groups[index]] |= isSum(*node.proto);
  }
  for (auto [index, node] : llvm::enumerate(model.nodes))
    if (hasSum[groups[index]] && numNodes[groups[index]] > 1)
      wideNodes.insert(node.proto);
}

Type WideSums::widenInputs(Builder &builder, const NodeProto &node,
                           MutableArrayRef<Tensor> inputs) const {
  if (!wideNodes.contains(&node))
    return {};
  auto getOwnType = [&](StringRef name, const Tensor &input) {
    return narrowTypes.lookup_or(name, input.getElementType());
  };
  Type type = getOwnType(node.input(0), inputs.front());
  bool widens = type.isF16() || type.isBF16();
  // Only Pow may mix floats. For the others, widening would hide the error.
  for (auto [name, input] : llvm::zip_equal(node.input(), inputs))
    if (input && input.isFloat() && getOwnType(name, input) != type)
      widens &= node.op_type() == "Pow";

  for (auto [name, input] : llvm::zip_equal(node.input(), inputs)) {
    if (!input)
      continue;
    Type own = getOwnType(name, input);
    input = builder.convert(input,
                            widens && own == type ? builder.getF32Type() : own);
  }
  return widens ? type : Type();
}

Tensor WideSums::finishOutput(Builder &builder, StringRef name,
                              const Tensor &wide, Type narrowType) {
  if (roundedValues.contains(name))
    return builder.convert(wide, narrowType);
  narrowTypes[name] = narrowType;
  return wide;
}

} // namespace mlir::fuse::importer
