//===- AArch64.cpp - The facts about AArch64 ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Architecture.h"

using namespace llvm;
using namespace mlir::fuse;

// clang-format off
static constexpr FeatureBit kHwcap[] = {
    {"lse", 8}, {"fullfp16", 9}, {"fullfp16", 10}, {"rdm", 12},
    {"complxnum", 14}, {"sha3", 17}, {"dotprod", 20}, {"sve", 22},
    {"fp16fml", 23}, {"cmpbr", 33}, {"fprcvt", 34}, {"sve2p2", 41},
    {"sme2p2", 42}};
static constexpr FeatureBit kHwcap2[] = {
    {"sve2", 1}, {"fptoint", 8}, {"i8mm", 13}, {"bf16", 14}, {"sme", 23},
    {"sme-i16i64", 24}, {"sme-f64f64", 25}, {"sme-fa64", 30}, {"cssc", 34},
    {"sve2p1", 36}, {"sme2", 37}, {"sme2p1", 38}, {"mops", 43},
    {"sve-b16b16", 45}, {"faminmax", 50}};
// clang-format on

static constexpr FeatureWord kWords[] = {
    {{CpuWord::Source::Getauxval, /*AT_HWCAP=*/16}, kHwcap},
    {{CpuWord::Source::Getauxval, /*AT_HWCAP2=*/26}, kHwcap2}};

static SmallVector<CpuProbe> getProbes(const Target &target) {
  return target.getTriple().isOSLinux() ? kAArch64.probeWords(target)
                                        : SmallVector<CpuProbe>();
}

/// Without a frame, LLVM calls SME's support routines from a leaf function and
/// loses the return address.
static FunctionAttributes getAttributes(const Target &) {
  return {{"frame-pointer", "all"}};
}

// clang-format off
const Architecture mlir::fuse::kAArch64 = {
    Triple::aarch64, "generic", "apple-m1", "+neon", "", "", "", "",
    /*hasSelectingMinMax=*/false, /*needsLrint=*/false, /*hasLargeSections=*/false,
    " (Debian: libc6-dev-arm64-cross and libgcc-12-dev-arm64-cross)",
    kWords, ::getProbes, ::getAttributes, /*requests=*/{}};
// clang-format on
