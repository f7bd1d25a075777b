//===- Lifting.h - Other spellings, as graph ops --------------------------===//
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::fuse {

/// Emits graph ops that compute the first result of `op`, and returns that of
/// the last. Null if there are none; some may be left unused.
using Respelling = Value(ImplicitLocOpBuilder &b, Operation *op);

/// For a linalg op, a TOSA op or a gemm.
Respelling createGraphOps;
/// For the last of several graph ops that together are one, such as a softmax.
Respelling createForIdiom;
/// For an elementwise op behind a convolution with its channels last.
Respelling createChannelsFirst;
/// For a graph op that reads reshapes or transposes which undo each other.
Respelling createWithoutRoundTrips;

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
///
/// A stand-in may get stand-ins of its own. The originals, and the ops that
/// only they need, are shadows: no match sees them.
class Lifting {
public:
  /// Erases through `rewriter` what a match has made obsolete.
  explicit Lifting(RewriterBase &rewriter) : rewriter(rewriter) {}

  /// Adds the stand-ins that each of `respellings`, in turn, has for the ops
  /// under `root`.
  void lift(Operation *root, ArrayRef<Respelling *> respellings);
  /// How many ops have got stand-ins.
  size_t size() const { return lifted.size(); }

  bool isStandIn(Operation *op) const { return origins.contains(op); }
  bool isShadow(Operation *op) const { return shadows.contains(op); }

  /// Erases the original of `op`, if it has one, so that the graph ops stay for
  /// good.
  void keep(Operation *op);
  /// Erases the shadows that use `value`.
  void release(Value value);
  /// Puts back all originals that are not kept, but for the first `count`.
  void restore(size_t count);

private:
  struct Lifted {
    /// Null once the stand-ins are kept.
    Operation *original;
    /// The last one has the result.
    SmallVector<Operation *> standIns;
  };

  void lift(Operation *op, Respelling *respell);
  void findShadows(Operation *root);
  void erase(Operation *shadow);

  RewriterBase &rewriter;
  std::vector<Lifted> lifted;
  /// From stand-ins, and from originals, to their place in `lifted`.
  DenseMap<Operation *, size_t> origins, positions;
  DenseSet<Operation *> shadows;
  llvm::SetVector<Operation *> roots;
  /// Where ops may have lost their last use.
  llvm::SetVector<Block *> changed;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_LIFTING_H
