//===- ConstantData.h - The raw elements of constant tensors --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <vector>

namespace mlir::fuse {

/// The constant whose elements `value` holds, in the same order, behind any
/// expansions, collapses and shape casts; or null.
arith::ConstantOp getConstantBehindReshapes(Value value);

/// A view of the elements of a constant: in row-major order, in the host's byte
/// order, and with no promise of alignment. An `i1` is a byte, 0 or 1.
class ConstantData {
public:
  /// The elements of `value`, if it is a dense or resource constant behind
  /// reshapes. A resource counts only if its data is there, and whole.
  static std::optional<ConstantData> get(Value value);
  static std::optional<ConstantData> get(ElementsAttr attribute);

  /// The bytes that one element of `type` takes.
  static size_t getElementSize(Type type);

  /// All elements, or only one if `isSplat()`.
  ArrayRef<char> getBytes() const {
    return unpacked.empty() ? borrowed : ArrayRef(unpacked);
  }
  bool isSplat() const { return splat; }

private:
  ArrayRef<char> borrowed;
  /// Dense booleans are stored as bits, so they alone are copied.
  std::vector<char> unpacked;
  bool splat = false;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H
