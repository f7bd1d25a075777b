//===- Link.h - Makes libraries from an object file -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_LINK_H
#define FUSE_LIB_DRIVER_LINK_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <string>

namespace mlir::fuse {

/// Returns an archive that holds `object` as `name`.o.
llvm::Expected<std::string> makeArchive(llvm::StringRef object,
                                        llvm::StringRef name,
                                        const llvm::Triple &triple);

/// Returns a shared library, linked by the system's C compiler, which knows
/// where the target's libc and libm are.
llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object,
                                              const llvm::Triple &triple,
                                              bool allowUndefined);

/// Runs a C compiler that compiles and links for `triple`. Uses a file in
/// `folder`.
llvm::Error runCCompiler(const llvm::Triple &triple,
                         llvm::ArrayRef<std::string> arguments,
                         const std::string &folder);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_LINK_H
