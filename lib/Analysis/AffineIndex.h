//===- AffineIndex.h - An index that is affine in loops -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_AFFINEINDEX_H
#define FUSE_LIB_ANALYSIS_AFFINEINDEX_H

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// An index in a loop nest. The dimensions of `expr` are the loops, and its
/// symbols stand for `symbols`, which no loop changes.
struct AffineIndex {
  /// Expresses `index`, a value in the body of the linalg op `kernel`, if it is
  /// a sum of multiples of loop indices and of values from outside.
  static std::optional<AffineIndex> match(Value index, Operation *kernel);

  enum class End { Least, Greatest };

  /// Expressions that no value of the index passes on the side of `end`. In
  /// them, a dimension is its loop's number of trips, which must be positive.
  SmallVector<AffineExpr, 2> getBounds(End end) const;

  AffineExpr expr;
  SmallVector<Value> symbols;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_AFFINEINDEX_H
