//===- Compare.h - Whether an op is like a pattern's ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_COMPARE_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_COMPARE_H

#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// An unranked type stands for any shape, and `?` for any size.
bool matchesType(Type pattern, Type type, bool anyElementType);

/// The first attribute of the pattern's op that `op` does not match.
std::optional<NamedAttribute>
findOtherAttribute(Operation *pattern, Operation *op, bool anyElementType);

/// Whether the first two operands may trade places.
bool commutes(Operation *op);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_COMPARE_H
