//===- Kernel.cpp - Runs compiled code as a node --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Provider/Kernel.h"

#include "fuse/CodeGen/Runtime.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fuse::provider;

OrtStatus *
mlir::fuse::provider::catchErrors(function_ref<void()> body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const std::exception &error) {
    return Ort::GetApi().CreateStatus(
        ORT_FAIL, (std::string("Fuse: ") + error.what()).c_str());
  }
}

Kernel::Kernel(Model compiled, Ort::ConstNode node)
    : OrtNodeComputeInfo{}, model(std::move(compiled)) {
  ort_version_supported = kApiVersion;
  CreateState = [](OrtNodeComputeInfo *, OrtNodeComputeContext *,
                   void **state) -> OrtStatus * {
    *state = nullptr;
    return nullptr;
  };
  ReleaseState = [](OrtNodeComputeInfo *, void *) {};
  Compute = [](OrtNodeComputeInfo *self, void *, OrtKernelContext *context) {
    return catchErrors([&] { static_cast<Kernel *>(self)->run(context); });
  };

  std::vector<Ort::ConstValueInfo> inputs = node.GetInputs(),
                                   outputs = node.GetOutputs();
  for (intptr_t index = 0;
       const char *name = fuseModelGetBufferName(model.get(), index); ++index) {
    const auto &values =
        index < fuseModelGetNumInputs(model.get()) ? inputs : outputs;
    auto found = find_if(values, [&](Ort::ConstValueInfo value) {
      return value && value.GetName() == name;
    });
    if (found == values.end())
      throw std::logic_error(formatv("the fused node lacks '{0}'", name).str());
    positions.push_back(found - values.begin());
  }
}

Kernel::Workspace Kernel::takeWorkspace(size_t bytes) {
  Workspace workspace;
  if (std::scoped_lock lock(mutex); !idleWorkspaces.empty()) {
    workspace = std::move(idleWorkspaces.back());
    idleWorkspaces.pop_back();
  }
  if (!workspace || workspace->getBufferSize() < bytes)
    workspace = WritableMemoryBuffer::getNewUninitMemBuffer(
        bytes, "", Align(mlir::fuse::kWorkspaceAlignment));
  if (!workspace)
    throw std::bad_alloc();
  return workspace;
}

static void check(int status) {
  if (status != 0)
    throw std::runtime_error(fuseStatusGetMessage(status));
}

static void runInPool(void *context, size_t count, void (*task)(void *, size_t),
                      void *data) {
  // It fails only if a task throws.
  Ort::Status ignored(Ort::GetApi().KernelContext_ParallelFor(
      static_cast<OrtKernelContext *>(context), task, count, /*num_batch=*/0,
      data));
}

void Kernel::run(OrtKernelContext *context) {
  Ort::KernelContext call(context);
  const FuseModel *code = model.get();
  intptr_t numInputs = fuseModelGetNumInputs(code);
  auto getRank = [&](intptr_t index) {
    return fuseModelGetBufferType(code, index)->rank;
  };

  SmallVector<void *> buffers;
  SmallVector<int64_t, 32> dims, sizes(fuseModelGetNumSizes(code));
  for (intptr_t index : seq(numInputs)) {
    Ort::ConstValue input = call.GetInput(positions[index]);
    std::vector<int64_t> shape = input.GetTensorTypeAndShapeInfo().GetShape();
    if (size(shape) != getRank(index))
      throw std::runtime_error(
          formatv("'{0}' has rank {1}, but the model says {2}",
                  fuseModelGetBufferName(code, index), shape.size(),
                  getRank(index))
              .str());
    append_range(dims, shape);
    // The code never writes to its inputs.
    buffers.push_back(const_cast<void *>(input.GetTensorRawData()));
  }
  check(fuseModelGetSizes(code, dims.data(), sizes.data()));

  auto outputs = seq<intptr_t>(numInputs, size(positions));
  dims.clear();
  for (intptr_t index : outputs)
    dims.append(getRank(index), 0);
  check(fuseModelGetOutputShapes(code, sizes.data(), dims.data()));
  const int64_t *shape = dims.data();
  for (intptr_t index : outputs) {
    buffers.push_back(call.GetOutput(positions[index], shape, getRank(index))
                          .GetTensorMutableRawData());
    shape += getRank(index);
  }

  Workspace workspace =
      takeWorkspace(fuseModelGetWorkspaceSize(code, sizes.data()));
  check(fuseModelRunInParallel(code, buffers.data(), sizes.data(),
                               workspace->getBufferStart(), runInPool,
                               context));
  std::scoped_lock lock(mutex);
  idleWorkspaces.push_back(std::move(workspace));
}
