//===- PairwiseSums.h - Loops whose sums stay accurate --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_PAIRWISESUMS_H
#define FUSE_LIB_CODEGEN_COMMON_PAIRWISESUMS_H

#include "CodeGen/Common/Index.h"

namespace mlir::fuse {

/// Emits loops that carry float sums, as scalars or vectors, so that their
/// rounding error grows with the logarithm of the number of steps.
///
/// A loop runs in blocks, each of which sums from zero. The sums of finished
/// blocks wait on a stack, where two that cover equally many blocks are added,
/// as a binary counter carries:
///
///   for block in 0..blocks:
///     if block > 0:
///       repeat cttz(block) times: sum += pop()
///       push(sum); sum = 0
///     for step in block: sum += term(step)
///   while the stack is not empty: sum += pop()
///
/// The steps still run in order, so the loop may carry other values too.
class PairwiseSums {
public:
  /// `isSum` says which of the carried values are float sums. A loop's body may
  /// use those only to add to them.
  PairwiseSums(ImplicitLocOpBuilder &b, ArrayRef<bool> isSum,
               int64_t blockSteps)
      : b(b), isSum(isSum), blockSteps(blockSteps) {}

  /// Like `fuse::emitLoop`, for a loop of at most `maxSteps` steps, which may
  /// be `ShapedType::kDynamic`. One that fits a block stays a plain loop.
  Values emitLoop(Index begin, Index end, Index step, int64_t maxSteps,
                  ValueRange inits,
                  function_ref<Values(Index, ValueRange)> body) const;

  /// Like `fuse::emitLoopNest`. Each loop's sums are terms of the next outer.
  Values
  emitLoopNest(ArrayRef<Index> sizes, ValueRange inits,
               function_ref<Values(ArrayRef<Index>, ValueRange)> body) const;

  /// Runs `body` on sums of zero, and adds its sums to those in `carried`. They
  /// then count as one term each, however many `body` has added.
  Values emitAsOneTerm(ValueRange carried,
                       function_ref<Values(ValueRange)> body) const;

private:
  Values zeroSums(ValueRange carried) const;
  Values addLevels(ValueRange carried, ValueRange stacks, Index bottom,
                   Index top) const;

  ImplicitLocOpBuilder &b;
  SmallVector<bool> isSum;
  int64_t blockSteps;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_PAIRWISESUMS_H
