//===- Architecture.cpp - What differs between kinds of CPU ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Architecture.h"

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
