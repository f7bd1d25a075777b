//===- RowGroup.h - Kernels that can run row by row together --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_ROWGROUP_H
#define FUSE_LIB_CODEGEN_COMMON_ROWGROUP_H

#include "Analysis/KernelView.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fuse {

/// A gemm or linalg op on memrefs, and those of its loops that count rows, the
/// outermost first.
struct RowKernel : KernelView {
  explicit RowKernel(Operation *op, ArrayRef<unsigned> rowLoops = {})
      : KernelView(op), rowLoops(rowLoops) {}

  /// The size of the innermost loop that counts rows.
  Size getInnerRows() const { return getLoopSize(rowLoops.back()); }

  /// Whether each block of rows of `leader` lies within that loop.
  bool takesBlocksOf(const RowKernel &leader) const;

  SmallVector<unsigned> rowLoops;
};

/// A run of kernels in which row `i` of each needs only row `i` of those before
/// it.
class RowGroup {
public:
  /// What may join a group.
  struct Rules {
    /// Otherwise it ends before the first gemm.
    bool takesGemms = true;
    /// Kernels that read only some columns of a row buffer, and those that have
    /// to take a block in several runs of rows.
    bool takesParts = false;
    /// The group ends before this op.
    Operation *end = nullptr;
  };

  /// The longest such run from `seed`. What stands among its members does not
  /// depend on them.
  static RowGroup grow(Operation *seed, Rules rules);

  ArrayRef<RowKernel> getKernels() const { return kernels; }
  bool hasGemm() const;
  /// The first kernel with the most row loops, and a gemm if it `takesParts`
  /// and has one. A block of rows stays within its innermost row loop.
  const RowKernel &getLeader() const { return kernels[leader]; }

  /// The allocations that the group writes row after row, with the elements in
  /// a row or `ShapedType::kDynamic`.
  const llvm::MapVector<Value, int64_t> &getRowBuffers() const {
    return rowBuffers;
  }
  /// The row buffer of which `view` shows all rows, or null.
  Value findRowBuffer(Value view) const;
  /// Whether nothing but the group uses this row buffer, so that it needs room
  /// for only one block.
  bool isInternal(Value buffer) const;
  /// Whether the group writes any part of the buffer that `view` shows.
  bool writes(Value view) const;

private:
  explicit RowGroup(Rules rules) : rules(rules) {}

  void growFrom(RowKernel seed);
  bool conflictsWith(Operation *op) const;
  std::optional<unsigned> countRowDimsOf(Value view) const;
  std::optional<SmallVector<unsigned>> findRowLoops(Operation *op) const;
  bool tryToAdd(RowKernel kernel);

  Rules rules;
  SmallVector<RowKernel, 0> kernels;
  unsigned leader = 0;
  llvm::MapVector<Value, int64_t> rowBuffers;
  DenseSet<Value> read, written;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_ROWGROUP_H
