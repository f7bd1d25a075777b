//===- Math.h - Patterns that expand arithmetic ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_MATH_H
#define FUSE_CODEGEN_MATH_H

#include "fuse/CodeGen/Passes.h"
#include "mlir/IR/PatternMatch.h"

#include <functional>

namespace mlir::fuse {

/// Returns false for an op that must stay as it is.
using ControlMathFn = std::function<bool(Operation *)>;

/// Adds the patterns of `--fuse-approximate-math`.
void populateApproximateMathPatterns(RewritePatternSet &patterns,
                                     const ApproximateMathOptions &options,
                                     const ControlMathFn &control = nullptr);

/// Adds the patterns of `--fuse-expand-narrow-floats` for arithmetic and
/// conversions.
void populateExpandNarrowFloatsPatterns(
    RewritePatternSet &patterns, const ExpandNarrowFloatsOptions &options,
    const ControlMathFn &control = nullptr);

} // namespace mlir::fuse

#endif // FUSE_CODEGEN_MATH_H
