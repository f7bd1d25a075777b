//===- LiveColumns.h - The columns that a mask leaves to a block ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_ROWS_LIVECOLUMNS_H
#define FUSE_LIB_CODEGEN_CPU_ROWS_LIVECOLUMNS_H

#include "CodeGen/Common/Index.h"
#include "CodeGen/Common/RowGroup.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::fuse {

/// Finds that a group of kernels computes the same without the columns that a
/// mask hides from a whole block of rows. In
///
///   %scores = select(%column <= %position, %sum, -inf)
///
/// such columns change neither a softmax nor its product with the values.
class LiveColumns {
public:
  explicit LiveColumns(const RowGroup &group);

  bool canSkip() const { return !bounds.empty(); }
  /// The kernel that applies the mask.
  const RowKernel &getMasker() const { return *masker; }
  /// The loop of `kernel` that counts the columns, if it has one.
  std::optional<unsigned> getLoop(const RowKernel &kernel) const;

  /// Emits the search for those of `count` columns that a block needs. It has
  /// `rows` rows from `begins` along the masker's row loops.
  Span find(ImplicitLocOpBuilder &b, ArrayRef<Index> begins, Index rows,
            Index count) const;

private:
  /// Hides the columns for which `column predicate row` holds. One scalar stays
  /// the same along a column, and the other along a row.
  struct Bound {
    Value column, row;
    arith::CmpIPredicate predicate;
  };

  void addBound(arith::CmpIOp compare, bool outcome);
  bool isHarmless(Value condition, bool outcome);

  const RowGroup &group;
  const RowKernel *masker = nullptr;
  SmallVector<Bound> bounds;
  DenseMap<Operation *, unsigned> loops;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_ROWS_LIVECOLUMNS_H
