//===- Loops.h - What ops with indexing maps share ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_LOOPS_H
#define FUSE_LIB_DIALECT_FUSE_IR_LOOPS_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// A dimension of one of an op's operands.
struct Dimension {
  /// False if nothing was found.
  explicit operator bool() const { return operand != ~0U; }

  unsigned operand = ~0U, dim = 0;
};

/// For each loop of `maps`, a dimension that is indexed by just that loop: the
/// first that `isPreferred`, or else the first.
SmallVector<Dimension>
findLoopDimensions(ArrayRef<AffineMap> maps,
                   function_ref<bool(Dimension)> isPreferred);
/// Likewise, preferring the dimensions of `operands` that are static.
SmallVector<Dimension> findLoopDimensions(ValueRange operands,
                                          ArrayRef<AffineMap> maps);

/// The size of each loop, or `ShapedType::kDynamic` if no operand fixes it.
SmallVector<int64_t> getStaticLoopSizes(ValueRange operands,
                                        ArrayRef<AffineMap> maps);

/// Checks that `op` can widen the elements of `factor` to the type `sum`.
LogicalResult verifyFactor(Operation *op, Type type, bool isUnsigned, Type sum);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_LOOPS_H
