//===- Scalars.h - What graph ops do to one element -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_SCALARS_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_SCALARS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// `type` without its sign, which arith ops do not accept.
Type getSignlessType(Type type);

/// The type in which elements of `type` are computed.
Type getComputeType(Type type);

/// Converts `value` as `fuse.cast` does. `from` and `to` are element types of
/// graph ops; `value` and the result have their signless forms.
Value createScalarCast(ImplicitLocOpBuilder &builder, Value value, Type from,
                       Type to);

/// Computes one element of the elementwise op or transpose `op` from signless
/// elements of its operands.
Value createScalarOp(ImplicitLocOpBuilder &builder, Operation *op,
                     ValueRange operands);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_SCALARS_H
