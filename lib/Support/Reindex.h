//===- Reindex.h - The same element in another shape ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_REINDEX_H
#define FUSE_LIB_SUPPORT_REINDEX_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// The indices, in the static shape `to`, of the element that is at `indices`
/// in the static shape `from`. Both are in row-major order.
SmallVector<Value> reindex(ImplicitLocOpBuilder &b, ValueRange indices,
                           ArrayRef<int64_t> from, ArrayRef<int64_t> to);

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_REINDEX_H
