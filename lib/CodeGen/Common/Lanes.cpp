//===- Lanes.cpp - The shape of a vector ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Lanes.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

Lanes Lanes::limitTo(Index limit) const {
  Lanes limited(count, isScalable);
  if (isScalable || !limit.isConstant() || limit.getStatic() < count)
    limited.active = limit;
  return limited;
}

Lanes Lanes::times(int64_t group) const {
  Lanes wider(count * group, isScalable);
  return active ? wider.limitTo(*active * group) : wider;
}

Index Lanes::getLength(ImplicitLocOpBuilder &b) const {
  return isScalable
             ? Index(b, vector::VectorScaleOp::create(b).getResult()) * count
             : count;
}

Value Lanes::createMask(ImplicitLocOpBuilder &b) const {
  return vector::CreateMaskOp::create(
      b, getType(b.getI1Type()), (active ? *active : getLength(b)).getValue(b));
}

Value Lanes::spread(ImplicitLocOpBuilder &b, Value value) const {
  return isa<VectorType>(value.getType())
             ? value
             : b.createOrFold<vector::BroadcastOp>(getType(value.getType()),
                                                   value);
}
