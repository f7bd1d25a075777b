//===- Reduction.h - Reductions that stay in registers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_REDUCTION_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_REDUCTION_H

#include "CodeGen/CPU/Vector/VectorizedOp.h"
#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/PairwiseSums.h"

namespace mlir::fuse {

/// Whether `op` only chooses between its inits and new values, as an argmax
/// does, so that few of its steps change anything.
bool isSearch(linalg::LinalgOp op);

/// Emits the loops along which some result of a linalg op does not move,
/// carrying those results in vectors.
class ReductionEmitter {
public:
  using Place = VectorizedOp::Place;

  ReductionEmitter(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                   VectorizedOp &vectorized);

  ArrayRef<unsigned> getLoops() const { return loops; }
  bool reduces(unsigned loop) const { return llvm::is_contained(loops, loop); }

  /// Whether vectors can lie along a reduced loop, which reorders the
  /// reduction.
  bool canReorder(bool isScalable) const;

  /// Whether vectors along `loop` can skip the steps that change nothing, which
  /// keeps the order.
  bool canSearch(unsigned loop) const {
    return isSearchable && loop == loops.back();
  }

  /// Reduces one vector of results, which lies along a loop that is not
  /// reduced.
  void emitAcross(const Place &place);
  /// Reduces one element of each result, with vectors along the reduced loop of
  /// `place`, of up to `registers` registers, which is a power of two.
  void emitAlong(const Place &place, int64_t registers);

private:
  /// A result that stays in place along all the reduced loops.
  struct Carried {
    unsigned stream;
    std::optional<Combiner> combiner;
  };

  PairwiseSums getSums() const;
  Values forEachPosition(Place place, ValueRange inits,
                         function_ref<Values(const Place &, ValueRange)> body);
  Values emitStep(const Place &place, ValueRange partials);
  Values createNeutrals(const Lanes &lanes);
  Values emitRow(Place place, int64_t registers, Values partials);
  Values emitSingleSteps(Place place, Index begin, Index end,
                         ValueRange scalars);
  Values searchRow(Place place, ValueRange scalars);
  void emitSearch(const Place &place);

  ImplicitLocOpBuilder &b;
  VectorizedOp &vectorized;
  SmallVector<unsigned> loops;
  SmallVector<Carried> carried;
  /// Whether some result moves along just a part of the reduced loops.
  bool hasPartialResult = false;
  bool isSearchable;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_REDUCTION_H
