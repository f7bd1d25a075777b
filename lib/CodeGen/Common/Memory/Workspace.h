//===- Workspace.h - Lays buffers out in one workspace --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MEMORY_WORKSPACE_H
#define FUSE_LIB_CODEGEN_COMMON_MEMORY_WORKSPACE_H

#include "CodeGen/Common/Index.h"

namespace mlir::fuse {

/// A buffer that needs room from one position in its block to another, both
/// included.
struct WorkspaceBuffer {
  Index bytes;
  /// Stands in for `bytes` when buffers are matched with each other.
  int64_t likelyBytes;
  unsigned firstUse;
  unsigned lastUse;
};

struct WorkspaceLayout {
  SmallVector<Index> offsets;
  /// The end of each stretch of the workspace, the last being its size.
  SmallVector<Index> ends;

  Index getSize() const { return ends.empty() ? 0 : ends.back(); }
};

/// Lets buffers whose lifetimes do not overlap share room. They must be sorted
/// by first use.
WorkspaceLayout layOutWorkspace(ArrayRef<WorkspaceBuffer> buffers);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MEMORY_WORKSPACE_H
