//===- LanesTile.h - Register tiles of independent products ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_LANESTILE_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_LANESTILE_H

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Tile/TileViews.h"

namespace mlir::fuse {

/// Emits the loops of a `tile` in the `lanes` form, as for a depthwise
/// convolution. Both factors load as vectors, and nothing is broadcast.
void emitLanesTile(ImplicitLocOpBuilder &b, TileOp tile,
                   const Machine &machine);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_LANESTILE_H
