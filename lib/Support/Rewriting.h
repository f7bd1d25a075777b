//===- Rewriting.h - A cap on greedy rewriting ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_REWRITING_H
#define FUSE_LIB_SUPPORT_REWRITING_H

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::fuse {

/// A pattern that is a function. `root` is what `RewritePattern` takes before
/// the benefit: an op's name, or a tag.
struct FunctionPattern : RewritePattern {
  using RewritePattern::MatchAnyOpTypeTag;
  using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

  template <typename Root>
  FunctionPattern(MLIRContext *context, Root root, Rewrite rewrite,
                  PatternBenefit benefit = 1)
      : RewritePattern(root, benefit, context), rewrite(std::move(rewrite)) {}

  /// The kernels that `rewrite` creates inherit a host's attributes from the
  /// ops that it erases.
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override;

  Rewrite rewrite;
};

/// Calls `rewrite(op, rewriter, extras...)` on each of `OpTs`, or without them
/// on any op, unless `control` vetoes that.
template <typename... OpTs, typename Rewrite, typename... Extras>
void addRewrite(RewritePatternSet &patterns,
                const std::function<bool(Operation *)> &control,
                Rewrite rewrite, Extras... extras) {
  auto add = [&](auto root, auto kind) {
    patterns.add<FunctionPattern>(
        patterns.getContext(), root,
        [=](Operation *op, PatternRewriter &rewriter) -> LogicalResult {
          if (control && !control(op))
            return rewriter.notifyMatchFailure(op, "the caller vetoed it");
          return rewrite(kind(op), rewriter, extras...);
        });
  };
  if constexpr (sizeof...(OpTs) == 0)
    add(FunctionPattern::MatchAnyOpTypeTag(), llvm::identity());
  (add(StringRef(OpTs::getOperationName()), llvm::CastTo<OpTs>), ...);
}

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
