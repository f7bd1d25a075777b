//===- InitProgram.cpp - What each of Fuse's programs starts with ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Support/InitProgram.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Debug.h"

llvm::Error mlir::fuse::enableTraces(llvm::StringRef types) {
#ifdef NDEBUG
  return llvm::createStringError(
      "--debug-only needs a build with -DFUSE_ENABLE_ASSERTIONS=ON");
#else
  auto names = llvm::to_vector_of<std::string>(llvm::split(types, ','));
  auto pointers = llvm::map_to_vector(names, std::mem_fn(&std::string::c_str));
  llvm::setCurrentDebugTypes(pointers.data(), pointers.size());
  llvm::DebugFlag = true;
  return llvm::Error::success();
#endif
}
