//===- Statuses.h - The words for each status -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_STATUSES_H
#define FUSE_LIB_DRIVER_EMIT_STATUSES_H

#include "fuse/CodeGen/Runtime.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::fuse {

struct StatusText {
  Status status;
  llvm::StringLiteral name;
  llvm::StringLiteral meaning;
};

inline constexpr StatusText kStatusTexts[] = {
    {Status::Success, "SUCCESS", "the call succeeded"},
    {Status::BadSize, "BAD_SIZE", "a size is negative or too large"},
    {Status::SizeMismatch, "SIZE_MISMATCH", "sizes that must agree do not"},
    {Status::OutOfMemory, "OUT_OF_MEMORY", "no workspace could be allocated"},
    {Status::UnsupportedCpu, "UNSUPPORTED_CPU",
     "the CPU lacks an instruction that the code uses"},
    {Status::CheckFailed, "CHECK_FAILED",
     "a check on the data failed, such as an index's range"},
    {Status::NoDevice, "NO_DEVICE",
     "there is no CUDA driver, or no GPU that can run the code"},
    {Status::DeviceFailed, "DEVICE_FAILED",
     "the CUDA driver reported an error"}};

/// Those that code can return.
inline llvm::ArrayRef<StatusText> getStatusTexts(bool hasGpu) {
  return llvm::ArrayRef(kStatusTexts).take_while([&](const StatusText &text) {
    return hasGpu || text.status < Status::NoDevice;
  });
}

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_STATUSES_H
