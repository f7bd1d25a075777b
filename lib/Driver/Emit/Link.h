//===- Link.h - Makes libraries from an object file -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_LINK_H
#define FUSE_LIB_DRIVER_EMIT_LINK_H

#include "Driver/TemporaryFile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::fuse {

/// Returns an archive that holds `object` as `name`.o.
llvm::Expected<OutputFile> makeArchive(OutputFile object, llvm::StringRef name,
                                       const llvm::Triple &triple);

/// Returns a shared library, linked by the system's C compiler, which knows
/// where the target's libc and libm are.
llvm::Expected<OutputFile> linkSharedLibrary(llvm::ArrayRef<OutputFile> objects,
                                             const llvm::Triple &triple,
                                             bool allowUndefined,
                                             bool needsOpenMP);

/// Links `object` with a C compiler for `triple`, which also gets `arguments`.
llvm::Expected<TemporaryFile>
runCCompiler(const llvm::Triple &triple, const OutputFile &object,
             llvm::ArrayRef<std::string> arguments);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_LINK_H
