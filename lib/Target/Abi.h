//===- Abi.h - Which triples compiled code suits --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_TARGET_ABI_H
#define FUSE_LIB_TARGET_ABI_H

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::fuse {

/// Fails, with the reason, if LLVM can emit code for `triple` but Fuse does not
/// implement its ABI.
llvm::Error checkAbi(const llvm::Triple &triple);

} // namespace mlir::fuse

#endif // FUSE_LIB_TARGET_ABI_H
