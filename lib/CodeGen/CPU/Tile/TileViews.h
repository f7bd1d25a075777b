//===- TileViews.h - The operands of a register tile ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H
#define FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H

#include "CodeGen/Common/StridedView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// The operands of a `fuse.tile`, and the loops of its sum.
struct TileViews {
  /// Where a step of the sum lies in each operand.
  struct Step {
    Index rows, columns, prefetch;
  };

  TileViews() = default;
  TileViews(ImplicitLocOpBuilder &b, TileOp tile);

  TileOp create(ImplicitLocOpBuilder &b, ScheduleAttr schedule,
                bool startsFromZero, bool rowsUnsigned,
                bool columnsUnsigned) const;

  unsigned getGroupsDim() const { return rows.dims.size() - 2; }
  Index getGroups() const { return rows.dims[getGroupsDim()].size; }
  /// Joins the last outer loop of the sum with the groups, while it continues
  /// them in both operands.
  void mergeContiguousSteps();
  /// Moves `count` places along one of the sum's dimensions.
  Step advance(Step step, unsigned dim, Index count) const;
  /// Emits the loops over the outer steps of the sum.
  Values forEachOuterStep(ImplicitLocOpBuilder &b, ValueRange inits,
                          function_ref<Values(Step, ValueRange)> body) const;
  /// Emits all loops of the sum. `body` takes `unroll` groups at a time, and
  /// then as few as fill a byte of the columns.
  Values forEachGroup(ImplicitLocOpBuilder &b, int64_t unroll, ValueRange inits,
                      function_ref<Values(Step, int64_t, Values)> body) const;

  StridedView rows, columns, sums;
  std::optional<StridedView> prefetch, zeros;
  /// How many groups share a byte of the columns.
  int64_t planes = 1;
};

/// Makes the first value of `tile` a fill before it.
void detachFirst(TileOp tile);
/// Makes the epilogue of `tile` follow it.
void detachEpilogue(TileOp tile);

/// Replaces `tile` by linalg ops.
void convertToLinalg(TileOp tile);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H
