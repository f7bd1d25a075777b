//===- ConstantBox.h - Slices and paddings of constants -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTBOX_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTBOX_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Replaces a static `tensor.extract_slice` or `tensor.pad` of a constant that
/// has no other use by a constant, and returns that.
///
///   %y = tensor.pad (arith.constant dense<[1, 2]>) high[1] { 0 }
///
/// becomes
///
///   %y = arith.constant dense<[1, 2, 0]>
///
/// Lowers: the number of ops between an operand and its source.
FailureOr<SmallVector<Value>> foldConstantBox(Operation *op,
                                              RewriterBase &rewriter);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTBOX_H
