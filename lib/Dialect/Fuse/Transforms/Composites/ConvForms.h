//===- ConvForms.h - Convolutions, as fuse.conv2d -------------------------===//
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_CONVFORMS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_CONVFORMS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::fuse {

/// Each emits a `fuse.conv2d` between the transposes that the layouts of `op`
/// ask for, or returns null. That for linalg leaves out the init.
Value createConv(ImplicitLocOpBuilder &b, linalg::LinalgOp op);
Value createConv(ImplicitLocOpBuilder &b, tosa::Conv2DOp op);
Value createConv(ImplicitLocOpBuilder &b, tosa::DepthwiseConv2DOp op);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_CONVFORMS_H
