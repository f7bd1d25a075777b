//===- MultiplyAdd.cpp - The products that x86 sums in groups -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Vector/MultiplyAdd.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;

/// Bytes widened to 16 bits cannot overflow it, whereas `pmaddubsw` saturates.
Value x86::emitPmaddwd(ImplicitLocOpBuilder &b,
                       const MultiplyAddOperands &operands) {
  auto type = cast<VectorType>(operands.sum.getType());
  StringRef name = type.getNumElements() == 16  ? "llvm.x86.avx512.pmaddw.d.512"
                   : type.getNumElements() == 8 ? "llvm.x86.avx2.pmadd.wd"
                                                : "llvm.x86.sse2.pmadd.wd";
  Value pairs =
      LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr(name),
                                    ValueRange{operands.rows, operands.columns})
          .getResult(0);
  return arith::AddIOp::create(b, operands.sum, pairs);
}
