//===- TileViews.h - The contraction of one register tile -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H
#define FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H

#include "CodeGen/Common/StridedView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse {

/// What tiling hands to vectorization: a `linalg.generic` that adds `rows`
/// times `columns` to `sums`, and carries its schedule as `fuse.tile`. It is
/// ordinary linalg, so any other lowering gives the same result.
class TileOp {
public:
  /// Where a step of the sum lies in each operand.
  struct Step {
    Index rows, columns, prefetch;
  };

  struct Operands {
    /// Each has lines, outer steps..., groups of steps, and steps in a group.
    /// In the `lanes` form, the rows end in the columns' lines instead.
    StridedView rows, columns;
    StridedView sums;
    /// One element for each group of steps. The body ignores it.
    std::optional<StridedView> prefetch;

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
    /// then single ones.
    Values forEachGroup(ImplicitLocOpBuilder &b, int64_t unroll,
                        ValueRange inits,
                        function_ref<Values(Step, int64_t, Values)> body) const;
  };

  static void create(ImplicitLocOpBuilder &b, const Operands &operands,
                     bool rowsUnsigned, bool columnsUnsigned,
                     ScheduleAttr schedule);
  static std::optional<TileOp> match(Operation *op);

  linalg::GenericOp getOp() { return op; }
  Operands getOperands(ImplicitLocOpBuilder &b);
  ScheduleAttr getSchedule();
  bool areRowsUnsigned() { return isUnsigned(0); }
  bool areColumnsUnsigned() { return isUnsigned(1); }

private:
  explicit TileOp(linalg::GenericOp op) : op(op) {}
  bool isUnsigned(unsigned operand);

  linalg::GenericOp op;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_TILEVIEWS_H
