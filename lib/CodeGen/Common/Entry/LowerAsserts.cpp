//===- LowerAsserts.cpp - Turns failed assertions into a status -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWERASSERTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
///   cf.assert %holds, "..." {fuse.status = 2}
///
/// becomes
///
///   cf.cond_br %holds, ^next, ^exit(%c2)
struct LowerAssertsPass : fuse::impl::LowerAssertsBase<LowerAssertsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function->removeAttr(kReturnsStatusAttrName))
      return;
    SmallVector<cf::AssertOp> asserts(function.getOps<cf::AssertOp>());
    if (asserts.empty())
      return;

    ImplicitLocOpBuilder b(function.getLoc(), &getContext());
    Block *exit = b.createBlock(&function.getBody(), function.getBody().end(),
                                b.getI32Type(), b.getLoc());
    func::ReturnOp::create(b, exit->getArgument(0));
    // Backwards, so that each split moves only the ops up to the next one.
    for (cf::AssertOp check : llvm::reverse(asserts)) {
      auto status = check->getAttrOfType<IntegerAttr>(kStatusAttrName);
      Block *block = check->getBlock();
      Block *next = block->splitBlock(check);
      b.setLoc(check.getLoc());
      b.setInsertionPointToEnd(block);
      Value code = arith::ConstantOp::create(
          b, status ? status
                    : b.getI32IntegerAttr(
                          llvm::to_underlying(Status::CheckFailed)));
      cf::CondBranchOp::create(b, check.getArg(), next, exit, code);
      check.erase();
    }
  }
};
} // namespace
