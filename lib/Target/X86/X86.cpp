//===- X86.cpp - The facts about x86-64 -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Architecture.h"

using namespace llvm;
using namespace mlir::fuse;

namespace {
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
// clang-format on

static constexpr FeatureWord kWords[] = {
    {cpuid(1, 0, Ecx), kLeaf1Ecx},
    {{CpuWord::Source::Xgetbv, 0}, kXcr0},
    {cpuid(0x80000001, 0, Ecx), kExtendedEcx},
    {cpuid(7, 0, Ebx), kLeaf7Ebx},
    {cpuid(7, 0, Ecx), kLeaf7Ecx},
    {cpuid(7, 0, Edx), kLeaf7Edx},
    {cpuid(7, 1, Eax), kSubleaf1Eax},
    {cpuid(7, 1, Edx), kSubleaf1Edx}};

/// Linux refuses ARCH_REQ_XCOMP_PERM for the tile registers if the CPU lacks
/// them, or if a signal stack has no room for them.
static constexpr CpuProbe kTileProbes[] = {
    {{CpuWord::Source::ArchPrctl, 0x1023, /*XFEATURE_XTILEDATA*/ 18},
     UINT64_MAX,
     UINT64_MAX}};
static constexpr UnitRequest kRequests[] = {
    {"llvm.x86.ldtilecfg", kTileProbes}};

static SmallVector<CpuProbe> getProbes(const Target &target) {
  SmallVector<CpuProbe> probes = kX86.probeWords(target);
  // macOS saves AVX-512's registers only from their first use.
  constexpr uint64_t kAvx512State = 0xE0;
  for (CpuProbe &probe : probes)
    if (probe.word.source == CpuWord::Source::Xgetbv &&
        target.getTriple().isOSDarwin())
      probe.minimum = probe.mask &= ~kAvx512State;
  // Intel's CPUs answer a leaf beyond their last with the last one's data.
  if (any_of(probes,
             [](const CpuProbe &probe) { return probe.word.leaf == 7; }))
    probes.insert(probes.begin(), {cpuid(0, 0, Eax), UINT32_MAX, 7});
  // AVX10 reports a version, not bits.
  if (target.has("avx10.2"))
    probes.push_back({cpuid(0x24, 0, Ebx), UINT8_MAX, 2});
  return probes;
}

/// Most AVX-512 CPUs are tuned to split 512-bit vectors in two.
static FunctionAttributes getAttributes(const Target &target) {
  if (!target.has("avx512f"))
    return {};
  return {{"prefer-vector-width", "512"}, {"min-legal-vector-width", "512"}};
}

// clang-format off
const Architecture mlir::fuse::kX86 = {
    Triple::x86_64, "x86-64", "x86-64", "+sse2", "64bit", "fma", "sse4.1", "f16c",
    /*hasSelectingMinMax=*/true, /*needsLrint=*/true, /*hasLargeSections=*/true, /*crossPackages=*/"",
    kWords, ::getProbes, ::getAttributes, kRequests};
// clang-format on
