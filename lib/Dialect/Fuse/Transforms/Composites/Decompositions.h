//===- Decompositions.h - The functions behind composites -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_DECOMPOSITIONS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_DECOMPOSITIONS_H

#include "Dialect/Fuse/Transforms/Composites/Subgraph.h"
#include "Dialect/Fuse/Transforms/FunctionPool.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// The decompositions of a module, among which equal ones are shared.
class Decompositions {
public:
  explicit Decompositions(ModuleOp module);

  /// The functions in which to look for subgraphs: those that are no
  /// decomposition.
  ArrayRef<func::FuncOp> getGraphs() const { return graphs; }

  /// Replaces `subgraph` with a composite. `buildBody` takes the
  /// decomposition's arguments, and returns its results.
  CompositeOp
  outline(RewriterBase &rewriter, const Subgraph &subgraph, StringAttr name,
          ValueRange inputs, ValueRange results,
          function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> buildBody);

private:
  FunctionPool pool;
  SmallVector<func::FuncOp> graphs;
};

/// Copies the decomposition of `composite` to the insertion point, and returns
/// its results.
SmallVector<Value> cloneDecomposition(OpBuilder &builder, CompositeOp composite,
                                      func::FuncOp decomposition);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_DECOMPOSITIONS_H
