//===- ScalarForms.h - Graph ops for the scalar ops of a body -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// The float in a constant scalar, or in each element of a constant tensor.
std::optional<double> getNumber(Value value);

/// Whether a scalar or a tensor is a constant 0.
bool isZero(Value value);

/// A tensor of rank 0 that holds `scalar`, which is defined outside any kernel.
Value createScalarTensor(ImplicitLocOpBuilder &b, Value scalar);

/// A float constant of rank 0.
Value createNumber(ImplicitLocOpBuilder &b, double number, Type element);

/// These return null for a null operand, or if the shapes do not broadcast.
Value createElementwise(ImplicitLocOpBuilder &b, StringRef name,
                        ValueRange operands, Type element);
Value createReciprocal(ImplicitLocOpBuilder &b, Value tensor);

/// Emits graph ops that compute what a kernel's `body` yields for all elements,
/// or returns null. `read` gives the tensor for an argument of the body, or
/// null.
Value createForBody(ImplicitLocOpBuilder &b, Block &body,
                    function_ref<Value(BlockArgument)> read);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H
