//===- Fusion.h - The fusion rewrites, as patterns ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMS_FUSION_H
#define FUSE_DIALECT_FUSE_TRANSFORMS_FUSION_H

#include "mlir/IR/PatternMatch.h"

#include <functional>

// Apply these patterns with the driver's own folding turned off: upstream's
// folders copy a constant in order to reshape it.

namespace mlir::fuse {

/// Returns false to veto a rewrite across the edge that ends at an operand. An
/// empty function allows everything.
using ControlOperandFn = std::function<bool(OpOperand *)>;

/// Returns false to veto a rewrite of an op. An empty function allows
/// everything.
using ControlOpFn = std::function<bool(Operation *)>;

/// Brings linalg ops into the form that the other patterns match: generalizes
/// named elementwise ops and `linalg.reduce`, gives kernels empty inits, reads
/// through `tensor.cast`, and removes copies and reshapes that change nothing.
void populateNormalizeKernelPatterns(RewritePatternSet &patterns,
                                     const ControlOpFn &control = {});

/// Turns uniform operands into scalars, folds the scalar ops of bodies, and
/// drops unused results and unused or repeated operands.
void populateSimplifyKernelPatterns(RewritePatternSet &patterns,
                                    const ControlOpFn &control = {});

/// Folds transposes, broadcasts and widening casts into indexing maps.
void populateFoldTransposePatterns(RewritePatternSet &patterns,
                                   const ControlOperandFn &control = {});

/// Moves divisions and math functions that a loop would only repeat into
/// smaller kernels, and multiplies rows by the reciprocals of their norms.
void populateHoistInvariantPatterns(RewritePatternSet &patterns,
                                    const ControlOpFn &control = {});

/// Fuses elementwise ops into the epilogues of `fuse.gemm`s.
void populateFuseEpiloguePatterns(RewritePatternSet &patterns,
                                  const ControlOperandFn &control = {});

/// Rewrites the logarithm of a softmax, named or spelled out, as `log_softmax`
/// computes it. It matches what `populateFuseElementwisePatterns` leaves.
void populateFoldLogOfSoftmaxPatterns(RewritePatternSet &patterns,
                                      const ControlOpFn &control = {});

/// Fuses elementwise ops with each other, and into reductions that read them.
void populateFuseElementwisePatterns(RewritePatternSet &patterns,
                                     const ControlOperandFn &control = {});

/// Splits loops so that no reshape stands between kernels that could fuse.
void populateFoldReshapePatterns(RewritePatternSet &patterns,
                                 const ControlOperandFn &control = {});

/// Merges loops that are contiguous in every operand. This undoes the patterns
/// of `populateFoldReshapePatterns`, so the two cannot share a set.
void populateFlattenPatterns(RewritePatternSet &patterns,
                             const ControlOpFn &control = {});

/// Combines `fuse.gemm`s that share their left operand, if they are narrow, or
/// have few rows in a function that keeps a state.
void populateCombineMatmulPatterns(RewritePatternSet &patterns,
                                   const ControlOpFn &control = {});

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_TRANSFORMS_FUSION_H
