//===- SystemNames.cpp - Symbols that the system defines ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/SystemNames.h"

#include "Driver/Emit/OpenMP.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace llvm;

bool mlir::fuse::mayBeCalledByCompiledCode(StringRef name) {
  LibFunc ignored;
  return TargetLibraryInfoImpl(Triple()).getLibFunc(name, ignored) ||
         !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(name).empty() ||
         is_contained<StringRef>({"getauxval", "omp_get_max_threads",
                                  "omp_get_num_threads", "omp_get_thread_num"},
                                 name);
}

bool mlir::fuse::isLinkerSymbol(StringRef name) {
  return is_contained<StringRef>({"_DYNAMIC", "_GLOBAL_OFFSET_TABLE_", "_edata",
                                  "_end", "_fini", "_init", "_start"},
                                 name);
}

std::optional<StringRef> mlir::fuse::findSystemLibrary(StringRef name) {
  // OpenMP is known by its prefixes, as it need not be installed.
  for (StringRef prefix : {"GOMP_", "kmp_", "kmpc_", "omp_", "ompc_", "ompt_"})
    if (name.starts_with(prefix))
      return kOpenMPLibrary;
  // A search in libm would also find what libc exports.
  for (const char *library : {"libc.so.6", "libm.so.6"})
    if (sys::DynamicLibrary::getPermanentLibrary(library).getAddressOfSymbol(
            name.str().c_str()))
      return library;
  return std::nullopt;
}
