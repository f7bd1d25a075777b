//===- CpuProbes.h - How code learns what its CPU can run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_TARGET_CPUPROBES_H
#define FUSE_LIB_TARGET_CPUPROBES_H

#include "fuse/Target/Target.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::fuse {

/// A word in which the CPU or the system describes the machine.
struct CpuWord {
  enum class Source { Cpuid, Xgetbv, Getauxval };

  Source source;
  /// CPUID's leaf, XGETBV's register, or getauxval's type.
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

/// The probes that a machine passes if it can run code for `target`. Each may
/// be made only once those before it have passed. There are none for a baseline
/// CPU, or where the system offers no way to ask.
llvm::SmallVector<CpuProbe> getCpuProbes(const Target &target);

/// The features of `target` that AArch64 Linux does not report in these values
/// of AT_HWCAP and AT_HWCAP2.
llvm::SmallVector<llvm::StringRef>
findMissingFeatures(const Target &target, llvm::ArrayRef<uint64_t> hwcaps);

/// Whether compiled code may hold instructions of this LLVM feature. A CPU's
/// name also implies system features, which virtual machines often hide.
bool isComputeFeature(llvm::StringRef feature);

} // namespace mlir::fuse

#endif // FUSE_LIB_TARGET_CPUPROBES_H
