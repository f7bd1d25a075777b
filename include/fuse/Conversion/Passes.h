//===- Passes.h - Conversion passes ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CONVERSION_PASSES_H
#define FUSE_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

#include <functional>

namespace mlir::fuse {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fuse/Conversion/Passes.h.inc"

/// Returns false to keep an op from being converted. May be null.
using ControlConversionFn = std::function<bool(Operation *)>;

/// The patterns of `--convert-fuse-to-linalg`.
void populateFuseToLinalgPatterns(RewritePatternSet &patterns,
                                  const ControlConversionFn &control = nullptr);

/// The pattern of `--convert-gemm-to-linalg`.
void populateGemmToLinalgPatterns(RewritePatternSet &patterns,
                                  const ControlConversionFn &control = nullptr);

/// The pattern of `--convert-linalg-to-fuse`.
void populateLinalgToFusePatterns(RewritePatternSet &patterns,
                                  const ControlConversionFn &control = nullptr);

/// Lets `fuse.gemm` decompose, on tensors or memrefs, into `linalg.matmul` or
/// `linalg.contract` where its maps allow, and a `linalg.generic` for the
/// epilogue.
void registerAggregatedOpInterfaceExternalModels(DialectRegistry &registry);

} // namespace mlir::fuse

#endif // FUSE_CONVERSION_PASSES_H
