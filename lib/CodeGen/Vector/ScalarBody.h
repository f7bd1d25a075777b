//===- ScalarBody.h - Runs a scalar body on vectors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_VECTOR_SCALARBODY_H
#define FUSE_LIB_CODEGEN_VECTOR_SCALARBODY_H

#include "CodeGen/Vector/Access.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {

/// Whether `vectorizeBody` can run `op` on vectors.
bool isVectorizable(Operation &op);

/// The rough number of instructions that `body` takes.
int64_t estimateCost(Block &body);

/// Copies the ops of a linalg body so that they work on `lanes`, and returns
/// what it yields. `mapping` gives its arguments and the result of each
/// `linalg.index`, as vectors or, where all lanes agree, as scalars.
Values vectorizeBody(ImplicitLocOpBuilder &b, Block &body, IRMapping &mapping,
                     const Lanes &lanes);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_VECTOR_SCALARBODY_H
