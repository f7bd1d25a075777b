//===- OpenMP.h - Finds LLVM's OpenMP runtime -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_OPENMP_H
#define FUSE_LIB_DRIVER_EMIT_OPENMP_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse {

/// The runtime's name, as a linker and the loader know it. Unlike `libomp.so`,
/// it needs no development package.
constexpr llvm::StringLiteral kOpenMPLibrary = "libomp.so.5";
constexpr llvm::StringLiteral kOpenMPHint =
    "threads need LLVM's OpenMP runtime (Debian: libomp5)";

/// Loads the runtime into this process, where the JIT finds it.
llvm::Error loadOpenMP();

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_OPENMP_H
