//===- Architecture.cpp - What differs between kinds of CPU ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Architecture.h"

#include "Support/Errors.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir::fuse;

const Architecture *Architecture::find(const Triple &triple) {
  for (const Architecture *architecture : {&kX86, &kAArch64})
    if (architecture->type == triple.getArch())
      return architecture;
  return nullptr;
}

bool Architecture::isComputeFeature(StringRef feature) const {
  return any_of(words, [&](const FeatureWord &word) {
    return any_of(word.bits, [&](const FeatureBit &known) {
      return known.feature == feature;
    });
  });
}

SmallVector<CpuProbe> Architecture::probeWords(const Target &target) const {
  SmallVector<CpuProbe> probes;
  for (const auto &[word, bits] : words) {
    uint64_t mask = 0;
    for (const auto &[feature, bit] : bits)
      if (target.has(feature))
        mask |= uint64_t(1) << bit;
    if (mask != 0)
      probes.push_back({word, mask, mask});
  }
  return probes;
}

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
