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
/// One rule stands for all guesses. Code is tuned for the size that the hints
/// give, or else for the possible one that is nearest to `kLikely`.
struct SizeRange {
  /// Long enough to repay packing, and a multiple of most tiles, so that their
  /// tails decide nothing.
  static constexpr int64_t kLikely = 384;
  /// No buffer has more bytes.
  static constexpr int64_t kUnbounded = int64_t(1) << 56;

  static SizeRange of(Size size);

  /// Whether `likely` is no guess: the size is static, or follows from hints.
  bool isKnown() const { return fewest == likely; }

  /// The least that code should still suit, and what it is tuned for. Both are
  /// positive.
  int64_t fewest, likely;
  /// No run is expected to have a larger size, whatever the hints say.
  int64_t most;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_SIZERANGE_H
