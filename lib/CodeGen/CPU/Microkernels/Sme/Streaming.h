//===- Streaming.h - Kernels on SME's matrix tiles ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_STREAMING_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_STREAMING_H

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Tile/TileViews.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse::sme {

/// Makes `function` run in streaming mode, with ZA at its disposal.
void enterStreamingMode(func::FuncOp function);

/// Whether `op` is the one by which `enterStreamingMode` takes ZA.
bool enablesZA(Operation *op);

/// Replaces `tile`, the fill before it and the epilogue after it with outer
/// products on four ZA tiles, whose rows go through the epilogue on their way
/// out. Fails, and changes nothing, if it lacks those neighbours.
LogicalResult lowerTile(TileOp tile, const Machine &machine);

/// If `op` is a copy that transposes words, as packing rows does, emits it
/// through a ZA tile.
LogicalResult emitTransposingCopy(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                  const Machine &machine);

} // namespace mlir::fuse::sme

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_STREAMING_H
