//===- Architecture.h - What differs between kinds of CPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_TARGET_ARCHITECTURE_H
#define FUSE_LIB_TARGET_ARCHITECTURE_H

#include "fuse/Target/Target.h"

namespace mlir::fuse {

/// A word in which the CPU or the system describes the machine.
struct CpuWord {
  enum class Source { Cpuid, Xgetbv, Getauxval, ArchPrctl };

  Source source;
  /// CPUID's leaf, XGETBV's register, getauxval's type, or arch_prctl's
  /// request. The last has `subleaf` as its argument, and gives all ones on
  /// success.
  uint32_t leaf;
  uint32_t subleaf = 0;
  /// Which of EAX, EBX, ECX and EDX holds it.
  unsigned position = 0;
};

/// Passes if the bits of `word` under `mask` are at least `minimum`.
struct CpuProbe {
  CpuWord word;
  uint64_t mask;
  uint64_t minimum;
};

struct FeatureBit {
  llvm::StringLiteral feature;
  unsigned bit;
};

/// The features that one word reports.
struct FeatureWord {
  CpuWord word;
  llvm::ArrayRef<FeatureBit> bits;
};

/// A unit that a process must ask for. That has effects of its own, so only
/// code that calls `intrinsic` makes these probes.
struct UnitRequest {
  llvm::StringLiteral intrinsic;
  llvm::ArrayRef<CpuProbe> probes;
};

using FunctionAttributes =
    llvm::SmallVector<std::pair<llvm::StringRef, llvm::StringRef>>;

/// The facts about x86-64 or AArch64 that lie outside a kernel's inner loops.
struct Architecture {
  /// Null if Fuse does not compile for `triple`.
  static const Architecture *find(const llvm::Triple &triple);
  static const Architecture &of(const Target &target) {
    return *find(target.getTriple());
  }

  llvm::Triple::ArchType type;
  /// What every machine has; Apple's have `darwinCpu`.
  llvm::StringLiteral baselineCpu, darwinCpu, baselineFeatures;
  /// The features for 64-bit code, fused multiply-adds, rounding to integers
  /// and converting f16. Empty where every CPU can.
  llvm::StringLiteral wideFeature, fmaFeature, roundFeature, halfFeature;
  /// Whether its `min` and `max` give the second operand if either is NaN.
  bool hasSelectingMinMax;
  /// Whether LLVM misses its instruction that rounds floats to integers, unless
  /// it is asked for `lrint`.
  bool needsLrint;
  /// Whether its linkers know a section for data that is far from the code.
  bool hasLargeSections;
  /// What another machine needs to link for it, as a note for a message.
  llvm::StringLiteral crossPackages;
  /// They report each feature that compiled code may hold instructions of. A
  /// CPU's name also implies system features, which virtual machines often
  /// hide.
  llvm::ArrayRef<FeatureWord> words;
  /// The probes that a machine passes if it can run code for the target. Each
  /// may be made only once those before it have passed. There are none for a
  /// baseline CPU, or where the system offers no way to ask.
  llvm::SmallVector<CpuProbe> (*getProbes)(const Target &);
  /// The function attributes that LLVM needs to make good code for the target.
  FunctionAttributes (*getAttributes)(const Target &);
  llvm::ArrayRef<UnitRequest> requests;

  bool isComputeFeature(llvm::StringRef feature) const;
  /// A probe for each of `words` that reports a feature of `target`.
  llvm::SmallVector<CpuProbe> probeWords(const Target &target) const;
};

extern const Architecture kX86, kAArch64;

/// Fails, with the reason, if LLVM can emit code for `triple` but Fuse does not
/// implement its ABI.
llvm::Error checkAbi(const llvm::Triple &triple);

} // namespace mlir::fuse

#endif // FUSE_LIB_TARGET_ARCHITECTURE_H
