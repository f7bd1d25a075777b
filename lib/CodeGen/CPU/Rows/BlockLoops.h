//===- BlockLoops.h - The loops over blocks of rows -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_ROWS_BLOCKLOOPS_H
#define FUSE_LIB_CODEGEN_CPU_ROWS_BLOCKLOOPS_H

#include "CodeGen/Common/RowGroup.h"
#include "Target/Threads.h"

namespace mlir::fuse {

/// Replaces a group with loops over its outer rows and its blocks, around a
/// copy of each kernel on slices.
void emitBlockLoops(const RowGroup &group, int64_t blockRows, Threads threads);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_ROWS_BLOCKLOOPS_H
