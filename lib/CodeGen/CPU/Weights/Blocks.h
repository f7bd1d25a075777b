//===- Blocks.h - Cuts a sum into blocks ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_WEIGHTS_BLOCKS_H
#define FUSE_LIB_CODEGEN_CPU_WEIGHTS_BLOCKS_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// The steps of a sum that share a scale, where Fuse does the rounding.
constexpr int64_t kBlockLength = 32;

/// The longest static loop of the sum that both factors have and no parameter,
/// if it can be cut into blocks.
std::optional<unsigned> findLoopToCut(GemmOp gemm);

/// Replaces `gemm` by one in which `loop` counts blocks, and the next loop the
/// steps in one. Factors that end within a block are padded with zeros.
GemmOp cutIntoBlocks(RewriterBase &rewriter, GemmOp gemm, unsigned loop);

/// Whether `factor` is a convolution's image, whose elements repeat.
bool isWindows(Value factor);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_WEIGHTS_BLOCKS_H
