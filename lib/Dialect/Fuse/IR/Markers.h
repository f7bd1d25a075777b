//===- Markers.h - Attributes by which the passes talk --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_MARKERS_H
#define FUSE_LIB_DIALECT_FUSE_IR_MARKERS_H

#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// On a module: its `#fuse.target`.
constexpr llvm::StringLiteral kTargetAttrName = "fuse.target";

/// On a module: its number of threads, or "auto".
constexpr llvm::StringLiteral kThreadsAttrName = "fuse.threads";

/// On a module: the architecture of the GPU that runs its kernels.
constexpr llvm::StringLiteral kGpuAttrName = "fuse.gpu";

/// On an `scf.forall` over the parts of a kernel: the most that it may have.
constexpr llvm::StringLiteral kPartsAttrName = "fuse.parts";

/// On a function that is to become a C entry point. Once its memory is planned,
/// it is a dictionary with the function's first type as `signature`, and as
/// `sizes` and `state_size` the functions that compute those.
constexpr llvm::StringLiteral kEntryAttrName = "fuse.entry";

/// On a result of an entry point that holds packed elements: their shape.
constexpr llvm::StringLiteral kUnpackedShapeAttrName = "fuse.unpacked_shape";

/// On an argument of an entry point that a `fuse.state` has replaced. It only
/// gives sizes.
constexpr llvm::StringLiteral kSizesOnlyAttrName = "fuse.sizes_only";

/// On a module: for each entry point, a formula for each size of its results,
/// in which `$0` is its first dynamic size.
constexpr llvm::StringLiteral kOutputSizesAttrName = "fuse.output_sizes";

/// On a gemm: for each factor, the width of the panels in which a state keeps
/// it. That is 1 if it lies as its type says, and 0 if it is no state.
constexpr llvm::StringLiteral kPanelsAttrName = "fuse.panels";

/// On a function: the number of ops on tensors that it had before fusion.
constexpr llvm::StringLiteral kNumOpsAttrName = "fuse.num_ops";

/// On a function that holds one outlined kernel.
constexpr llvm::StringLiteral kKernelAttrName = "fuse.kernel";

/// On a function that runs before the CPU is checked, and so may use only the
/// instructions that every CPU of its architecture has.
constexpr llvm::StringLiteral kBaselineAttrName = "fuse.baseline";

/// On a function whose failed assertions return a status.
constexpr llvm::StringLiteral kReturnsStatusAttrName = "fuse.returns_status";

/// On an assertion: the status that its failure gives.
constexpr llvm::StringLiteral kStatusAttrName = "fuse.status";

/// On a loop over blocks of rows.
constexpr llvm::StringLiteral kRowBlocksAttrName = "fuse.row_blocks";

/// On a linalg op that is to prefetch the inputs that its body does not use.
constexpr llvm::StringLiteral kPrefetchAttrName = "fuse.prefetch";

/// On a `memref.get_global` of constant bytes.
constexpr llvm::StringLiteral kPooledAttrName = "fuse.pooled";

/// Whether the function around `op` keeps a state.
bool isInStatefulFunction(Operation *op);
/// Whether `op` is such a function.
bool keepsState(Operation *op);

/// Stored IR may hold a tile as a `linalg.generic` with its `#fuse.schedule`
/// under this name, and a kernel as an `scf.execute_region` with `fuse.kernel`.
constexpr llvm::StringLiteral kTileAttrName = "fuse.tile";

/// Replaces those two forms under `root` by `fuse.tile` and `fuse.kernel`.
void upgradeMarkedOps(Operation *root);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_MARKERS_H
