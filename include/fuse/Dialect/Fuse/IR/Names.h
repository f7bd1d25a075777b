//===- Names.h - Names of inputs, outputs and sizes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_NAMES_H
#define FUSE_DIALECT_FUSE_IR_NAMES_H

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <string>

namespace mlir::fuse {

/// On a function's argument or result: its name, a string.
constexpr llvm::StringLiteral kValueNameAttrName = "fuse.name";

/// On a function's argument: an array with a string for each `?`, in order,
/// which is empty if that size has no name. Sizes of one name are equal.
constexpr llvm::StringLiteral kSizeNamesAttrName = "fuse.size_names";

/// On a function's argument: an `array<i64>` with the usual value of each `?`,
/// in order, or -1. It steers the choice of code, which suits any size.
constexpr llvm::StringLiteral kSizeHintsAttrName = "fuse.size_hints";

/// Likewise, with the largest value that the function accepts.
constexpr llvm::StringLiteral kSizeLimitsAttrName = "fuse.size_limits";

/// On an entry point's argument: the index of the result that is its value in
/// the next call. The model then keeps it, and both leave the signature.
constexpr llvm::StringLiteral kStateAttrName = "fuse.state";

/// Emits an error if one of these attributes is malformed. The functions below
/// ignore such an attribute.
LogicalResult verifyNames(FunctionOpInterface function);

/// A dynamic size of a function's arguments.
struct InputSize {
  struct Use {
    unsigned input;
    unsigned dim;
  };

  /// An unnamed size is called after its position: size0, size1 and so on.
  std::string name;
  /// The dimensions that have this size, in order.
  SmallVector<Use, 2> uses;
};

/// One size for each name and each unnamed `?`, in order of first appearance.
SmallVector<InputSize> getInputSizes(FunctionOpInterface function);

/// The position in `sizes` of the size of a dynamic dimension of an input.
unsigned findInputSize(ArrayRef<InputSize> sizes, unsigned input, unsigned dim);

/// If the dimension `dim` of `tensor` is a named size of a function's argument,
/// the first argument and dimension of that name; otherwise itself.
std::pair<Value, unsigned> getFirstAppearance(Value tensor, unsigned dim);

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_IR_NAMES_H
