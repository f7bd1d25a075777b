//===- Strips.cpp - The vectors that cover a register tile's columns ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Registers/Strips.h"

#include "CodeGen/Common/Globals.h"

using namespace mlir;
using namespace mlir::fuse;

void fuse::forEachStrip(ImplicitLocOpBuilder &b, const StridedView &sums,
                        ScheduleAttr schedule, const Machine &machine,
                        function_ref<void(ArrayRef<Columns>)> body) {
  const Microkernel &instruction =
      *machine.findMicrokernel(schedule.getInstruction());
  int64_t bytes = getElementBytes(sums.getElementType());
  Lanes whole(machine.vectorBits / 8 / bytes, instruction.unit->isScalable);
  Index numColumns = sums.dims[1].size, vectorLength = whole.getLength(b);
  int64_t length = llvm::divideCeil(
      numColumns.isConstant() ? numColumns.getStatic() : schedule.getTileN(),
      machine.getPanelLanes(instruction, bytes));
  emitLoop(b, 0, whole.isScalable ? numColumns : 1, vectorLength * length,
           [&](Index start) {
             SmallVector<Columns> strip;
             for (int64_t vector : llvm::seq(length)) {
               Index first = start + vectorLength * vector;
               strip.push_back({first, whole.limitTo(numColumns - first)});
             }
             body(strip);
           });
}
