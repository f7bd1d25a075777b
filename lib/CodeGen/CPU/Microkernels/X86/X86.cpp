//===- X86.cpp - The products that x86 sums in groups ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Generic/Generic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;

static int64_t countBits(Value vector) {
  auto type = cast<VectorType>(vector.getType());
  return type.getNumElements() * type.getElementTypeBitWidth();
}

static Value callIntrinsic(ImplicitLocOpBuilder &b, const Twine &name,
                           Type result, ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(
             b, result, b.getStringAttr("llvm.x86." + name), operands)
      .getResult(0);
}

/// Calls the form of `stem` that is as wide as `sum`.
static Value accumulate(ImplicitLocOpBuilder &b, StringRef stem, Value sum,
                        Value lhs, Value rhs) {
  return callIntrinsic(b, stem + "." + Twine(countBits(sum)), sum.getType(),
                       {sum, lhs, rhs});
}

/// Bytes widened to 16 bits cannot overflow it, whereas `pmaddubsw` saturates.
Value x86::emitPmaddwd(ImplicitLocOpBuilder &b,
                       const MultiplyAddOperands &operands) {
  int64_t bits = countBits(operands.sum);
  StringRef name = bits == 512   ? "avx512.pmaddw.d.512"
                   : bits == 256 ? "avx2.pmadd.wd"
                                 : "sse2.pmadd.wd";
  Value pairs = callIntrinsic(b, name, operands.sum.getType(),
                              {operands.rows, operands.columns});
  return arith::AddIOp::create(b, operands.sum, pairs);
}

/// The instruction takes unsigned times signed bytes. Flipping a byte's top bit
/// turns one kind into the other, at an offset of 128. LLVM selects AVX-VNNI's
/// encoding from the same intrinsic.
Value x86::emitPdpbusd(ImplicitLocOpBuilder &b,
                       const MultiplyAddOperands &operands) {
  Value rows = operands.rows, columns = operands.columns;
  if (operands.rowsUnsigned == operands.columnsUnsigned) {
    Value topBits = arith::ConstantOp::create(
        b, DenseElementsAttr::get(cast<VectorType>(columns.getType()),
                                  int8_t(INT8_MIN)));
    columns = arith::XOrIOp::create(b, columns, topBits);
  }
  return accumulate(b, "avx512.vpdpbusd", operands.sum,
                    operands.rowsUnsigned ? rows : columns,
                    operands.rowsUnsigned ? columns : rows);
}

Value x86::emitDpbf16ps(ImplicitLocOpBuilder &b,
                        const MultiplyAddOperands &operands) {
  return accumulate(b, "avx512bf16.dpbf16ps", operands.sum, operands.rows,
                    operands.columns);
}
