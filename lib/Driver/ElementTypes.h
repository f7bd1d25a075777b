//===- ElementTypes.h - The types that cross the C interface --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_ELEMENTTYPES_H
#define FUSE_LIB_DRIVER_ELEMENTTYPES_H

#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace mlir::fuse {

/// An element type, as MLIR, C and NumPy spell it.
struct ElementType {
  StringLiteral mlirName;
  StringLiteral cName;
  /// Without the byte order.
  StringLiteral npyName;
};

ArrayRef<ElementType> getElementTypes();

/// Returns null if `type` cannot cross the C interface.
const ElementType *lookUpElementType(Type type);

/// The bytes that one element takes, unless it is packed.
unsigned getElementSize(Type type);

/// The bytes that `type` takes if each dynamic size is 1, unless that
/// overflows.
std::optional<int64_t> getByteCount(ShapedType type);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_ELEMENTTYPES_H
