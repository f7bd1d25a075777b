//===- LoopNest.h - Any linalg op as loops over vectors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_LOOPNEST_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_LOOPNEST_H

#include "CodeGen/CPU/Machine.h"

namespace mlir::fuse {

/// Why `op` cannot become vector loops, in plain words, if it cannot.
std::optional<std::string> findVectorObstacle(linalg::LinalgOp op);

/// Emits loops over vectors that do the work of `op`, which is on memrefs and
/// has no obstacle.
void emitVectorLoops(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                     const Machine &machine);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_LOOPNEST_H
