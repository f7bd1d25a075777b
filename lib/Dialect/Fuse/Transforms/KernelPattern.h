//===- KernelPattern.h - What the fusion patterns share -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELPATTERN_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELPATTERN_H

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "fuse/Dialect/Fuse/Transforms/Fusion.h"

namespace mlir::fuse {

/// The order in which patterns are tried on one kernel, from last to first.
enum Benefit : unsigned {
  kRelayoutBenefit = 1,
  kElementwiseBenefit,
  kReshapeBenefit,
  kEpilogueBenefit,
  kPrivateEpilogueBenefit,
  kOperandBenefit,
  kNormalizeBenefit,
};

using KernelRewrite =
    std::function<LogicalResult(const Kernel &, PatternRewriter &, Decline)>;
using OperandRewrite = std::function<LogicalResult(
    const Kernel &consumer, OpOperand &, PatternRewriter &, Decline)>;

/// Adds a pattern that rewrites any kernel that `control` allows. Its `name` is
/// for the debug trace.
///
/// Each names a measure of the IR that it lowers. It may raise only measures
/// that stand later in this list, so that rewriting ends:
///
///   1. named ops and concatenations
///   2. logarithms and divisions, and then all scalar ops, that run
///   3. kernels, other than those that only move data
///   4. inits that are not empty, and then all operands
///   5. the distance between the shapes of two kernels, from the first one on
///   6. ops between an operand and its source
///   7. layouts: transposes that can move on, and results in a worse order
void addPattern(RewritePatternSet &patterns, StringRef name,
                const KernelRewrite &rewrite, Benefit benefit,
                const ControlOpFn &control);

/// Likewise for the edge into one operand that a kernel reads. Operands are
/// tried from last to first.
void addPattern(RewritePatternSet &patterns, StringRef name,
                const OperandRewrite &rewrite, Benefit benefit,
                const ControlOperandFn &control);

/// Applies `patterns` below `root` to a fixed point, without copying constants.
void applyKernelPatterns(Operation *root, RewritePatternSet &&patterns);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELPATTERN_H
