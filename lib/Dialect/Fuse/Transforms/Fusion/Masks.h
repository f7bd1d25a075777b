//===- Masks.h - Compute a mask wherever it is read -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MASKS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MASKS_H

#include "fuse/Dialect/Fuse/Transforms/Fusion.h"

namespace mlir::fuse {

/// Also takes away the reshapes between a mask and its readers.
void populateInlineMaskPatterns(RewritePatternSet &patterns,
                                const ControlOperandFn &control = {});

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MASKS_H
