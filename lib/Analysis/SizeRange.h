//===- SizeRange.h - The values that a size may take, and its likely one --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_SIZERANGE_H
#define FUSE_LIB_ANALYSIS_SIZERANGE_H

#include "Analysis/Size.h"

namespace mlir::fuse {

/// What the IR tells about a size. It follows from the size's formula in the
/// inputs' sizes, and from their `fuse.size_hints` and `fuse.size_limits`.
///
/// One rule stands for all guesses: an input's size without a hint is likely to
/// be `kLikely`, or its limit if that is less, and may be as small as 1. So is
/// a size that has no such formula, as that of a block in a loop.
struct SizeRange {
  static constexpr int64_t kLikely = 512;

  static SizeRange of(Size size);

  /// No run has a larger size.
  int64_t most = std::numeric_limits<int64_t>::max();
  /// What code is tuned for, and the least that it should still suit. Both are
  /// positive.
  int64_t likely = kLikely, fewest = 1;
  /// Whether `likely` is no guess: the size is static, or follows from hints.
  bool isKnown = false;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_SIZERANGE_H
