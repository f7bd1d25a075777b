//===- SubBytes.h - Integers of two and four bits -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_SUBBYTES_H
#define FUSE_LIB_SUPPORT_SUBBYTES_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fuse {

/// Files and callers pack such elements, low bits first. A compiled function's
/// own buffers, and dense attributes, give each the low bits of a byte.
inline bool isSubByte(Type type) {
  return type.isInteger(2) || type.isInteger(4);
}

/// 1 for any other type.
inline int64_t countPerByte(Type type) {
  return isSubByte(type) ? 8 / type.getIntOrFloatBitWidth() : 1;
}

/// Whether `size` bytes hold all elements of `type`, packed. A resource may be
/// so, or have a byte for each.
bool isPacked(ShapedType type, size_t size);

/// Gives each element of `type` a byte in `elements`, whose other bits are 0.
/// `data` is in either form.
void unpackElements(ShapedType type, ArrayRef<char> data, char *elements);

/// The reverse. `packed` has the size that `isPacked` asks for.
void packElements(Type element, ArrayRef<char> elements,
                  MutableArrayRef<char> packed);

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_SUBBYTES_H
