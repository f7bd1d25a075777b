//===- DeviceMemory.h - Buffers on a GPU ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_RUN_DEVICEMEMORY_H
#define FUSE_LIB_DRIVER_RUN_DEVICEMEMORY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse {

/// Allocations in the first device's primary context, which is where a model
/// runs if its caller has no context.
class DeviceMemory {
public:
  DeviceMemory() = default;
  DeviceMemory(const DeviceMemory &) = delete;
  ~DeviceMemory();

  llvm::Expected<void *> allocate(size_t bytes);
  llvm::Expected<void *> upload(llvm::ArrayRef<char> bytes);
  static llvm::Error download(void *device, llvm::MutableArrayRef<char> bytes);

private:
  llvm::SmallVector<void *> allocations;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_RUN_DEVICEMEMORY_H
