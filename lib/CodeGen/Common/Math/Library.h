//===- Library.h - Which ops become calls of a library --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MATH_LIBRARY_H
#define FUSE_LIB_CODEGEN_COMMON_MATH_LIBRARY_H

#include "mlir/IR/Operation.h"

namespace mlir::fuse {

// A call of libm or of the compiler's runtime takes one lane at a time. That
// rules out scalable vectors, whose lanes cannot be counted, and SME's kernels,
// whose ZA tiles the callee need not preserve.

/// Whether `op` becomes such a call if it is lowered as it stands.
bool isLibraryCall(Operation *op);

/// Whether `root` or an op in it is still such a call in tuned code, after
/// `--fuse-expand-for-target`.
bool needsLibrary(Operation *root);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MATH_LIBRARY_H
