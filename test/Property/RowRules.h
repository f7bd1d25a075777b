//===- RowRules.h - Rules that grow a graph by ops on rows ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_ROWRULES_H
#define FUSE_TEST_PROPERTY_ROWRULES_H

#include "GraphBuilder.h"

namespace mlir::fuse::test {

std::optional<Node> growReduction(GraphBuilder &graph, const Node &x);
/// Softmax, its logarithm or a loss, named or spelled out.
std::optional<Node> growSoftmax(GraphBuilder &graph, const Node &x);
std::optional<Node> growNorm(GraphBuilder &graph, const Node &x);
std::optional<Node> growLogMatmul(GraphBuilder &graph, const Node &x);

/// Starts a graph with attention, SwiGLU, or a layer and a norm or softmax, on
/// so many rows that they are computed in blocks.
Node addBlock(GraphBuilder &graph);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_ROWRULES_H
