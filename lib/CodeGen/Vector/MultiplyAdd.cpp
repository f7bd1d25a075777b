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

/// A bf16 is the top half of an f32, so each of a pair widens with one
/// instruction and no shuffle.
static Value emitFmaOnPairs(ImplicitLocOpBuilder &b,
                            const MultiplyAddOperands &operands) {
  auto floats = cast<VectorType>(operands.sum.getType());
  VectorType words = floats.clone(b.getI32Type());
  auto splat = [&](int32_t value) {
    return arith::ConstantOp::create(b, DenseElementsAttr::get(words, value));
  };
  auto unpack = [&](Value pairs, bool isSecond) -> Value {
    Value bits = vector::BitCastOp::create(b, words, pairs);
    bits = isSecond ? arith::AndIOp::create(b, bits, splat(~0xffff)).getResult()
                    : arith::ShLIOp::create(b, bits, splat(16));
    return arith::BitcastOp::create(b, floats, bits);
  };
  Value sum = operands.sum;
  for (bool isSecond : {false, true}) {
    Value rows = unpack(operands.rows, isSecond);
    sum =
        vector::FMAOp::create(b, rows, unpack(operands.columns, isSecond), sum);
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
