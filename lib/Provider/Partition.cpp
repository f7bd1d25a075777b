//===- Partition.cpp - Chooses the nodes that Fuse takes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Provider/Partition.h"

#include "fuse-c/Model.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <set>

using namespace llvm;
using namespace mlir::fuse::provider;

static bool isProduct(const Graph::Node &node) {
  static constexpr StringLiteral kWords[] = {"Attention", "Conv", "Einsum",
                                             "Gemm", "MatMul"};
  return any_of(kWords, [&](StringRef word) {
    return StringRef(node.proto.op_type()).contains(word);
  });
}

/// Numbers the nodes so that no edge goes down, and one from a node that
/// `isTaken` to another goes up. Taken nodes of one stage can then run as one.
static std::vector<unsigned> assignStages(ArrayRef<Graph::Node> nodes,
                                          const BitVector &isTaken) {
  std::vector<unsigned> stages(nodes.size());
  BitVector followsProduct(nodes.size());
  for (auto [position, node] : enumerate(nodes)) {
    unsigned &stage = stages[position];
    for (unsigned producer : node.producers)
      stage = std::max(stage, stages[producer] +
                                  (isTaken[producer] && !isTaken[position]));
    followsProduct[position] =
        isTaken[position] && node.proto.op_type() != "Shape" &&
        (isProduct(node) || any_of(node.producers, [&](unsigned producer) {
           return followsProduct[producer] && stages[producer] == stage;
         }));
  }
  // What fuses with no product waits for its users, which may need to see how a
  // shape is computed.
  for (unsigned position : reverse(seq<unsigned>(nodes.size()))) {
    const Part &consumers = nodes[position].consumers;
    if (!isTaken[position] || followsProduct[position] || consumers.empty())
      continue;
    stages[position] = UINT_MAX;
    for (unsigned consumer : consumers)
      stages[position] =
          std::min(stages[position], stages[consumer] - !isTaken[consumer]);
  }
  return stages;
}

static std::vector<Part> findParts(ArrayRef<Graph::Node> nodes,
                                   const BitVector &isTaken) {
  std::vector<unsigned> stages = assignStages(nodes, isTaken);
  IntEqClasses connected(nodes.size());
  for (unsigned position : isTaken.set_bits())
    for (unsigned producer : nodes[position].producers)
      if (isTaken[producer] && stages[producer] == stages[position])
        connected.join(producer, position);
  connected.compress();
  std::vector<Part> parts(connected.getNumClasses());
  for (unsigned position : isTaken.set_bits())
    parts[connected[position]].push_back(position);
  erase_if(parts, [&](const Part &part) {
    return none_of(
        part, [&](unsigned position) { return isProduct(nodes[position]); });
  });
  return parts;
}

std::vector<Part> mlir::fuse::provider::chooseParts(
    const Graph &graph,
    function_ref<void(const Graph::Node &, StringRef)> leave) {
  ArrayRef<Graph::Node> nodes = graph.getNodes();
  BitVector isTaken(nodes.size());
  for (auto [position, node] : enumerate(nodes))
    isTaken[position] = node.isComplete;

  // A cut hides what lies before it, such as how a shape is computed, and can
  // thus make new obstacles.
  std::set<Part> importable;
  while (true) {
    std::vector<Part> parts = findParts(nodes, isTaken);
    BitVector before = isTaken;
    for (const Part &part : parts) {
      if (importable.count(part))
        continue;
      std::vector<std::pair<std::string, std::string>> obstacles;
      std::string model = graph.serialize(part, /*withWeights=*/false);
      fuseOnnxFindObstacles(
          model.data(), model.size(), "subgraph",
          [](void *list, const char *name, const char *reason) {
            static_cast<decltype(obstacles) *>(list)->emplace_back(
                name ? name : "", reason);
          },
          &obstacles);
      for (const auto &[name, reason] : obstacles) {
        for (unsigned position :
             name.empty() ? part : Part(1, std::stoul(name))) {
          isTaken.reset(position);
          leave(nodes[position], reason);
        }
      }
      if (obstacles.empty())
        importable.insert(part);
    }
    if (isTaken == before)
      return parts;
  }
}
