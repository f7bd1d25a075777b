//===- Generic.cpp - Finds the emitter of an instruction ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Generic/Generic.h"

#include "CodeGen/CPU/Vector/Registers/BrainPairs.h"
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

static Value emitFmaOnPairs(ImplicitLocOpBuilder &b,
                            const MultiplyAddOperands &operands) {
  Value sum = operands.sum;
  for (bool isOdd : {false, true}) {
    Value rows = widenAlternateLanes(b, operands.rows, isOdd);
    sum = vector::FMAOp::create(
        b, rows, widenAlternateLanes(b, operands.columns, isOdd), sum);
  }
  return sum;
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
      .Cases({"fma", "sve_fma"}, emitFma)
      .Cases({"mul_add", "sve_mul_add"}, emitMulAdd)
      .Cases({"dot", "usdot", "sve_dot", "sve_usdot"}, aarch64::emitDot)
      .Cases({"pdpbusd", "offset_pdpbusd"}, x86::emitPdpbusd)
      .Case("dpbf16ps", x86::emitDpbf16ps)
      .Case("fma_pairs", emitFmaOnPairs)
      .Case("split_dot", aarch64::emitSplitDot)
      .Case("mmla", aarch64::emitMatrixMultiply)
      .Case("pmaddwd", x86::emitPmaddwd);
}
