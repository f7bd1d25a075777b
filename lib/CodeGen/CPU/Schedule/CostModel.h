//===- CostModel.h - The schedule for a tile, and its time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H

#include "CodeGen/CPU/Schedule/GemmShape.h"

namespace mlir::fuse {

/// A register tile, and the way in which it sees a gemm.
struct Candidate {
  const GemmShape *shape;
  const Microkernel *instruction;
  TileForm form;
  int64_t tileM, tileN;
  Packing packM = Packing::InPlace, packN = Packing::InPlace;
};

/// Completes a candidate with packing and cache blocks, and estimates its time.
class CostModel {
public:
  CostModel(const Candidate &candidate, const Machine &machine);

  double estimateCycles() const;
  /// The share of the time for which `threads` threads are busy.
  double estimateBalance(int64_t threads) const;
  ScheduleAttr getSchedule() const;

private:
  bool sumsBlocks() const {
    return shape.hasNarrowColumns && choice.packN == Packing::Panels;
  }
  /// Of an element as a tile reads it.
  double countColumnBytes() const;
  double estimateBlocks(double sums, double vectors) const;
  double countWidenings(int64_t rows, double vectors) const;
  Packing chooseRowPacking() const;
  Packing chooseColumnPacking() const;
  bool isPanelReused() const {
    return rowTiles > 1 && !instruction.finishesSums();
  }
  bool doesPanelStayCached() const;
  /// The steps of K's main loop in a part of the sum.
  int64_t getPartSize() const {
    return parts == 1
               ? shape.k.size
               : llvm::alignTo(llvm::divideCeil(shape.k.range.likely, parts),
                               GemmShape::kPartGranule);
  }
  double countLoads(const Factor &factor, const LoopGroup &lines,
                    Packing packing) const;
  int64_t chooseBlockK() const;
  Split chooseSplit() const;
  int64_t chooseStages() const;
  int64_t chooseSplitK() const;
  double estimateTile(int64_t rows, int64_t columns) const;
  double estimatePacking(const Factor &factor, const LoopGroup &loops,
                         Packing packing) const;

  Candidate choice;
  const GemmShape &shape;
  const Microkernel &instruction;
  const Machine &machine;
  int64_t lanes;
  double columnBytes;
  /// The length of a sum, and how often a panel and a tile of rows are used.
  double depth, rowTiles, panels;
  /// Of the sum.
  int64_t parts = 1;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_COSTMODEL_H
