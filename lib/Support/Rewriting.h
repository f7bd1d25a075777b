//===- Rewriting.h - A cap on greedy rewriting ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_REWRITING_H
#define FUSE_LIB_SUPPORT_REWRITING_H

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::fuse {

/// The configuration of every greedy driver. Its cap grows with the number of
/// ops in `root`, and only patterns that undo each other reach it.
inline GreedyRewriteConfig getCappedConfig(Operation *root) {
  constexpr int64_t kMaxSweeps = 16, kRewritesPerOp = 8;
  int64_t rewritesPerSweep = 256;
  root->walk([&](Operation *) { rewritesPerSweep += kRewritesPerOp; });
  return GreedyRewriteConfig()
      .setMaxIterations(kMaxSweeps)
      .setMaxNumRewrites(rewritesPerSweep)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_REWRITING_H
