//===- ParallelFor.h - Threads from the caller's pool ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_PARALLELFOR_H
#define FUSE_LIB_DRIVER_EMIT_PARALLELFOR_H

#include "fuse/Driver/Compiler.h"

namespace mlir::fuse {

/// Replaces OpenMP by calls of the function that `NAME_set_parallel_for` was
/// given, and defines that entry point.
void useParallelFor(Program &program);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_PARALLELFOR_H
