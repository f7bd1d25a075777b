//===- CpuProbes.cpp - How code learns what its CPU can run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/CpuProbes.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir::fuse;

namespace {
struct FeatureBit {
  StringLiteral feature;
  unsigned bit;
};

/// The features that one word reports.
struct FeatureWord {
  CpuWord word;
  ArrayRef<FeatureBit> bits;
};

enum Register { Eax, Ebx, Ecx, Edx };
} // namespace

static constexpr CpuWord cpuid(uint32_t leaf, uint32_t subleaf,
                               Register position) {
  return {CpuWord::Source::Cpuid, leaf, subleaf, position};
}

// clang-format off
static constexpr FeatureBit kLeaf1Ecx[] = {
    {"sse3", 0}, {"ssse3", 9}, {"fma", 12}, {"sse4.1", 19}, {"sse4.2", 20},
    {"movbe", 22}, {"popcnt", 23}, {"avx", 28}, {"f16c", 29},
    // OSXSAVE, without which XGETBV faults.
    {"avx", 27}, {"egpr", 27}};
/// The registers that the system saves.
static constexpr FeatureBit kXcr0[] = {
    {"avx", 1}, {"avx", 2}, {"avx512f", 5}, {"avx512f", 6}, {"avx512f", 7},
    {"egpr", 19}};
static constexpr FeatureBit kExtendedEcx[] = {
    {"lzcnt", 5}, {"sse4a", 6}, {"xop", 11}, {"fma4", 16}, {"tbm", 21}};
static constexpr FeatureBit kLeaf7Ebx[] = {
    {"bmi", 3}, {"avx2", 5}, {"bmi2", 8}, {"avx512f", 16}, {"avx512dq", 17},
    {"avx512ifma", 21}, {"avx512cd", 28}, {"avx512bw", 30}, {"avx512vl", 31}};
static constexpr FeatureBit kLeaf7Ecx[] = {
    {"avx512vbmi", 1}, {"avx512vbmi2", 6}, {"gfni", 8}, {"avx512vnni", 11},
    {"avx512bitalg", 12}, {"avx512vpopcntdq", 14}};
static constexpr FeatureBit kLeaf7Edx[] = {{"avx512fp16", 23}};
static constexpr FeatureBit kSubleaf1Eax[] = {
    {"avxvnni", 4}, {"avx512bf16", 5}, {"avxifma", 23}};
static constexpr FeatureBit kSubleaf1Edx[] = {
    {"avxvnniint8", 4}, {"avxneconvert", 5}, {"avxvnniint16", 10},
    {"avx10.2", 19}, {"ccmp", 21}, {"cf", 21}, {"egpr", 21}, {"ndd", 21},
    {"nf", 21}, {"ppx", 21}, {"push2pop2", 21}, {"zu", 21}};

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

static constexpr FeatureWord kX86Words[] = {
    {cpuid(1, 0, Ecx), kLeaf1Ecx},
    {{CpuWord::Source::Xgetbv, 0}, kXcr0},
    {cpuid(0x80000001, 0, Ecx), kExtendedEcx},
    {cpuid(7, 0, Ebx), kLeaf7Ebx},
    {cpuid(7, 0, Ecx), kLeaf7Ecx},
    {cpuid(7, 0, Edx), kLeaf7Edx},
    {cpuid(7, 1, Eax), kSubleaf1Eax},
    {cpuid(7, 1, Edx), kSubleaf1Edx}};

static constexpr FeatureWord kLinuxAArch64Words[] = {
    {{CpuWord::Source::Getauxval, /*AT_HWCAP=*/16}, kHwcap},
    {{CpuWord::Source::Getauxval, /*AT_HWCAP2=*/26}, kHwcap2}};

static SmallVector<CpuProbe> probeBits(const Target &target,
                                       ArrayRef<FeatureWord> words) {
  SmallVector<CpuProbe> probes;
  for (const auto &[word, bits] : words) {
    uint64_t mask = 0;
    for (const auto &[feature, bit] : bits)
      // macOS saves AVX-512's registers only from their first use.
      if (target.has(feature) &&
          !(word.source == CpuWord::Source::Xgetbv && feature == "avx512f" &&
            target.getTriple().isOSDarwin()))
        mask |= uint64_t(1) << bit;
    if (mask != 0)
      probes.push_back({word, mask, mask});
  }
  return probes;
}

SmallVector<CpuProbe> mlir::fuse::getCpuProbes(const Target &target) {
  if (!target.getTriple().isX86())
    return target.getTriple().isOSLinux()
               ? probeBits(target, kLinuxAArch64Words)
               : SmallVector<CpuProbe>();
  SmallVector<CpuProbe> probes = probeBits(target, kX86Words);
  // Intel's CPUs answer a leaf beyond their last with the last one's data.
  if (any_of(probes,
             [](const CpuProbe &probe) { return probe.word.leaf == 7; }))
    probes.insert(probes.begin(), {cpuid(0, 0, Eax), UINT32_MAX, 7});
  // AVX10 reports a version, not bits.
  if (target.has("avx10.2"))
    probes.push_back({cpuid(0x24, 0, Ebx), UINT8_MAX, 2});
  return probes;
}

SmallVector<StringRef>
mlir::fuse::findMissingFeatures(const Target &target,
                                ArrayRef<uint64_t> hwcaps) {
  SmallVector<StringRef> missing;
  for (auto [word, value] : zip_equal(kLinuxAArch64Words, hwcaps))
    for (const auto &[feature, bit] : word.bits)
      if (target.has(feature) && !(value >> bit & 1) &&
          !is_contained(missing, feature))
        missing.push_back(feature);
  return missing;
}

bool mlir::fuse::isComputeFeature(StringRef feature) {
  auto reports = [&](const FeatureWord &word) {
    return any_of(word.bits, [&](const FeatureBit &known) {
      return known.feature == feature;
    });
  };
  return any_of(kX86Words, reports) || any_of(kLinuxAArch64Words, reports);
}
