//===- Threads.h - How many threads compiled code may use -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_TARGET_THREADS_H
#define FUSE_LIB_TARGET_THREADS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>

namespace mlir::fuse {

struct Threads {
  /// Reads a number, or "auto".
  static llvm::Expected<Threads> parse(llvm::StringRef text);

  static constexpr int64_t kAutoLimit = 64;

  /// No call uses more.
  int64_t limit = 1;
  /// Whether a call uses only as many as OpenMP's environment allows.
  bool isAuto = false;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_TARGET_THREADS_H
