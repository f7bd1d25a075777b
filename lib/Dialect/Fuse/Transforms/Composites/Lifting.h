//===- Lifting.h - Other spellings of a computation, as graph ops ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::fuse {

/// Emits graph ops that compute the one result of a linalg op, a TOSA op or a
/// gemm, and returns theirs. Null if there are none; some may be left unused.
Value createGraphOps(ImplicitLocOpBuilder &b, Operation *op);

/// Lets patterns in graph ops match other spellings. For a while, graph ops
/// stand in for each op that has such a form:
///
///   %y = linalg.generic ins(%p, %bias) { max(%p + %bias, 0) }
///
/// becomes
///
///   %sum = fuse.add %p, %bias
///   %y = fuse.relu %sum
///   %unused = linalg.generic ...
class Lifting {
public:
  /// Adds the stand-ins for the ops under `root`.
  void lift(Operation *root);

  bool empty() const { return lifted.empty(); }

  /// The op that `op` helps to stand in for, or null.
  Operation *getOriginal(Operation *op) const { return originals.lookup(op); }

  /// Erases the original of `standIn`, if it has one, so that the graph ops
  /// stay for good.
  void keep(Operation *standIn);

  /// Puts all other originals back, and erases what the kept ones left unused.
  void restore();

private:
  struct StandIns {
    /// The last one has the result.
    SmallVector<Operation *> ops;
    bool isKept = false;
  };

  std::vector<std::pair<Operation *, StandIns>> lifted;
  DenseMap<Operation *, size_t> positions;
  DenseMap<Operation *, Operation *> originals;
  /// Where ops may have lost their last use.
  llvm::SetVector<Block *> changed;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H
