//===- Rows.h - Reductions, softmax, norms and log_matmul as linalg -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_ROWS_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_ROWS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {
class LogMatmulOp;

/// Computes a reduction, softmax, loss, norm or `log_matmul` from the signless
/// forms of its operands. `op` may also be a `linalg.softmax` on tensors.
Value createRowOp(ImplicitLocOpBuilder &builder, Operation *op,
                  ValueRange operands);

/// Computes `op` by a gemm of exponentials, and repairs what that loses.
Value createLogMatmul(ImplicitLocOpBuilder &builder, LogMatmulOp op);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_ROWS_H
