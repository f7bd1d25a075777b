//===- Vectorize.cpp - Turns linalg on memrefs into vector loops ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Streaming.h"
#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/CPU/Vector/Registers/RegisterTile.h"
#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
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

/// The unit that `op` asks for, if it is a register tile that the machine can
/// run.
static std::optional<Unit> getTileUnit(Operation *op, const Machine &machine) {
  std::optional<TileOp> tile = TileOp::match(op);
  const Instruction *instruction =
      tile ? machine.findInstruction(tile->getSchedule().getInstruction())
           : nullptr;
  return instruction ? std::optional(instruction->unit) : std::nullopt;
}

/// Lowers the tiles that are for a matrix unit, and returns whether there were
/// any.
static bool lowerMatrixTiles(func::FuncOp function, const Machine &machine) {
  SmallVector<TileOp> tiles;
  function.walk([&](linalg::GenericOp op) {
    if (std::optional<TileOp> tile = TileOp::match(op);
        tile && getTileUnit(op, machine) == Unit::Matrix)
      tiles.push_back(*tile);
  });
  // ZA would be live from the function's start to its end.
  if (tiles.empty() || needsLibrary(function))
    return false;
  return llvm::count_if(tiles, [&](TileOp tile) {
           return succeeded(sme::lowerTile(tile, machine));
         }) != 0;
}

static void vectorize(linalg::LinalgOp op, const Machine &machine) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  std::optional<TileOp> tile = TileOp::match(op);
  if (tile && getTileUnit(op, machine).value_or(Unit::Matrix) != Unit::Matrix)
    emitRegisterTile(b, *tile, machine);
  else if (machine.loopUnit != Unit::Matrix ||
           failed(sme::emitTransposingCopy(b, op, machine)))
    emitVectorLoops(b, op, machine);
  op->erase();
}

namespace {
struct VectorizePass : fuse::impl::VectorizeBase<VectorizePass> {
  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    Machine machine = Machine::get(*target);
    Machine streaming = machine;
    streaming.loopUnit = Unit::Matrix;
    bool isStreaming = lowerMatrixTiles(getOperation(), streaming);
    if (isStreaming)
      sme::enterStreamingMode(getOperation());
    getOperation().walk([&](linalg::LinalgOp op) {
      // Streaming mode has no gathers.
      if (isStreaming && !op.getBlock()->getOps<memref::LoadOp>().empty())
        return;
      if (op.hasPureBufferSemantics() && !findVectorObstacle(op))
        vectorize(op, isStreaming ? streaming : machine);
    });
  }
};
} // namespace
