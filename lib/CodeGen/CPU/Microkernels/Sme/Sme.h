//===- Sme.h - The parts of SME's unit ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_SME_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_SME_H

#include "CodeGen/CPU/Machine.h"

namespace mlir::fuse::sme {

/// Four ZA tiles hold the sums, in a square of this side.
constexpr int64_t kSide = 2;

/// Emits outer products, whose rows go through the epilogue on their way out.
void emitTile(ImplicitLocOpBuilder &b, TileOp tile, const Machine &machine);

/// Likewise with SME2, which moves groups of vectors, and sums a few rows in
/// vectors of ZA.
void emitMultiVectorTile(ImplicitLocOpBuilder &b, TileOp tile,
                         const Machine &machine);

/// If `op` is a copy that transposes words, as packing rows does, emits it
/// through a ZA tile.
LogicalResult emitTransposingCopy(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                                  const Machine &machine);

/// Streaming mode, with ZA at the function's disposal.
extern const Mode kStreaming;

} // namespace mlir::fuse::sme

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_SME_H
