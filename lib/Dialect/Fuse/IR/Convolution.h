//===- Convolution.h - The geometry of a fuse.conv2d ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_CONVOLUTION_H
#define FUSE_LIB_DIALECT_FUSE_IR_CONVOLUTION_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// How a filter moves along the height or the width of an image.
struct ConvAxis {
  /// The dimension of the input, the weights and the result.
  unsigned dim;
  int64_t stride, dilation, padBefore, padAfter;
};

/// The height and the width of `op`, with defaults for absent attributes.
std::array<ConvAxis, 2> getAxes(Conv2DOp::Adaptor op);

inline int64_t getGroupCount(Conv2DOp::Adaptor op) {
  return op.getGroups().value_or(1);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_CONVOLUTION_H
