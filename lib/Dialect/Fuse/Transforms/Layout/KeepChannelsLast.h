//===- KeepChannelsLast.h - The layout of values between convolutions -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_KEEPCHANNELSLAST_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_KEEPCHANNELSLAST_H

#include "fuse/Dialect/Fuse/Transforms/Fusion.h"

namespace mlir::fuse {

/// Whether `value` is padded or has windows taken, as for a convolution.
bool isImage(Value value);

/// The transpose folds that keep one layout along a chain of convolutions.
void populateChannelsLastPatterns(RewritePatternSet &patterns,
                                  const ControlOperandFn &control);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_KEEPCHANNELSLAST_H
