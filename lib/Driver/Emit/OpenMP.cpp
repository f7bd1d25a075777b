//===- OpenMP.cpp - Finds LLVM's OpenMP runtime ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/OpenMP.h"

#include "Support/Errors.h"
#include "Target/Threads.h"
#include "fuse/Driver/Executable.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using llvm::sys::DynamicLibrary;

llvm::Error fuse::loadOpenMP() {
  std::string message;
  if (DynamicLibrary::LoadLibraryPermanently(kOpenMPLibrary.data(), &message))
    return makeError("{0}: {1}", kOpenMPHint, message);
  return llvm::Error::success();
}

unsigned fuse::countHostThreads() {
  if (llvm::errorToBool(loadOpenMP()))
    return 1;
  auto *getMaxThreads = reinterpret_cast<int (*)()>(
      DynamicLibrary::SearchForAddressOfSymbol("omp_get_max_threads"));
  return getMaxThreads ? std::min<int64_t>(getMaxThreads(), Threads::kAutoLimit)
                       : 1;
}
