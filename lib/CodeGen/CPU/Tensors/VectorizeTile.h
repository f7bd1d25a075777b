//===- VectorizeTile.h - One register tile on tensors ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TENSORS_VECTORIZETILE_H
#define FUSE_LIB_CODEGEN_CPU_TENSORS_VECTORIZETILE_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Gives each `fuse.gemm` under `scope` its plain lowering.
void lowerToLinalg(Operation *scope);

/// Turns the one `fuse.gemm` under `scope` into loops that carry its sums in a
/// vector of `shape`, which has an entry for each parallel loop that is not
/// known to have size 1. Changes nothing outside `scope`.
LogicalResult vectorizeTile(RewriterBase &rewriter, Operation *scope,
                            ArrayRef<int64_t> shape);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TENSORS_VECTORIZETILE_H
