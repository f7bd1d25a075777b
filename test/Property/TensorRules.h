//===- TensorRules.h - Rules that grow a graph by upstream's ops ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_TENSORRULES_H
#define FUSE_TEST_PROPERTY_TENSORRULES_H

#include "GraphBuilder.h"

namespace mlir::fuse::test {

std::optional<Node> growExtractSlice(GraphBuilder &graph, const Node &x);
/// Inserts into `x`, or `x` into something larger.
std::optional<Node> growInsertSlice(GraphBuilder &graph, const Node &x);
std::optional<Node> growExpandShape(GraphBuilder &graph, const Node &x);
std::optional<Node> growCollapseShape(GraphBuilder &graph, const Node &x);
/// Reverses one axis.
std::optional<Node> growFlip(GraphBuilder &graph, const Node &x);
/// Repeats each position of one axis, as grouped-query attention does heads.
std::optional<Node> growRepeat(GraphBuilder &graph, const Node &x);
/// An `scf.for` that carries two tensors.
std::optional<Node> growLoop(GraphBuilder &graph, const Node &x);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_TENSORRULES_H
