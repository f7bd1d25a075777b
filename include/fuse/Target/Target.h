//===- Target.h - What the code generator knows of a CPU ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TARGET_TARGET_H
#define FUSE_TARGET_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <cstdint>
#include <string>

namespace mlir::fuse {

/// A machine to compile for.
class Target {
public:
  /// Resolves what a user asked for. With neither triple nor CPU that is this
  /// machine; with a triple alone, its baseline CPU. `features` is a list such
  /// as "+a,-b". An unknown name is an error.
  static llvm::Expected<Target> get(llvm::StringRef triple, llvm::StringRef cpu,
                                    llvm::StringRef features);

  /// What every CPU of this triple can run. Its features are spelled out, so
  /// that they override those of a function's module.
  Target getBaseline() const;

  const llvm::Triple &getTriple() const { return triple; }
  llvm::StringRef getCpu() const { return cpu; }
  /// The changes to the CPU's own features, in the form that LLVM takes.
  llvm::StringRef getFeatures() const { return features; }
  /// Whether the machine has the feature of this LLVM name, such as "avx2".
  bool has(llvm::StringRef feature) const { return enabled.contains(feature); }

private:
  llvm::Triple triple;
  std::string cpu;
  std::string features;
  llvm::StringSet<> enabled;
};

} // namespace mlir::fuse

#endif // FUSE_TARGET_TARGET_H
