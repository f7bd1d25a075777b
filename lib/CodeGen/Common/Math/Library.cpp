//===- Library.cpp - Which ops become calls of a library ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Library.h"

#include "CodeGen/Common/Math/Rewriting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fuse {

/// Whether `op` computes on numbers such as i128 or f128.
static bool isWiderThanInstructions(Operation *op) {
  auto isWide = [](Type type) {
    type = getElementTypeOrSelf(type);
    return type.isIntOrFloat() && type.getIntOrFloatBitWidth() > 64;
  };
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         (llvm::any_of(op->getOperandTypes(), isWide) ||
          llvm::any_of(op->getResultTypes(), isWide));
}

bool isLibraryCall(Operation *op) {
  if (isa<arith::RemFOp>(op) || isWiderThanInstructions(op))
    return true;
  // This lists the ops that AArch64 has instructions for, so that one which
  // MLIR adds later takes the safe way.
  return isa_and_present<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp, math::FloorOp, math::FmaOp, math::IsFiniteOp,
              math::IsNaNOp, math::RoundEvenOp, math::RoundOp, math::RsqrtOp,
              math::SqrtOp, math::TruncOp>(op);
}

bool needsLibrary(Operation *root) {
  WalkResult search = root->walk([](Operation *op) {
    bool isExpanded = (isApproximated(op) || isDecomposed(op)) &&
                      !isWiderThanInstructions(op);
    return isLibraryCall(op) && !isExpanded ? WalkResult::interrupt()
                                            : WalkResult::advance();
  });
  return search.wasInterrupted();
}

} // namespace mlir::fuse
