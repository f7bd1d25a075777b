//===- Driver.cpp - The CUDA driver's API ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Launch.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <mutex>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

namespace {
enum Result {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  InvalidContext = 201,
  InvalidPtx = 218,
  NotFound = 500,
  LaunchFailed = 719
};

using Module = std::vector<Kernel>;

/// The only device, and its only context. Work is done as it is enqueued.
struct Device {
  ~Device() {
    if (reports)
      llvm::errs() << "simulator: " << memory.countAllocations()
                   << " allocations and " << modules << " modules are left\n";
  }

  std::mutex mutex;
  bool isInitialized = false,
       reports = std::getenv("FUSE_SIMULATOR_REPORT") != nullptr;
  /// As on a GPU, a failed launch spoils the context.
  bool hasFailed = false;
  unsigned modules = 0;
  GlobalMemory memory;
};
} // namespace

/// The stream must outlive the device, which reports to it.
static llvm::raw_ostream &messages = llvm::errs();
static Device device;
static thread_local SmallVector<void *> contexts;

static Result complain(Result result, const Twine &message) {
  messages << "simulator: error: " << message << "\n";
  return result;
}

static Result inContext(function_ref<Result()> body) {
  std::lock_guard lock(device.mutex);
  if (contexts.empty() || contexts.back() != &device)
    return complain(InvalidContext, "a call without a current context");
  return device.hasFailed ? LaunchFailed : body();
}

static Result withBytes(uint64_t address, size_t count,
                        function_ref<void(char *)> body) {
  return inContext([&] {
    if (count == 0)
      return Success;
    char *bytes = device.memory.find(address, count);
    if (!bytes)
      return complain(InvalidValue, "a copy outside every allocation");
    body(bytes);
    return Success;
  });
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Result cuInit(unsigned) {
  std::lock_guard lock(device.mutex);
  device.isInitialized = true;
  return Success;
}

Result cuDeviceGet(int *number, int ordinal) {
  *number = 0;
  return ordinal == 0 ? Success : InvalidValue;
}

Result cuDevicePrimaryCtxRetain(void **context, int) {
  std::lock_guard lock(device.mutex);
  *context = &device;
  return device.isInitialized ? Success : NotInitialized;
}

Result cuDevicePrimaryCtxRelease_v2(int) { return Success; }

Result cuCtxGetCurrent(void **context) {
  *context = contexts.empty() ? nullptr : contexts.back();
  return Success;
}

Result cuCtxPushCurrent_v2(void *context) {
  contexts.push_back(context);
  return Success;
}

Result cuCtxPopCurrent_v2(void **context) {
  if (contexts.empty())
    return InvalidContext;
  *context = contexts.pop_back_val();
  return Success;
}

Result cuCtxSetCurrent(void *context) {
  contexts.resize(std::max<size_t>(contexts.size(), 1));
  contexts.back() = context;
  return Success;
}

Result cuCtxSynchronize() {
  return inContext([] { return Success; });
}

Result cuStreamSynchronize(void *) { return cuCtxSynchronize(); }

Result cuModuleLoadData(Module **module, const char *ptx) {
  return inContext([&] {
    llvm::Expected<Module> parsed = parse(ptx);
    if (!parsed)
      return complain(InvalidPtx, toString(parsed.takeError()));
    *module = new Module(std::move(*parsed));
    ++device.modules;
    return Success;
  });
}

Result cuModuleUnload(Module *module) {
  return inContext([&] {
    delete module;
    --device.modules;
    return Success;
  });
}

Result cuModuleGetFunction(Kernel **kernel, Module *module, const char *name) {
  auto found = llvm::find_if(
      *module, [&](const Kernel &own) { return own.name == name; });
  *kernel = found == module->end() ? nullptr : &*found;
  return *kernel ? Success : NotFound;
}

Result cuFuncSetAttribute(Kernel *kernel, int attribute, unsigned value) {
  constexpr int kMaxDynamicSharedBytes = 8;
  constexpr unsigned kSharedBytesOfH100 = 227 * 1024;
  return inContext([&] {
    if (attribute != kMaxDynamicSharedBytes ||
        value + kernel->staticSharedBytes > kSharedBytesOfH100)
      return complain(
          InvalidValue,
          "more shared memory than a GPU has, or an unknown attribute");
    kernel->maxSharedBytes = value + kernel->staticSharedBytes;
    return Success;
  });
}

Result cuLaunchKernel(const Kernel *kernel, unsigned gridX, unsigned gridY,
                      unsigned gridZ, unsigned blockX, unsigned blockY,
                      unsigned blockZ, unsigned sharedBytes, void *,
                      void **parameters, void **) {
  return inContext([&] {
    Launch launch{*kernel,
                  device.memory,
                  {gridX, gridY, gridZ},
                  {blockX, blockY, blockZ},
                  sharedBytes,
                  {},
                  device.reports};
    for (auto [index, bytes] : llvm::enumerate(kernel->parameters))
      std::memcpy(&launch.parameters.emplace_back(), parameters[index], bytes);
    if (std::string fault = launch.run(); !fault.empty()) {
      device.hasFailed = true;
      return complain(LaunchFailed, fault);
    }
    for (auto [instruction, traffic] : launch.traffic)
      messages << llvm::formatv(
          "simulator: {0}: {1}: {2} bank conflicts, {3} sectors, {4} in part\n",
          kernel->name, instruction, traffic.conflicts, traffic.sectors,
          traffic.partialSectors);
    return Success;
  });
}

Result cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  return inContext([&] {
    *address = device.memory.allocate(bytes);
    return *address ? Success : bytes == 0 ? InvalidValue : OutOfMemory;
  });
}

Result cuMemFree_v2(uint64_t address) {
  return inContext([&] {
    return device.memory.free(address)
               ? Success
               : complain(InvalidValue, "a free of no allocation");
  });
}

Result cuMemsetD8_v2(uint64_t address, unsigned char value, size_t count) {
  return withBytes(address, count,
                   [&](char *bytes) { std::memset(bytes, value, count); });
}

Result cuMemcpyHtoD_v2(uint64_t address, const void *host, size_t count) {
  return withBytes(address, count,
                   [&](char *bytes) { std::memcpy(bytes, host, count); });
}

Result cuMemcpyDtoH_v2(void *host, uint64_t address, size_t count) {
  return withBytes(address, count,
                   [&](char *bytes) { std::memcpy(host, bytes, count); });
}

Result cuMemAllocAsync(uint64_t *address, size_t bytes, void *) {
  return cuMemAlloc_v2(address, bytes);
}

Result cuMemFreeAsync(uint64_t address, void *) {
  return cuMemFree_v2(address);
}

Result cuMemsetD8Async(uint64_t address, unsigned char value, size_t count,
                       void *) {
  return cuMemsetD8_v2(address, value, count);
}

Result cuMemcpyHtoDAsync_v2(uint64_t address, const void *host, size_t count,
                            void *) {
  return cuMemcpyHtoD_v2(address, host, count);
}

Result cuMemcpyDtoHAsync_v2(void *host, uint64_t address, size_t count,
                            void *) {
  return cuMemcpyDtoH_v2(host, address, count);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
