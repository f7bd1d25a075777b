//===- Neon.cpp - The products that Arm sums in groups --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Generic/Generic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;

/// Calls the signed, unsigned or mixed form of `stem`, which takes an unsigned
/// operand first.
static Value callIntrinsic(ImplicitLocOpBuilder &b, StringRef stem,
                           const MultiplyAddOperands &operands) {
  auto type = cast<VectorType>(operands.sum.getType());
  StringRef signs = operands.rowsUnsigned != operands.columnsUnsigned ? "us"
                    : operands.rowsUnsigned                           ? "u"
                                                                      : "s";
  StringAttr name =
      b.getStringAttr(Twine("llvm.aarch64.") +
                      (type.isScalable() ? "sve." : "neon.") + signs + stem);
  return LLVM::CallIntrinsicOp::create(
             b, type, name,
             ValueRange{operands.sum, operands.rows, operands.columns})
      .getResult(0);
}

/// Only the second operand can be one lane of a register, so the rows go there
/// where their signedness allows.
Value aarch64::emitDot(ImplicitLocOpBuilder &b,
                       const MultiplyAddOperands &operands) {
  if (operands.rowsUnsigned && !operands.columnsUnsigned)
    return callIntrinsic(b, "dot", operands);
  return callIntrinsic(b, "dot",
                       {operands.sum, operands.columns, operands.rows,
                        operands.columnsUnsigned, operands.rowsUnsigned});
}

/// An unsigned byte is its low seven bits, minus its top bit read as signed.
Value aarch64::emitSplitDot(ImplicitLocOpBuilder &b,
                            const MultiplyAddOperands &operands) {
  Value unsignedBytes =
      operands.rowsUnsigned ? operands.rows : operands.columns;
  Value signedBytes = operands.rowsUnsigned ? operands.columns : operands.rows;
  auto multiplyBits = [&](Value sum, int8_t bits) {
    Value mask = arith::ConstantOp::create(
        b, DenseElementsAttr::get(cast<VectorType>(unsignedBytes.getType()),
                                  bits));
    return callIntrinsic(b, "dot",
                         {sum, arith::AndIOp::create(b, unsignedBytes, mask),
                          signedBytes, false, false});
  };
  Value low = multiplyBits(operands.sum, INT8_MAX);
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(operands.sum.getType()));
  return arith::SubIOp::create(b, low, multiplyBits(zero, INT8_MIN));
}

Value aarch64::emitMatrixMultiply(ImplicitLocOpBuilder &b,
                                  const MultiplyAddOperands &operands) {
  return callIntrinsic(b, "mmla", operands);
}
