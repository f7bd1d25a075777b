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

/// A pattern that rewrites any kernel.
///
/// Each names a measure of the IR that it lowers. It may raise only measures
/// that stand later in this list, so that rewriting ends:
///
///   1. named ops
///   2. logarithms and divisions, and then all scalar ops, that run
///   3. kernels, other than those that only move data
///   4. inits that are not empty, and then all operands
///   5. the distance between the shapes of two kernels, from the first kernel
///   on
///   6. ops between an operand and its source
///   7. layouts: transposes that can move on, and results in a worse order
class KernelPattern : public RewritePattern {
public:
  KernelPattern(MLIRContext *context, Benefit benefit, ControlOpFn control)
      : RewritePattern(MatchAnyOpTypeTag(), benefit, context),
        control(std::move(control)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const final;

protected:
  bool isAllowed(Operation *op) const { return !control || control(op); }

  virtual LogicalResult rewriteKernel(const Kernel &kernel,
                                      PatternRewriter &rewriter,
                                      Decline decline) const = 0;

private:
  ControlOpFn control;
};

/// A pattern that rewrites the edge into one operand that a kernel reads.
/// Operands are tried from last to first.
class OperandPattern : public KernelPattern {
public:
  OperandPattern(MLIRContext *context, Benefit benefit,
                 ControlOperandFn control)
      : KernelPattern(context, benefit, {}), control(std::move(control)) {}

protected:
  bool isAllowed(OpOperand &edge) const { return !control || control(&edge); }

  virtual LogicalResult rewriteOperand(const Kernel &consumer,
                                       OpOperand &operand,
                                       PatternRewriter &rewriter,
                                       Decline decline) const = 0;

private:
  LogicalResult rewriteKernel(const Kernel &kernel, PatternRewriter &rewriter,
                              Decline decline) const final;

  ControlOperandFn control;
};

/// Applies `patterns` below `root` to a fixed point, without copying constants.
void applyKernelPatterns(Operation *root, RewritePatternSet &&patterns);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELPATTERN_H
