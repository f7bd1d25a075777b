//===- MathRules.h - Rules that grow a graph by math ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_MATHRULES_H
#define FUSE_TEST_PROPERTY_MATHRULES_H

#include "GraphBuilder.h"

namespace mlir::fuse::test {

/// Any op of the `math` dialect that takes x's type, `arith.remf`, or a
/// comparison of `x` with itself.
std::optional<Node> growMath(GraphBuilder &graph, const Node &x);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_MATHRULES_H
