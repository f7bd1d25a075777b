//===- MappedPages.h - Reads large files in little memory -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_MAPPEDPAGES_H
#define FUSE_LIB_SUPPORT_MAPPEDPAGES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::fuse {

/// Calls `read`, which goes through `file` once. If that is a large mapping,
/// its pages are given back meanwhile, so that they do not add up beside the
/// weights. A page that is touched again comes back from the file, which must
/// be mapped whole and read-only.
void readInPassing(const llvm::MemoryBuffer &file,
                   llvm::function_ref<void()> read);

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_MAPPEDPAGES_H
