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
                             : vectors;
  return rows * vectors + held + 1 + instruction.temporaries;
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
  GemmShape shape(gemm, schedule);
  if (instruction->unit->mode && shape.callsLibrary)
    return refuse() << "'" << instruction->name
                    << "' cannot run with an epilogue that calls a library";
  if (!shape.suits(*instruction))
    return refuse() << "'" << instruction->name << "' cannot sum products of "
                    << shape.rows.elementType << " and "
                    << shape.columns.elementType << " in " << shape.sumType;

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
  const SumArray *array = instruction->unit->array;
  if (instruction->needsPanels() &&
      (schedule.getPackM() != Packing::Panels ||
       schedule.getPackN() != Packing::Panels ||
       schedule.getTileM() % instruction->rowsPerVector != 0))
    return refuse() << "'" << instruction->name
                    << "' takes several rows at once, so it needs both "
                       "operands in panels of whole vectors";

  int64_t lanes = isDot ? 1
                        : machine.getPanelLanes(*instruction,
                                                getElementBytes(shape.sumType));
  if (array && std::max(schedule.getTileM(), schedule.getTileN()) >
                   array->maxTileSide * lanes)
    return refuse() << "tile_m and tile_n can be at most "
                    << array->maxTileSide * lanes;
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

  if (instruction->group == 1)
    return success();
  if (schedule.getBlockK() % instruction->group != 0 ||
      schedule.getPackN() != Packing::Panels ||
      (schedule.getPackM() == Packing::InPlace &&
       !shape.hasWholeGroups(shape.rows, *instruction)))
    return refuse()
           << "'" << instruction->name << "' takes " << instruction->group
           << " steps of the sum at once, so it needs columns "
              "in panels, and whole groups of steps in block_k and in the rows";
  return success();
}
