//===- Microkernel.h - One record for each instruction --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_MICROKERNEL_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_MICROKERNEL_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse {

struct Machine;

/// Registers that hold a square of sums. A tile in them covers any number of
/// rows and columns, up to a limit, by means of its own.
struct SumArray {
  /// The side of the square, and the longest side of a tile, in vectors.
  int64_t side, maxTileSide;
  /// With fewer rows or columns, most of the square would stay empty.
  int64_t minLines;
  /// The groups of steps for each trip of the sum's loop, and the rows that
  /// blocks are multiples of.
  int64_t unroll, rowStep;
  /// Whether squares move whole between memory and registers, at any stride.
  /// Rows then need no panels, and the epilogue is a loop of its own. Otherwise
  /// sums are dear to move, so a tile starts from zero, takes all of K, and
  /// runs the epilogue itself.
  bool movesSquares;
  void (*emitTile)(ImplicitLocOpBuilder &, TileOp, const Machine &);
  /// Prepares a function that has such tiles, unless a `Mode` does.
  void (*enter)(func::FuncOp) = nullptr;
  /// The cycles for a tile of so many rows and columns, and trips of its loop.
  /// Without it, the array is taken to beat any vectors.
  double (*estimateTile)(int64_t rows, int64_t columns, double trips) = nullptr;
  /// So many rows, or fewer, need no square: they have kernels of their own.
  int64_t fewRows = 0;
  /// Whether it can sum the blocks of quantized weights, in bytes or nibbles.
  bool sumsBlocks = false;
};

/// A state in which a whole function runs. It has only its unit's vectors, no
/// gather or scatter, and may call no library.
struct Mode {
  void (*enter)(func::FuncOp);
  /// Whether an op is the one by which `enter` did so.
  bool (*isEnteredBy)(Operation *);
  /// Emits a linalg op, if the mode has a better way than vector loops.
  LogicalResult (*emitSpecial)(ImplicitLocOpBuilder &, linalg::LinalgOp,
                               const Machine &);
  /// Whether an `llvm.func` can have an unwind table.
  bool (*allowsUnwindTable)(Operation *, const SymbolTable &, const Machine &);
};

/// The registers that an instruction works on.
struct Unit {
  StringLiteral name;
  /// Whether a vector is a multiple of `Machine::vectorBits` that is known only
  /// at run time.
  bool isScalable = false;
  /// Null if sums are held in vectors.
  const SumArray *array = nullptr;
  /// Null if any function can use the unit.
  const Mode *mode = nullptr;
};

/// The element types of a sum of products.
struct Products {
  Type rows, columns, sum;
  bool rowsUnsigned, columnsUnsigned;
  /// Whether the columns are bytes from 0 to 15.
  bool hasSmallColumns = false;
};

/// Vectors of the type that the instruction multiplies. Each has a group of
/// adjacent steps for each lane of `sum`.
struct MultiplyAddOperands {
  Value sum, rows, columns;
  bool rowsUnsigned, columnsUnsigned;
};

/// A way to multiply and accumulate: all that scheduling, packing and
/// vectorizing know about an instruction.
struct Microkernel {
  /// As a `#fuse.schedule` calls it.
  StringLiteral name;
  const Unit *unit;
  bool (*accepts)(const Products &);
  /// The width of the elements that it multiplies; 0 for that of the sum.
  unsigned operandBits;
  /// How many products it adds to each lane of the sum. Packing puts so many
  /// steps side by side.
  unsigned group;
  /// Its cost, as a multiple of a fused multiply-add's.
  double cost;
  /// The registers that it needs beside its operands.
  unsigned temporaries;
  /// Emits it, and returns the new sum. Null if its registers are no values.
  Value (*emit)(ImplicitLocOpBuilder &, const MultiplyAddOperands &);
  /// With 2, a vector of sums holds blocks of two rows by two columns.
  unsigned rowsPerVector = 1;
  /// Whether it adds a constant to each column first. What it then makes of
  /// columns of zeros has to be taken off the sums.
  bool offsetsColumns = false;
  /// If there is one, `emit` sums in a narrower form, which starts from zero
  /// bits and holds `kMaxRun` groups. This adds such a run to a sum.
  Value (*finishRun)(ImplicitLocOpBuilder &, Value sum, Value run) = nullptr;

  static constexpr int64_t kMaxRun = 8;

  /// Whether its sums go straight from their registers into the epilogue.
  bool finishesSums() const {
    return unit->array && !unit->array->movesSquares;
  }
  /// Whether it takes a step of several rows at once, and so both factors in
  /// panels.
  bool needsPanels() const { return finishesSums() || rowsPerVector != 1; }
  bool hasLanesForm() const { return !unit->array && group == 1; }
};

/// Each describes the part of a machine that its folder is about, if the target
/// has it.
void addX86(Machine &machine);
void addAmx(Machine &machine);
void addNeon(Machine &machine);
void addSve(Machine &machine);
void addSme(Machine &machine);
void addGeneric(Machine &machine);

// What several instruction sets use.

bool areAny(const Products &products);
bool areFloats(const Products &products);
/// f16, and bf16, into f32.
bool areHalves(const Products &products);
bool areBrainHalves(const Products &products);
/// 8-bit integers into i32: of any signedness, of the same, and of opposite.
bool areBytes(const Products &products);
bool areLikeBytes(const Products &products);
bool areMixedBytes(const Products &products);

/// Turns signed bytes into unsigned ones or back, at an offset of 128.
Value flipSign(ImplicitLocOpBuilder &b, Value bytes);

Value emitFma(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);
Value emitMulAdd(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_MICROKERNEL_H
