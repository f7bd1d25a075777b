//===- Options.h - The options handle of the C API ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CAPI_OPTIONS_H
#define FUSE_LIB_CAPI_OPTIONS_H

#include "fuse/Driver/Compiler.h"

struct FuseOptions {
  mlir::fuse::CompileOptions values;
  std::string error;
};

#endif // FUSE_LIB_CAPI_OPTIONS_H
