//===- ConstantData.h - The raw elements of constant tensors --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AsmState.h"

#include <vector>

namespace mlir::fuse {

/// The constant whose elements `value` holds, in the same order, behind any
/// expansions, collapses and shape casts; or null.
arith::ConstantOp getConstantBehindReshapes(Value value);

/// A view of the elements of a constant: in row-major order, in the host's byte
/// order, and with no promise of alignment. An integer of fewer than 8 bits is
/// the low bits of a byte, whose others are 0.
class ConstantData {
public:
  /// The elements of `value`, if it is a dense or resource constant behind
  /// reshapes. A resource counts only if its data is there, and whole.
  static std::optional<ConstantData> get(Value value);
  static std::optional<ConstantData> get(ElementsAttr attribute);

  /// The bytes that one element of `type` takes.
  static size_t getElementSize(Type type);

  /// All elements, or only one if `isSplat()`.
  ArrayRef<char> getBytes() const;
  bool isSplat() const { return splat; }

private:
  ArrayRef<char> borrowed;
  /// Set while `borrowed` is a resource of elements that may be packed.
  mutable ShapedType packedType;
  /// Dense booleans are stored as bits, so they are copied too.
  mutable std::vector<char> unpacked;
  bool splat = false;
};

/// The element of a constant whose elements are all the same; or null.
TypedAttr getUniformConstant(Value tensor);

/// Makes a constant of `elements`, which are laid out as in `ConstantData`: all
/// those of `type`, or one. A large one is a resource called `name`.
TypedAttr createConstant(ShapedType type, AsmResourceBlob elements,
                         StringRef name);

/// Constants up to this many elements are dense attributes, which are easier to
/// read, but are hashed, copied and never freed.
constexpr uint64_t kSmallElements = 1024;

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTDATA_H
