//===- SourceLines.h - Names a kernel's source in remarks -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMS_SOURCELINES_H
#define FUSE_DIALECT_FUSE_TRANSFORMS_SOURCELINES_H

#include "mlir/IR/Location.h"

#include <string>

namespace mlir::fuse {

/// Lists the source lines within `loc`, as in "lines 3-5, 9". If it has none,
/// lists its names, as in "'dense', 'relu'".
std::string describeSourceLines(Location loc);

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_TRANSFORMS_SOURCELINES_H
