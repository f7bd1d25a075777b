//===- Runtime.h - What compiled code and its callers share ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_RUNTIME_H
#define FUSE_CODEGEN_RUNTIME_H

#include "llvm/ADT/StringRef.h"

namespace mlir::fuse {

/// What an entry point returns. Compiled code holds these numbers, so they
/// never change.
enum class Status {
  Success = 0,
  /// A size is negative, or a buffer's byte count overflows.
  BadSize = 1,
  /// Sizes that must agree do not.
  SizeMismatch = 2,
  /// No workspace was given, and none could be allocated.
  OutOfMemory = 3,
  /// The CPU lacks an instruction that the code uses.
  UnsupportedCpu = 4,
  /// A check on the data failed, as that of an index out of range does.
  CheckFailed = 5,
  /// There is no CUDA driver, or no GPU that can run the code.
  NoDevice = 6,
  /// The CUDA driver reported another error.
  DeviceFailed = 7,
};

/// What follows a model's name in the other functions that it may export.
constexpr llvm::StringLiteral kEntrySuffixes[] = {
    "_workspace_size", "_output_shapes", "_invoke",   "_on_stream",
    "_release",        "_state_size",    "_describe", "_set_parallel_for"};

constexpr unsigned kWorkspaceAlignment = 64;

/// The element types that an offloaded call can pass. `fuse_tensor::type` is an
/// index into this list, so it only grows at the end.
constexpr llvm::StringLiteral kOffloadTypes[] = {
    "f16", "bf16", "f32", "f64", "i1", "i8", "ui8", "i32", "i64"};

/// On a compiled module: an array with the name of each C function that it
/// offloads to.
constexpr llvm::StringLiteral kOffloadsAttrName = "fuse.offloads";

/// Code compiled for profiling calls `void fuse_profile_mark(int32_t kernel)`
/// before each kernel, and with -1 after it.
constexpr llvm::StringLiteral kProfileHookName = "fuse_profile_mark";

/// On a module compiled for profiling: an array with the location of each
/// kernel.
constexpr llvm::StringLiteral kProfileKernelsAttrName = "fuse.profile_kernels";

/// Likewise, with the number of the first kernel that has the same code.
constexpr llvm::StringLiteral kProfileOriginalsAttrName =
    "fuse.profile_originals";

} // namespace mlir::fuse

#endif // FUSE_CODEGEN_RUNTIME_H
