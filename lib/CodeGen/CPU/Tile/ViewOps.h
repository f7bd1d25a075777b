//===- ViewOps.h - Linalg ops on strided views ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_VIEWOPS_H
#define FUSE_LIB_CODEGEN_CPU_TILE_VIEWOPS_H

#include "CodeGen/Common/StridedView.h"

namespace mlir::fuse {

/// Emits an elementwise `linalg.generic` on views of one shape. `body` maps the
/// inputs' elements to the outputs'.
void emitElementwise(ImplicitLocOpBuilder &b, ArrayRef<StridedView> inputs,
                     ArrayRef<StridedView> outputs,
                     function_ref<Values(ValueRange)> body);

/// Emits a gemm's `epilogue` on views of the sums, the extras and the results.
void emitEpilogueOn(ImplicitLocOpBuilder &b, Block &epilogue,
                    ArrayRef<StridedView> views);

void emitZeroFill(ImplicitLocOpBuilder &b, const StridedView &view);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_VIEWOPS_H
