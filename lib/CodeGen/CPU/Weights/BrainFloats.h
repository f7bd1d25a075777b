//===- BrainFloats.h - Round run-time factors to bf16 ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_WEIGHTS_BRAINFLOATS_H
#define FUSE_LIB_CODEGEN_CPU_WEIGHTS_BRAINFLOATS_H

#include "CodeGen/Common/TargetAnalysis.h"

namespace mlir::fuse {

///   fuse.gemm ins(%x : tensor<8x64xf32>, %w : tensor<64x8xbf16>)
///
/// becomes
///
///   %narrow = fuse.cast %x
///   fuse.gemm ins(%narrow : tensor<8x64xbf16>, %w : tensor<64x8xbf16>)
///
/// The cast then fuses with what makes `%x`.
void roundToBrainFloats(Operation *root, const TargetAnalysis &analysis,
                        bool explain);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_WEIGHTS_BRAINFLOATS_H
