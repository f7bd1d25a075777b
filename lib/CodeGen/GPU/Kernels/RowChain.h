//===- RowChain.h - Kernels that go through a row together ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_ROWCHAIN_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_ROWCHAIN_H

#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/RowGroup.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse::cuda {

/// A kernel whose loops count rows, and columns within a row. A gemm's sums
/// stand for its factors.
struct RowStep : RowKernel {
  RowStep(const RowKernel &kernel, ArrayRef<unsigned> columnLoops);

  /// Whether `operand` has an element for each column, or else for the row.
  bool isWide(OpOperand &operand) const;
  /// Whether a result is made of all the row's columns.
  bool isCarried(OpOperand &init) const {
    return !columnLoops.empty() && !isWide(init);
  }
  bool reduces() const { return !combiners.empty(); }
  /// The fill that gives a row's result its first value, or null.
  linalg::FillOp getFill(OpOperand &init) const {
    return fills[&init - &getInits().front()];
  }

  SmallVector<unsigned> columnLoops;
  /// For each result that is carried.
  SmallVector<std::optional<Combiner>> combiners;
  SmallVector<linalg::FillOp> fills;
  /// Whether columns may come in any order.
  bool canReorder = true;
};

/// Steps of which each needs only the same row of those before it. A kernel
/// keeps a row's values in registers, and computes those of a column again
/// wherever they are needed, so that it stores only what others read.
class RowChain {
public:
  /// Has `op` alone, which may be any linalg op on memrefs.
  static RowChain of(linalg::LinalgOp op);

  /// Adds a step, if the chain can hold it.
  bool tryToAdd(const RowKernel &kernel);
  /// Whether `reader` takes each of its operands from the chain as it is made,
  /// or else from elsewhere.
  bool canFeed(const RowStep &reader) const;

  ArrayRef<RowStep> getSteps() const { return steps; }
  bool reduces() const;

  /// The step and its init that compute the buffer of `operand`, if one does.
  std::pair<const RowStep *, OpOperand *> findSource(OpOperand &operand) const;

  /// Whether an op outside the chain, other than `ignored`, uses a result.
  bool isKept(OpOperand &init, Operation *ignored = nullptr) const;

  /// Erases the steps, and their fills.
  void erase();

private:
  SmallVector<RowStep, 0> steps;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_ROWCHAIN_H
