//===- ChainEmitter.h - A thread's part of a chain of row steps -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_CHAINEMITTER_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_CHAINEMITTER_H

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "CodeGen/GPU/Kernels/RowChain.h"

namespace mlir::fuse::cuda {

/// A row that a thread works on, and what is known of it, by the init that
/// holds that.
struct Row {
  Index index;
  DenseMap<OpOperand *, Value> scalars = DenseMap<OpOperand *, Value>();
};

/// Neighbouring columns of one of a thread's rows. They may lie past its end.
struct Piece {
  Row &row;
  Index first;
  int64_t count;
  /// If the chain starts with a gemm, its sum for each.
  ValueRange sums = {};
};

/// The threads that share some rows.
class Team {
public:
  using PieceFn = function_ref<Values(const Piece &, ValueRange)>;

  virtual ~Team() = default;

  /// Goes through this thread's columns of `step`. Each of its rows carries
  /// values of its own, and returns them.
  virtual SmallVector<Values> forEachPiece(const RowStep &step,
                                           const Axis &columns,
                                           ArrayRef<Values> inits,
                                           PieceFn body) = 0;
  /// What the members' values combine to.
  virtual Value combine(Value partial, const Combiner &combiner) = 0;

  SmallVector<Row, 1> rows;
  /// This thread's number in the team.
  Index member;
};

/// It is made outside the launch, and used inside.
class ChainEmitter {
public:
  /// The results that only `reader` uses are not stored.
  ChainEmitter(ImplicitLocOpBuilder &b, const RowChain &chain,
               DeviceViews &views, Operation *reader = nullptr);

  const Axis &getRows(const RowStep &step) const { return getPlan(step).rows; }
  const Axis &getColumns(const RowStep &step) const {
    return getPlan(step).columns;
  }

  /// Makes a pass over the columns for each step that reduces or stores them.
  void emitSteps(Team &team);

  /// The elements of an `operand` that the chain computes, or `fallback` past
  /// the end of the row.
  Values compute(OpOperand &operand, const Piece &piece, Value fallback);

private:
  struct Plan {
    Axis rows, columns;
    /// For each operand that is read from memory, or written to it.
    DenseMap<OpOperand *, DeviceView> views;
    /// For each init that starts as a constant.
    DenseMap<OpOperand *, Value> firsts;
    DenseSet<OpOperand *> kept;
  };
  /// The wide results that are known for a piece.
  using Cache = DenseMap<OpOperand *, Values>;

  const Plan &getPlan(const RowStep &step) const {
    return plans[&step - chain.getSteps().data()];
  }
  Run getRun(const RowStep &step, const Piece &piece) const;
  Value isInRow(const RowStep &step, const Piece &piece, int64_t index) const;
  Values read(const RowStep &step, OpOperand &operand, const Piece &piece,
              Cache &cache);
  Values evaluate(const RowStep &step, const Piece &piece, Values carried,
                  Cache &cache);
  void finishRow(const RowStep &step, Team &team, Row &row, OpOperand &init,
                 Value value);
  void emitPass(const RowStep &step, Team &team);

  ImplicitLocOpBuilder &b;
  const RowChain &chain;
  SmallVector<Plan, 0> plans;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_CHAINEMITTER_H
