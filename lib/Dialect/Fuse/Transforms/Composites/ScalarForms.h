//===- ScalarForms.h - Graph ops for the scalar ops of a body -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Whether a scalar or a tensor is a constant 0.
bool isZero(Value value);

/// A tensor of rank 0 that holds `scalar`, which is defined outside any kernel.
Value createScalarTensor(ImplicitLocOpBuilder &b, Value scalar);

/// Emits graph ops that compute what a kernel's `body` yields for all elements,
/// or returns null. ReLU, sigmoid, SiLU and GELU each become one op. `read`
/// gives the tensor for an argument of the body, or null.
Value createForBody(ImplicitLocOpBuilder &b, Block &body,
                    function_ref<Value(BlockArgument)> read);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_SCALARFORMS_H
