//===- Abi.cpp - Which triples compiled code suits ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Abi.h"

#include "Support/Errors.h"

using namespace llvm;

Error mlir::fuse::checkAbi(const Triple &triple) {
  auto refuse = [&](StringRef reason) {
    return makeError("the ABI of {0} is not implemented: {1}", triple.str(),
                     reason);
  };
  if (triple.isX32() || triple.getEnvironment() == Triple::GNUILP32)
    return refuse("the code takes pointers and size_t to have 64 bits");
  if (triple.isArm64e() || triple.getEnvironment() == Triple::PAuthTest)
    return refuse("the code does not sign or authenticate pointers");
  if (triple.isOSWindows() || triple.isUEFI())
    return refuse("the code calls aligned_alloc, which that system lacks");
  if (!triple.isOSBinFormatELF() && !triple.isOSBinFormatMachO())
    return refuse("its objects are neither ELF nor Mach-O");
  return Error::success();
}
