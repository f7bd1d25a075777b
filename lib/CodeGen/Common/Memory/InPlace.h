//===- InPlace.h - Kernels that write into a larger tensor ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MEMORY_INPLACE_H
#define FUSE_LIB_CODEGEN_COMMON_MEMORY_INPLACE_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse {

/// Replaces a static padding by fills of just the border of a new tensor. The
/// kernel that computes the source writes the interior, where it can. Any
/// other padding is left to bufferization.
void padInPlace(tensor::PadOp pad);

/// Replaces a concatenation by a new tensor, into which the kernels that
/// compute the pieces write where they can. The other pieces are copied.
void concatenateInPlace(tensor::ConcatOp concat);

/// Lets the elementwise kernel that computes a slice write it where it is
/// inserted.
void insertInPlace(tensor::InsertSliceOp insert);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MEMORY_INPLACE_H
