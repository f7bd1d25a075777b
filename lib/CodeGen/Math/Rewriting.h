//===- Rewriting.h - What the passes of this library share ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_MATH_REWRITING_H
#define FUSE_LIB_CODEGEN_MATH_REWRITING_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Whether `type` is f16 or bf16, or a vector of them.
bool isNarrowFloat(Type type);

/// Whether `type` is f32 or f64, or a vector of them.
bool isWideFloat(Type type);

/// Replaces `op` with the same op on f32, extending its f16 and bf16 operands
/// and truncating such results.
void computeInF32(Operation *op, PatternRewriter &rewriter);

/// Applies `patterns` under `root`, and leaves its control flow as it is.
LogicalResult expandGreedily(Operation *root, RewritePatternSet &&patterns);

/// Makes the ops under `root` that only move f16 or bf16 values move i16.
LogicalResult moveNarrowFloatsAsIntegers(Operation *root);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_MATH_REWRITING_H
