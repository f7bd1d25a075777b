//===- GemmShape.h - A gemm's loops, sorted by role -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_GEMMSHAPE_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_GEMMSHAPE_H

#include "Analysis/Decoding.h"
#include "Analysis/SizeRange.h"
#include "CodeGen/CPU/Machine.h"
#include "CodeGen/Common/Globals.h"
#include "Support/SubBytes.h"

namespace mlir::fuse {

/// One of a gemm's two factors.
struct Factor {
  OpOperand *operand;
  /// Of the elements that are multiplied.
  Type elementType;
  bool isUnsigned;
  /// Whether it can be packed at compile time.
  bool isConstant;
  /// The static stride along each of the gemm's loops.
  SmallVector<int64_t> strides;
  /// Whether the stored elements are not yet of `elementType`. Those of 2 and 4
  /// bits need no decoder to become bytes.
  bool isDecoded;
  Block *decoder;
  MutableArrayRef<OpOperand> parameters;
  std::optional<AffineDecoding> affine;
  /// The width of the panels in which a state holds it: 1 if those are its
  /// rows, and 0 if it is no state.
  int64_t keptWidth;

  Type getStoredType() const { return getElementTypeOrSelf(operand->get()); }
};

/// The loops of one role. A register tile spans the main one, and the others
/// run around it.
struct LoopGroup {
  SmallVector<unsigned> outer;
  /// `StridedView::kUnitDim` if no loop has this role.
  unsigned main;
  /// The main loop's static size.
  int64_t size;
  SizeRange range;
  /// The outer loops' trip count. Dynamic ones are mostly a batch, which may
  /// well be 1, and count with their fewest trips.
  double repeats;
  /// The trips of the last outer loop, if they follow the main one in memory.
  int64_t continuations = 1;

  /// The outer loops, then the main one.
  SmallVector<unsigned> getAll() const;
  /// The main loop's entry in `strides`.
  int64_t getStride(ArrayRef<int64_t> strides) const;
};

/// A gemm seen as batches of `rows`[m, k] times `columns`[k, n]. Loops of size
/// 1 have no role.
struct GemmShape {
  /// The rows come from the left operand, or with `swap` from the right one.
  /// With `hasLanes`, a batch loop takes the place of the main loop of N, if
  /// there is one.
  GemmShape(GemmOp gemm, bool swap, bool hasLanes);
  GemmShape(GemmOp gemm, ScheduleAttr schedule)
      : GemmShape(gemm, schedule.getSwap(),
                  schedule.getForm() == TileForm::Lanes) {
    if (schedule.getPackM() == Packing::Joined)
      joinRows(gemm);
    if (schedule.getPackN() == Packing::Decoded)
      (void)widenColumns();
  }

  /// Treats weights of narrow floats as quantized ones, which can be widened a
  /// few panels at a time instead of by each tile.
  LogicalResult widenColumns();

  /// Makes one loop of the last two of M, if they walk a small image. It also
  /// passes the gaps between the image's rows, whose sums go unused.
  void joinRows(GemmOp gemm);

  /// The shape in which `instruction` multiplies the stored integers of two
  /// decoded factors, if it can. Otherwise this one.
  GemmShape withBytesFor(const Microkernel &instruction) const;

  /// Whether `instruction` can sum each block of the narrow columns as they are
  /// stored, for the block's scale to apply afterwards.
  bool canSumBlocks(const Microkernel &instruction) const;

  /// How many groups of steps share a byte in the panels of the columns.
  int64_t countPlanes() const {
    return hasNarrowColumns ? countPerByte(columns.getStoredType()) : 1;
  }

  Products getProducts() const;
  /// Whether `instruction` can sum these products, in a kernel that also runs
  /// the epilogue.
  bool suits(const Microkernel &instruction) const;
  /// The type of the elements that `instruction` multiplies.
  Type getOperandType(const Microkernel &instruction) const;
  /// The type in which its tiles read the columns, unless they sum blocks.
  Type getColumnType(const Microkernel &instruction, Packing packN) const;
  /// Whether the steps that `instruction` takes at once can be read from
  /// `factor` without packing.
  bool hasWholeGroups(const Factor &factor,
                      const Microkernel &instruction) const;

  /// Whether the product would leave most of `array` empty.
  bool isTooNarrowFor(const SumArray &array) const {
    return (std::min(m.range.likely, n.range.likely) < array.minLines &&
            !hasFewRowsFor(array)) ||
           k.size == 0;
  }
  /// Whether `array` has a kernel for just so many rows, and the columns to
  /// fill it.
  bool hasFewRowsFor(const SumArray &array) const {
    return ShapedType::isStatic(m.size) && m.size <= array.fewRows &&
           n.range.likely >= array.rowStep &&
           (columns.isConstant || columns.keptWidth > 1) &&
           getElementBytes(productType) == 4 &&
           (productType != sumType || rows.elementType == columns.elementType);
  }

  /// Whether such tiles can read a factor that a state keeps in panels.
  bool readsKeptPanels(TileForm form, int64_t tileN,
                       const Microkernel &instruction) const;

  /// Whether the columns outlast a call, but not in a cache near the core.
  bool areColumnsFar(const Machine &machine) const;

  /// Whether such tiles can take turns at several blocks of columns.
  bool canStream(TileForm form, Packing packN,
                 const Microkernel &instruction) const;

  bool canSplitSum() const {
    return !hasNarrowColumns && !joined && k.size != 0 && k.size != 1 &&
           columns.keptWidth <= 1;
  }
  static constexpr int64_t kMaxSplit = 64;
  /// A part of a split sum has whole groups of any instruction.
  static constexpr int64_t kPartGranule = 64;

  /// Whether the first result is contiguous along M instead of N.
  bool isResultTransposed() const;

  bool swap;
  /// Whether the rows vary along N's main loop too.
  bool hasLanes = false;
  /// Whether it is part of a step that keeps a state. Most such calls have the
  /// fewest rows, and so wait for memory.
  bool isStep;
  /// Whether the epilogue calls a library, which a `Mode` does not allow.
  bool callsLibrary;
  /// Whether the columns are constant, and stay in their stored type in panels.
  /// Their parameters do not change along K's main loop, which is a block.
  bool hasNarrowColumns = false;
  /// The types of the gemm's sums, and of those that an instruction makes. They
  /// differ where it multiplies bytes in blocks.
  Type sumType, productType;
  Factor rows, columns;
  SmallVector<unsigned> batch;
  /// The batch loops' likely trip count.
  double batchRepeats = 1;
  LoopGroup m, n, k;
  /// The loop that counts the joined rows, their number and length, and the
  /// places from one to the next.
  struct Joined {
    unsigned loop;
    int64_t count, length, pitch;
  };
  std::optional<Joined> joined;
  /// The strides of each extra operand and result.
  SmallVector<SmallVector<int64_t>> epilogueStrides;
  SmallVector<int64_t> resultStrides;

private:
  bool hasNarrowFloatColumns() const {
    return !columns.isDecoded && isa<FloatType>(sumType) &&
           columns.elementType != sumType;
  }

  /// Whether the columns can be stored in panels as they are.
  bool fitsPanels;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_GEMMSHAPE_H
