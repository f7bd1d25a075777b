//===- RegisterTile.h - The inner loop of a gemm --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_REGISTERTILE_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_REGISTERTILE_H

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Tile/TileViews.h"

namespace mlir::fuse {

/// Emits the loops of `tile`, with its sums in vector registers throughout.
void emitRegisterTile(ImplicitLocOpBuilder &b, TileOp tile,
                      const Machine &machine);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_REGISTERTILE_H
