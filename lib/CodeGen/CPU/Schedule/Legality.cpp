//===- Legality.cpp - The schedules that a machine can carry out ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/Legality.h"

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/Common/Globals.h"

using namespace mlir;
using namespace mlir::fuse;

static constexpr int64_t kMaxStages = 8;

bool mlir::fuse::usesLaneOperands(const Microkernel &instruction,
                                  const Machine &machine) {
  return machine.hasLaneOperands && !instruction.unit->isScalable;
}

int64_t mlir::fuse::countRegisters(int64_t rows, int64_t vectors,
                                   const Microkernel &instruction,
                                   const Machine &machine) {
  // Beside rows that are held by lanes, the columns are loaded well ahead.
  int64_t held = usesLaneOperands(instruction, machine)
                     ? rows / instruction.rowsPerVector + vectors / 2
                 : rows == 1 ? 1
                             : vectors * instruction.rowsPerVector;
  return rows * vectors + held + 1 + instruction.temporaries;
}

bool mlir::fuse::hasTileOfWidth(int64_t width, const GemmShape &shape,
                                const Microkernel &instruction,
                                const Machine &machine) {
  int64_t lanes =
      machine.getPanelLanes(instruction, getElementBytes(shape.sumType));
  const SumArray *array = instruction.unit->array;
  return instruction.group == 1 && width % lanes == 0 &&
         (!array || width <= array->maxTileSide * lanes);
}

static std::optional<StringRef>
findDecodingObstacle(const GemmShape &shape, ScheduleAttr schedule,
                     const Microkernel &instruction) {
  Packing packM = schedule.getPackM(), packN = schedule.getPackN();
  if ((shape.rows.isDecoded && packM == Packing::InPlace) ||
      (shape.columns.isDecoded && packN == Packing::InPlace))
    return "a factor that is decoded cannot be read in place";
  if (packM == Packing::Decoded ||
      (packN == Packing::Decoded && !shape.hasNarrowColumns))
    return "only narrow weights in the columns can be packed as 'decoded'";
  if (!shape.hasNarrowColumns)
    return std::nullopt;
  if (packN == Packing::Rows || schedule.getForm() == TileForm::Dot)
    return "quantized weights are stored in panels, which the dot form cannot "
           "read";
  if (schedule.getBlockK() < shape.k.size)
    return "block_k must hold a whole block of the quantized weights";
  if (packN == Packing::Decoded)
    return shape.productType == shape.sumType
               ? std::nullopt
               : std::optional<StringRef>("an instruction for bytes reads "
                                          "quantized weights in 'panels'");
  if (!shape.canSumBlocks(instruction))
    return "its instruction cannot read these quantized weights unless they "
           "are packed as 'decoded'";
  if (schedule.getUnroll() % shape.countPlanes() != 0 ||
      (instruction.finishRun && schedule.getUnroll() > Microkernel::kMaxRun))
    return "unroll must take whole bytes of the weights, and no more than the "
           "instruction can sum";
  return std::nullopt;
}

LogicalResult mlir::fuse::verifySchedule(GemmOp gemm, ScheduleAttr schedule,
                                         const Machine &machine) {
  auto refuse = [&] {
    return emitError(gemm.getLoc(), "cannot carry out this schedule: ");
  };
  const Microkernel *instruction =
      machine.findMicrokernel(schedule.getInstruction());
  if (!instruction) {
    InFlightDiagnostic error = refuse();
    error << "the target has no '" << schedule.getInstruction() << "', only ";
    llvm::interleaveComma(
        machine.microkernels, error,
        [&](const Microkernel &known) { error << known.name; });
    return error;
  }
  GemmShape shape = GemmShape(gemm, schedule).withBytesFor(*instruction);
  if (instruction->unit->mode && shape.callsLibrary)
    return refuse() << "'" << instruction->name
                    << "' cannot run with an epilogue that calls a library";
  if (!shape.suits(*instruction))
    return refuse() << "'" << instruction->name << "' cannot sum products of "
                    << shape.rows.elementType << " and "
                    << shape.columns.elementType << " in " << shape.sumType;

  if (std::optional<StringRef> obstacle =
          findDecodingObstacle(shape, schedule, *instruction))
    return refuse() << *obstacle;

  if (!shape.readsKeptPanels(schedule.getForm(), schedule.getTileN(),
                             *instruction) ||
      (shape.columns.keptWidth > 1 && schedule.getPackN() != Packing::Panels))
    return refuse() << "a state keeps one factor in panels, which must be its "
                       "columns, with a tile_n of "
                    << std::max(shape.rows.keptWidth, shape.columns.keptWidth);
  if (schedule.getSplitK() > GemmShape::kMaxSplit)
    return refuse() << "split_k (" << schedule.getSplitK() << ") is above "
                    << GemmShape::kMaxSplit;
  if (schedule.getSplitK() != 1 && !shape.canSplitSum())
    return refuse() << "split_k needs a sum, and neither quantized weights nor "
                       "joined rows";
  if (schedule.getStages() > kMaxStages)
    return refuse() << "stages (" << schedule.getStages() << ") is above "
                    << kMaxStages;
  if (schedule.getStages() != 1 &&
      !shape.canStream(schedule.getForm(), schedule.getPackN(), *instruction))
    return refuse() << "stages needs the outer form on fixed vectors, and "
                       "columns that no call packs";
  if (schedule.getPackN() == Packing::Joined ||
      (schedule.getPackM() == Packing::Joined && !shape.joined))
    return refuse()
           << "only the rows of a small image of a known size can be 'joined'";
  if (shape.joined &&
      ((schedule.getTileM() > shape.m.size && !instruction->finishesSums()) ||
       schedule.getBlockM() < shape.m.size ||
       schedule.getBlockK() < shape.k.size ||
       schedule.getOrder() != LoopOrder::ByColumns ||
       schedule.getForm() != TileForm::Outer))
    return refuse()
           << "its " << shape.m.size
           << " joined rows must fill a tile of the outer form, and be one "
              "block with all of the sum, in the order 'by_columns'";

  bool isDot = schedule.getForm() == TileForm::Dot;
  if (isDot && (instruction->unit->isScalable || instruction->group != 1))
    return refuse() << "'" << instruction->name << "' has no dot form";
  if (schedule.getForm() == TileForm::Lanes) {
    if (!instruction->hasLanesForm())
      return refuse() << "'" << instruction->name << "' has no lanes form";
    if (!shape.hasLanes || schedule.getPackM() != Packing::InPlace)
      return refuse() << "the lanes form needs a batch loop, and rows that are "
                         "read in place";
  }
  bool hasPanels = schedule.getPackN() == Packing::Panels ||
                   schedule.getPackN() == Packing::Decoded;
  const SumArray *array = instruction->unit->array;
  if (instruction->needsPanels() &&
      ((schedule.getPackM() != Packing::Panels && !(shape.joined && array)) ||
       !hasPanels || schedule.getTileM() % instruction->rowsPerVector != 0))
    return refuse() << "'" << instruction->name
                    << "' takes several rows at once, so it needs both "
                       "operands in panels of whole vectors";

  int64_t lanes = isDot ? 1
                        : machine.getPanelLanes(*instruction,
                                                getElementBytes(shape.sumType));
  // A tile takes as many squares as it needs, unless it moves them whole.
  int64_t maxSide =
      (array && array->movesSquares ? array->maxTileSide : 4) * lanes;
  if (array && std::max(schedule.getTileM(), schedule.getTileN()) > maxSide)
    return refuse() << "tile_m and tile_n can be at most " << maxSide;
  if (schedule.getTileN() % lanes != 0)
    return refuse() << "tile_n (" << schedule.getTileN()
                    << ") is not a multiple of a vector's " << lanes
                    << " lanes";
  int64_t registers = countRegisters(
      schedule.getTileM(), schedule.getTileN() / lanes, *instruction, machine);
  if (!array && registers > machine.vectorRegisters)
    return refuse() << "its tile needs " << registers
                    << " registers, but the target has "
                    << machine.vectorRegisters;
  constexpr int64_t kMaxUnroll = 16;
  if (schedule.getUnroll() > kMaxUnroll)
    return refuse() << "unroll (" << schedule.getUnroll() << ") is above "
                    << kMaxUnroll;

  if (array && array->movesSquares && schedule.getPackM() == Packing::Panels)
    return refuse() << "'" << instruction->name
                    << "' reads rows in place, or packed as 'rows'";
  if (instruction->group == 1)
    return success();
  if (schedule.getBlockK() % instruction->group != 0 || !hasPanels ||
      ((schedule.getPackM() == Packing::InPlace ||
        (shape.joined && !instruction->needsPanels())) &&
       !shape.hasWholeGroups(shape.rows, *instruction)))
    return refuse()
           << "'" << instruction->name << "' takes " << instruction->group
           << " steps of the sum at once, so it needs columns "
              "in panels, and whole groups of steps in block_k and in the rows";
  return success();
}
