//===- MultiplyAdd.cpp - Finds the emitter of an instruction --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Vector/MultiplyAdd.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

static Value emitFma(ImplicitLocOpBuilder &b,
                     const MultiplyAddOperands &operands) {
  return vector::FMAOp::create(b, operands.rows, operands.columns,
                               operands.sum);
}

static Value emitMulAdd(ImplicitLocOpBuilder &b,
                        const MultiplyAddOperands &operands) {
  if (isa<FloatType>(getElementTypeOrSelf(operands.sum)))
    return arith::AddFOp::create(
        b, operands.sum,
        arith::MulFOp::create(b, operands.rows, operands.columns));
  return arith::AddIOp::create(
      b, operands.sum,
      arith::MulIOp::create(b, operands.rows, operands.columns));
}

MultiplyAddFn mlir::fuse::getMultiplyAdd(StringRef instruction) {
  return llvm::StringSwitch<MultiplyAddFn>(instruction)
      .Case("fma", emitFma)
      .Case("mul_add", emitMulAdd)
      .Case("pmaddwd", x86::emitPmaddwd);
}
