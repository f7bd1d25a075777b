//===- Reshape.h - Reshapes as expansions and collapses -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_RESHAPE_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_RESHAPE_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Reshapes `input`, the signless form of the input of `op`, and asserts what
/// is not known to hold of the sizes. The result's type may be more static than
/// that of `op`. Emits an error if the sizes are known to be wrong.
FailureOr<Value> createReshape(ImplicitLocOpBuilder &builder, ReshapeOp op,
                               Value input);

/// Casts `tensor` to `shape`, unless it has that shape already.
Value createShapeCast(ImplicitLocOpBuilder &builder, Value tensor,
                      ArrayRef<int64_t> shape);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_RESHAPE_H
