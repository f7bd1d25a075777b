//===- Rewriting.h - What the passes of this library share ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MATH_REWRITING_H
#define FUSE_LIB_CODEGEN_COMMON_MATH_REWRITING_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Whether `type` is f16 or bf16, or a vector of them.
bool isNarrowFloat(Type type);

/// Whether `type` is f32 or f64, or a vector of them.
bool isWideFloat(Type type);

/// Replaces `op` with the same op on f32, extending its f16 and bf16 operands
/// and truncating such results.
void computeInF32(Operation *op, PatternRewriter &rewriter);

/// Makes a `linalg.generic` of the named linalg op, if any, whose body holds
/// `op`. The name implies the body, so that must not change.
void generalizeParent(Operation *op, RewriterBase &rewriter);

/// Applies `patterns` under `root`, and leaves its control flow as it is.
LogicalResult expandGreedily(Operation *root, RewritePatternSet &&patterns);

/// Makes the ops under `root` that only move f16 or bf16 values move i16.
LogicalResult moveNarrowFloatsAsIntegers(Operation *root);

/// Whether `op` is a function that `--fuse-approximate-math` replaces on every
/// target.
bool isApproximated(Operation *op);

/// Whether `decomposeMath` always replaces `op`.
bool isDecomposed(Operation *op);

/// Spells out, with other ops, the math ops under `root` that have no lowering
/// to LLVM or only a poor one. `math.fpowi` may be kept for approximation.
LogicalResult decomposeMath(Operation *root, bool keepFPowI);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MATH_REWRITING_H
