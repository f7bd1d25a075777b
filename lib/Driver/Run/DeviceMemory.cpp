//===- DeviceMemory.cpp - Buffers on a GPU --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Run/DeviceMemory.h"

#include "Support/Errors.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using namespace mlir::fuse;

/// Calls a function of the CUDA driver, whose arguments have these very types.
template <typename... Arguments>
static llvm::Error callDriver(const char *name, Arguments... arguments) {
  static llvm::sys::DynamicLibrary driver =
      llvm::sys::DynamicLibrary::getLibrary("libcuda.so.1");
  auto *function =
      reinterpret_cast<int (*)(Arguments...)>(driver.getAddressOfSymbol(name));
  if (!function)
    return makeError("this machine has no CUDA driver, libcuda.so.1; "
                     "--simulate does without one");
  if (int error = function(arguments...))
    return makeError("the CUDA driver's {0} failed with error {1}", name,
                     error);
  return llvm::Error::success();
}

static llvm::Error enterContext() {
  static void *primary = nullptr;
  if (!primary) {
    if (llvm::Error error = callDriver("cuInit", 0U))
      return error;
    if (llvm::Error error = callDriver("cuDevicePrimaryCtxRetain", &primary, 0))
      return error;
  }
  return callDriver("cuCtxSetCurrent", primary);
}

DeviceMemory::~DeviceMemory() {
  for (void *allocation : allocations)
    llvm::consumeError(callDriver("cuMemFree_v2", allocation));
}

llvm::Expected<void *> DeviceMemory::allocate(size_t bytes) {
  void *allocation = nullptr;
  if (llvm::Error error = enterContext())
    return error;
  if (llvm::Error error =
          callDriver("cuMemAlloc_v2", &allocation, std::max<size_t>(bytes, 1)))
    return error;
  return allocations.emplace_back(allocation);
}

llvm::Expected<void *> DeviceMemory::upload(llvm::ArrayRef<char> bytes) {
  llvm::Expected<void *> allocation = allocate(bytes.size());
  if (allocation)
    if (llvm::Error error = callDriver("cuMemcpyHtoD_v2", *allocation,
                                       bytes.data(), bytes.size()))
      return error;
  return allocation;
}

llvm::Error DeviceMemory::download(void *device,
                                   llvm::MutableArrayRef<char> bytes) {
  return callDriver("cuMemcpyDtoH_v2", bytes.data(), device, bytes.size());
}
