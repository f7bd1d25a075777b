//===- Lanes.h - Blocks of scalars, for constant folding ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LANES_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LANES_H

#include "mlir/IR/Types.h"

#include <array>

namespace mlir::fuse {

constexpr size_t kNumLanes = 256;

/// A block of scalars of one type. Each float is the bits of its exact double,
/// and each integer is extended by its sign.
using Lanes = std::array<int64_t, kNumLanes>;

/// Whether `Lanes` can hold scalars of `type`.
bool fitsInLanes(Type type);

/// Rounds or wraps the first `count` of `lanes` to values of `type`.
void narrowLanes(Type type, Lanes &lanes, size_t count);

/// Sets lane `i` to the element of `type` at `data[offsets[i]]`.
void loadLanes(Type type, const char *data, ArrayRef<int64_t> offsets,
               Lanes &lanes);

/// Sets the element of `type` at `data[offsets[i]]` to lane `i`.
void storeLanes(Type type, char *data, ArrayRef<int64_t> offsets,
                const Lanes &lanes);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LANES_H
