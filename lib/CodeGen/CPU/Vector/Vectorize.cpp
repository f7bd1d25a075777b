//===- Vectorize.cpp - Turns linalg on memrefs into vector loops ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/CPU/Vector/Registers/RegisterTile.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Math/Library.h"
#include "Dialect/Fuse/IR/Markers.h"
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

static bool startsFromZero(TileOp tile) {
  return tile.getFirst() && (isZeroInteger(tile.getFirst()) ||
                             matchPattern(tile.getFirst(), m_PosZeroFloat()));
}

/// Whether the steps of the sum lie side by side in each row, and the columns
/// in each group, and the sums in each of their rows.
static bool hasSquares(TileOp tile, int64_t maxSide) {
  SmallVector<int64_t>
      rows = tile.getRows().getType().getStridesAndOffset().first,
      columns = tile.getColumns().getType().getStridesAndOffset().first;
  MemRefType sums = tile.getSums().getType();
  int64_t group = tile.getRows().getType().getShape().back();
  return rows.back() == 1 && rows.end()[-2] == group && columns.back() == 1 &&
         columns.front() == group && sums.isLastDimUnitStride() &&
         !sums.isDynamicDim(1) && sums.getDimSize(1) <= maxSide &&
         (sums.isDynamicDim(0) ? tile.getSchedule().getTileM()
                               : sums.getDimSize(0)) <= maxSide;
}

/// The instruction that carries out `tile`, or else null and a warning.
static const Microkernel *findMicrokernel(TileOp tile, const Machine &machine) {
  const Microkernel *instruction =
      machine.findMicrokernel(tile.getSchedule().getInstruction());
  auto decline = [&](StringRef reason) {
    emitWarning(tile.getLoc())
        << "this tile runs as plain loops, and not by '"
        << tile.getSchedule().getInstruction() << "': " << reason;
    return nullptr;
  };
  if (!instruction)
    return decline("the target lacks that instruction");
  bool isDot = tile.getSchedule().getForm() == TileForm::Dot;
  MemRefType sums = tile.getSums().getType();
  if (tile.getColumns().getType().getShape().back() != instruction->group)
    return decline("its groups of steps have another size");
  if ((tile.getColumnBits() || tile.getZeros()) &&
      ((instruction->unit->array &&
        (!instruction->unit->array->sumsBlocks || tile.getZeros() ||
         tile.getPlanes() != 2 || instruction->group != 4)) ||
       tile.getSchedule().getForm() != TileForm::Outer ||
       (tile.getZeros() && instruction->group != 1) ||
       tile.getSchedule().getUnroll() % tile.getPlanes() != 0 ||
       tile.getRows().getType().getShape().end()[-2] % tile.getPlanes() != 0))
    return decline("it cannot take these columns apart");
  if (instruction->finishRun &&
      (!tile.getColumnBits() ||
       tile.getSchedule().getUnroll() > Microkernel::kMaxRun))
    return decline("its sums of 16 bits could overflow");
  if (!instruction->unit->array)
    return sums.isDynamicDim(0) || (isDot && sums.isDynamicDim(1))
               ? decline("the number of its registers is not known")
               : instruction;

  if (const SumArray *array = instruction->unit->array; array->movesSquares)
    return hasSquares(tile, array->maxTileSide *
                                machine.getPanelLanes(
                                    *instruction,
                                    getElementBytes(sums.getElementType())))
               ? instruction
               : decline("its operands do not lie as that loads them");

  auto finish = dyn_cast_if_present<linalg::LinalgOp>(tile.getFinish());
  if (!startsFromZero(tile) || !finish || findVectorObstacle(finish))
    return decline("it must start from zero, and have an epilogue on vectors");
  if (instruction->unit->mode &&
      needsLibrary(tile->getParentOfType<func::FuncOp>()))
    return decline("its function calls a library");
  return instruction;
}

namespace {
///   linalg.exp ins(%x : memref<100xf32>) outs(%y : memref<100xf32>)
///
/// becomes, with vectors of 16 lanes,
///
///   scf.for %i = 0 to 96 step 16 {
///     %v = vector.load %x[%i]
///     vector.store (math.exp %v), %y[%i]
///   }
///   <the same for the last 4, under a mask>
///
/// and a `fuse.tile` becomes a loop over the steps of its sum, which carries a
/// vector for each register of sums.
struct VectorizePass : TargetPass<fuse::impl::VectorizeBase<VectorizePass>> {
  void runFor(const TargetAnalysis &analysis) override {
    func::FuncOp function = getOperation();
    Machine machine(analysis);
    upgradeMarkedOps(function);
    const SumArray *array = nullptr;
    function.walk([&](TileOp tile) {
      const Microkernel *instruction = findMicrokernel(tile, machine);
      if (!instruction)
        return convertToLinalg(tile);
      const Unit *unit = instruction->unit;
      if (!unit->array || !startsFromZero(tile))
        detachFirst(tile);
      if (!instruction->finishesSums())
        detachEpilogue(tile);
      if (unit->array && unit->array->enter)
        array = unit->array;
      // The loops around a tile keep its sums in registers only if they use the
      // same kind.
      if (unit->mode ||
          (!machine.loopUnit->mode && !unit->isScalable && !unit->array &&
           tile.getSchedule().getForm() == TileForm::Outer))
        machine.loopUnit = unit;
    });
    if (const Mode *mode = machine.loopUnit->mode)
      mode->enter(function);
    if (array)
      array->enter(function);

    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (failed(emit(op, machine)))
        return WalkResult::advance();
      op->erase();
      return WalkResult::skip();
    });
  }

  static LogicalResult emit(Operation *op, const Machine &machine) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    if (auto tile = dyn_cast<TileOp>(op)) {
      const SumArray *array =
          machine.findMicrokernel(tile.getSchedule().getInstruction())
              ->unit->array;
      // The epilogue's views are needed in the loops that take the tile's
      // place.
      for (Operation &view :
           llvm::make_early_inc_range(tile.getEpilogue().getOps()))
        if (&view != tile.getFinish())
          view.moveBefore(tile);
      (array ? array->emitTile : emitRegisterTile)(b, tile, machine);
      return success();
    }
    auto kernel = dyn_cast<linalg::LinalgOp>(op);
    const Mode *mode = machine.loopUnit->mode;
    if (!kernel || !kernel.hasPureBufferSemantics() ||
        findVectorObstacle(kernel) ||
        (mode && !kernel.getBlock()->getOps<memref::LoadOp>().empty()))
      return failure();
    if (!mode || failed(mode->emitSpecial(b, kernel, machine)))
      emitVectorLoops(b, kernel, machine);
    return success();
  }
};
} // namespace
