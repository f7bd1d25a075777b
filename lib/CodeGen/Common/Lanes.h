//===- Lanes.h - The shape of a vector ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_LANES_H
#define FUSE_LIB_CODEGEN_COMMON_LANES_H

#include "CodeGen/Common/Index.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fuse {

/// The shape of a vector, and how many of its first lanes count.
struct Lanes {
  explicit Lanes(int64_t count, bool isScalable = false)
      : count(count), isScalable(isScalable) {}

  /// The same vector, of which only the first `limit` lanes count.
  Lanes limitTo(Index limit) const;
  /// A vector with `group` lanes for each of these.
  Lanes times(int64_t group) const;

  VectorType getType(Type element) const {
    return VectorType::get({count}, element, isScalable);
  }
  Index getLength(ImplicitLocOpBuilder &b) const;
  Value createMask(ImplicitLocOpBuilder &b) const;
  /// Broadcasts a scalar, and leaves a vector as it is.
  Value spread(ImplicitLocOpBuilder &b, Value value) const;

  int64_t count;
  bool isScalable;
  /// Absent if all do. It may lie outside the vector.
  std::optional<Index> active;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_LANES_H
