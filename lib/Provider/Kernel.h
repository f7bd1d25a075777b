//===- Kernel.h - Runs compiled code as a node ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_PROVIDER_KERNEL_H
#define FUSE_LIB_PROVIDER_KERNEL_H

#include "Provider/Cache.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>
#include <onnxruntime_cxx_api.h>

namespace mlir::fuse::provider {

/// The version of ONNX Runtime's API whose structures the provider fills.
constexpr uint32_t kApiVersion = 23;

/// Calls `body`, and turns its exception into a status.
OrtStatus *catchErrors(llvm::function_ref<void()> body) noexcept;

class Kernel : public OrtNodeComputeInfo {
public:
  /// `node` stands for the nodes that `model` was compiled from.
  Kernel(Model model, Ort::ConstNode node);

private:
  using Workspace = std::unique_ptr<llvm::WritableMemoryBuffer>;

  void run(OrtKernelContext *context);
  Workspace takeWorkspace(size_t bytes);

  Model model;
  /// The node's input or output for each buffer of the model.
  std::vector<size_t> positions;
  std::mutex mutex;
  /// New memory would cost a fault for each page, in each call.
  std::vector<Workspace> idleWorkspaces;
};

} // namespace mlir::fuse::provider

#endif // FUSE_LIB_PROVIDER_KERNEL_H
