//===- FuseTransformOps.h - Fuse's rewrites in the transform dialect ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_H
#define FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

#define GET_OP_CLASSES
#include "fuse/Dialect/Fuse/TransformOps/FuseTransformOps.h.inc"

namespace mlir::fuse {

/// Adds `transform.fuse.*` and `transform.apply_patterns.fuse.*`.
void registerTransformDialectExtension(DialectRegistry &registry);

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_H
