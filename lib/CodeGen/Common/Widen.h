//===- Widen.h - Exact conversion to a wider type -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_WIDEN_H
#define FUSE_LIB_CODEGEN_COMMON_WIDEN_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fuse {

/// Widens a scalar, or each lane of a vector, to `element`.
inline Value widen(ImplicitLocOpBuilder &b, Value value, Type element,
                   bool isUnsigned) {
  if (getElementTypeOrSelf(value) == element)
    return value;
  auto vector = dyn_cast<VectorType>(value.getType());
  Type type = vector ? vector.clone(element) : element;
  if (isa<FloatType>(getElementTypeOrSelf(value)))
    return arith::ExtFOp::create(b, type, value);
  if (isa<FloatType>(element))
    return isUnsigned ? arith::UIToFPOp::create(b, type, value).getResult()
                      : arith::SIToFPOp::create(b, type, value);
  if (isUnsigned)
    return arith::ExtUIOp::create(b, type, value);
  return arith::ExtSIOp::create(b, type, value);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_WIDEN_H
