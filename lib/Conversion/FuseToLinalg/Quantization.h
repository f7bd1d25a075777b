//===- Quantization.h - Blocks, and the quant dialect ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_QUANTIZATION_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_QUANTIZATION_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Replaces a `fuse.quantize` or `fuse.dequantize` with blocks by one without,
/// between reshapes. Appends the graph ops that it creates to `created`.
void expandBlocks(RewriterBase &rewriter, Operation *op,
                  SmallVectorImpl<Operation *> &created);

/// Replaces the `quant` dialect's casts under `root` by graph ops.
LogicalResult convertQuantCasts(Operation *root);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_QUANTIZATION_H
