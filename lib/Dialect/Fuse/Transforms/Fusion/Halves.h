//===- Halves.h - Reads a concatenation of slices in place ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_HALVES_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_HALVES_H

#include "fuse/Dialect/Fuse/Transforms/Fusion.h"

namespace mlir::fuse {

/// Turns a concatenation of two slices of a tensor into an elementwise kernel,
/// which can fuse with its reader.
void populateSelectHalvesPatterns(RewritePatternSet &patterns,
                                  const ControlOperandFn &control = {});

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_HALVES_H
