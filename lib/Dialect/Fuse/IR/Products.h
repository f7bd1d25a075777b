//===- Products.h - The types in which graph ops sum products -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_PRODUCTS_H
#define FUSE_LIB_DIALECT_FUSE_IR_PRODUCTS_H

#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// Checks that the two operands of `op` are both floats or both integers.
LogicalResult verifyFactorTypes(Operation *op);

/// The type in which `op` sums the products of its two operands.
Type getSumType(Operation *op);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_PRODUCTS_H
