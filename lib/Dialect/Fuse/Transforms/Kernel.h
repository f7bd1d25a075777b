//===- Kernel.h - One view of fuse.gemm and linalg.generic ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNEL_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNEL_H

#include "Analysis/KernelView.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Receives the reason why a rewrite does not apply, and returns failure.
/// Patterns and `--fuse-explain-fusion` differ only in what they pass here.
using Decline = function_ref<LogicalResult(const Twine &)>;

/// The `Decline` for callers that need no reason.
inline LogicalResult ignoreReason(const Twine &) { return failure(); }

/// A tensor, and the map from a kernel's loops to its dimensions.
struct IndexedValue {
  Value value;
  AffineMap map;
};

/// A `fuse.gemm` or `linalg.generic` on tensors that the rewrites can work on.
/// Each result of a map is a loop, at most once, or 0 for a dimension of size
/// 1. A loop of size 1 indexes only dimensions of that static size, so it may
/// be replaced by 0 anywhere.
class Kernel : public KernelView {
public:
  static FailureOr<Kernel> get(Operation *op, Decline decline = ignoreReason);

  /// True for a generic that writes each element once and reads no init.
  bool isElementwise() const { return elementwise; }
  /// True for a generic whose inputs give sizes to its reduction loops, and
  /// whose results each either accumulate over all of those loops, or take one
  /// element at each point and read no init.
  bool isReduction() const { return reduction; }
  /// True for a reduction that takes exponentials, as in a softmax.
  bool sumsExponentials() const;
  /// True if `KernelBuilder` can assemble this kernel again.
  bool isRebuildable() const { return isGemm() || elementwise || reduction; }
  /// The operand that a transpose, broadcast or copy passes on, or null.
  OpOperand *getMovedOperand() const;
  /// The cast, if this kernel does nothing but widen an operand; or null.
  Operation *getWideningCast() const;

  AffineMap getIdentityMap() const;
  /// The loop that `expr` names, unless `expr` is always 0.
  std::optional<unsigned> getVaryingLoop(AffineExpr expr) const;
  /// The loops of `map` whose size may differ from 1, in the map's order.
  SmallVector<unsigned> getVaryingLoops(AffineMap map) const;
  /// True if `map` gives each point of the parallel loops its own element.
  bool spansParallelLoops(AffineMap map) const;
  /// True if `map` gives each run of the body its own element.
  bool spansBodyLoops(AffineMap map) const;
  /// True if each reduction loop that may vary appears in one of `maps`.
  bool areReductionsSizedBy(ArrayRef<AffineMap> maps) const;
  /// True if both maps pick the same element at every point of the loops.
  bool areEquivalent(AffineMap a, AffineMap b) const;

  bool isFactor(OpOperand &operand) const;
  /// True for a factor that is multiplied as it is stored.
  bool isPlainFactor(OpOperand &operand) const;
  bool isInput(OpOperand &operand) const;

  AffineMap getResultMap(Value result) const;
  IndexedValue getAccess(OpOperand &operand) const;

  BlockArgument getArgument(OpOperand &input) const;
  /// The argument in which the body accumulates into `init`, or null.
  BlockArgument getAccumulator(OpOperand &init) const;
  /// The scalars that the body yields, one for each result.
  ValueRange getYielded() const;
  bool usesLoopIndices() const;

  /// Checks that `access` can take the place of `operand`.
  LogicalResult checkAccess(OpOperand &operand, IndexedValue access,
                            Decline decline) const;
  /// Puts `access` in the place of `operand`.
  void setAccess(RewriterBase &rewriter, OpOperand &operand,
                 IndexedValue access) const;

private:
  using KernelView::KernelView;
  LogicalResult checkMaps(Decline decline) const;
  bool isRegularInit(OpOperand &init) const;
  /// The tensor input that is `scalar` in the body, or null.
  OpOperand *getTensorInput(Value scalar) const;

  bool elementwise = false;
  bool reduction = false;
};

/// Given two maps into one tensor, returns the map from the loops of `from` to
/// the loops of `to` that reaches the same element. Loops that `to` does not
/// use become 0.
AffineMap mapLoopsThroughTensor(AffineMap from, AffineMap to);

/// Adds `access` as the last input of a gemm or a generic, and returns
/// its argument in the body.
BlockArgument appendInput(RewriterBase &rewriter, Operation *op,
                          IndexedValue access);

/// Creates a kernel that moves each element of `from` to its place in `to`.
Value createCopy(OpBuilder &builder, Location loc, IndexedValue from,
                 IndexedValue to);

/// The scalar at the start of a chain of `arith.extf` and `arith.truncf`.
Value skipFloatCasts(Value scalar);

/// The tensor whose element `scalar` is, in any precision.
std::optional<IndexedValue> matchRead(const Kernel &kernel, Value scalar);

/// Joins locations into one flat `FusedLoc`, of bounded length.
Location fuseLocations(ArrayRef<Location> locations);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNEL_H
