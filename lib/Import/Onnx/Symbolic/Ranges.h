//===- Ranges.h - What a demand on a formula says of its variables --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_RANGES_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_RANGES_H

#include "Import/Onnx/Symbolic/Size.h"

namespace mlir::fuse::importer {

/// The values that are left for a variable of a formula. A variable is a
/// symbol, or any other atom that is not looked into.
struct Range {
  const Size::Atom *variable;
  Interval bounds;
};

/// The variables of `size`, with their own bounds. They point into `size`.
SmallVector<Range> getRanges(const Size &size);

/// Cuts off each end of each of `ranges` as far as `size` is evidently outside
/// `wanted` there, so no solution is ever lost. Fails if nothing is left.
///
///   seq - min(seq, 512) in [0, 0]   leaves   seq in [0, 512]
LogicalResult narrowRanges(MutableArrayRef<Range> ranges, const Size &size,
                           Interval wanted);

/// Whether `other` is evidently 1 whenever `size` is, as `seq` is when
/// `min(seq, 512)` is. That includes a `size` that is never 1.
bool isOneOnlyWith(const Size &size, const Size &other);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_RANGES_H
