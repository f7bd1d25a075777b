//===- Batch.h - Blocks of scalars, for constant folding ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_BATCH_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_BATCH_H

#include "mlir/IR/Types.h"

#include <array>

namespace mlir::fuse {

constexpr size_t kBatchSize = 256;

/// A block of scalars of one type. Each float is the bits of its exact double,
/// and each integer is extended by its sign.
using Batch = std::array<int64_t, kBatchSize>;

/// Whether `Batch` can hold scalars of `type`.
bool fitsInBatch(Type type);

/// Rounds or wraps the first `count` of `lanes` to values of `type`.
void narrowBatch(Type type, Batch &lanes, size_t count);

/// Sets lane `i` to the element of `type` at `data[offsets[i]]`.
void loadBatch(Type type, const char *data, ArrayRef<int64_t> offsets,
               Batch &lanes);

/// Sets the element of `type` at `data[offsets[i]]` to lane `i`.
void storeBatch(Type type, char *data, ArrayRef<int64_t> offsets,
                const Batch &lanes);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_BATCH_H
