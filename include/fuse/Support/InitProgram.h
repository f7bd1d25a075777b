//===- InitProgram.h - What each of Fuse's programs starts with -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_SUPPORT_INITPROGRAM_H
#define FUSE_SUPPORT_INITPROGRAM_H

#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

namespace mlir::fuse {

/// Is `llvm::InitLLVM`, but a crash is blamed on Fuse.
struct InitProgram : llvm::InitLLVM {
  InitProgram(int &argc, char **&argv) : InitLLVM(argc, argv) {
    llvm::setBugReportMsg(
        "Fuse has crashed. Please report this to the Fuse project, not to "
        "LLVM, with the model, the command and the backtrace below.\n");
  }
};

/// Does what `--debug-only=TYPES` does in an LLVM with assertions. Fails if
/// Fuse itself has none, and so no traces.
llvm::Error enableTraces(llvm::StringRef types);

} // namespace mlir::fuse

#endif // FUSE_SUPPORT_INITPROGRAM_H
