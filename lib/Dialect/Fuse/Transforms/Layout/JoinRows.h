//===- JoinRows.h - One product for rows that share a factor --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_JOINROWS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_JOINROWS_H

#include "fuse/Dialect/Fuse/Transforms/Fusion.h"

namespace mlir::fuse {

/// These undo the folding of reshapes and transposes, so they come after it.
void populateJoinRowPatterns(RewritePatternSet &patterns,
                             const ControlOpFn &control = {});

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_JOINROWS_H
