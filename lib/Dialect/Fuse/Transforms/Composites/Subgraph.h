//===- Subgraph.h - Ops that can become one -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SUBGRAPH_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SUBGRAPH_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::fuse {

/// Ops of one block that a single op can replace without closing a cycle.
class Subgraph {
public:
  /// Fails with the reason in `obstacle`. With `hasOneSink`, all the ops lead
  /// to the last, and only its results are used elsewhere.
  static std::optional<Subgraph> get(ArrayRef<Operation *> ops, bool hasOneSink,
                                     StringRef &obstacle);

  /// The last op comes last.
  ArrayRef<Operation *> getOps() const { return ops; }
  Location getLoc() const;

  /// Call this for ops that have been erased, lest they be moved.
  void forget(function_ref<bool(Operation *)> isErased) {
    llvm::erase_if(dependents, isErased);
  }

  /// Replaces `results` with those of `replacement`, which stands just before
  /// the last op, and erases the ops.
  void replace(RewriterBase &rewriter, ValueRange results,
               Operation *replacement) const;

private:
  SmallVector<Operation *> ops;
  /// The other ops that need a result before the last op, and so have to move.
  SmallVector<Operation *> dependents;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SUBGRAPH_H
