//===- Vectorize.cpp - Turns linalg on memrefs into vector loops ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Support/TargetLookup.h"
#include "CodeGen/Vector/LoopNest.h"
#include "CodeGen/Vector/RegisterTile.h"
#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_VECTORIZE
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
struct VectorizePass : fuse::impl::VectorizeBase<VectorizePass> {
  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    Machine machine = Machine::get(*target);
    getOperation()->walk([&](linalg::LinalgOp op) {
      if (!op.hasPureBufferSemantics() || findVectorObstacle(op))
        return;
      ImplicitLocOpBuilder b(op.getLoc(), op);
      std::optional<TileOp> tile = TileOp::match(op);
      if (tile && machine.findInstruction(tile->getSchedule().getInstruction()))
        emitRegisterTile(b, *tile, machine);
      else
        emitVectorLoops(b, op, machine);
      op->erase();
    });
  }
};
} // namespace
