//===- Arrange.h - Operands with maps, as operands of graph ops -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_ARRANGE_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_ARRANGE_H

#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse {

/// Looks through linalg's transposes, broadcasts, copies and fills.
IndexedValue skipMovement(IndexedValue access);

/// A `fuse.reshape`, unless `tensor` has that shape. Both must have the same
/// dynamic sizes, in the same order.
Value reshapeTo(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<int64_t> shape);

/// A tensor with the elements of `access` that broadcasts, by NumPy's rules, to
/// dimensions that count `loops`. Null for a scalar, or if the map does more
/// than select among those loops.
Value arrange(ImplicitLocOpBuilder &b, IndexedValue access,
              ArrayRef<AffineExpr> loops);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_ARRANGE_H
