//===- Stages.cpp - The GPU back end --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Stages.h"

#include "CodeGen/GPU/Kernels/Attention.h"
#include "CodeGen/GPU/Schedule/Schedules.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

namespace {
struct GpuBackend final : Backend {
  using Backend::Backend;

  void addPreparingPasses(OpPassManager &pm) const override {
    pm.addPass(createCSEPass());
    pm.addPass(createGpuArrangeWeights());
  }

  void addKernelPasses(OpPassManager &pm) const override {
    if (options.optimize && !options.tuning.empty())
      pm.addPass(createApplyTuning({options.tuning, options.explain}));
    pm.addPass(createGpuChooseSchedules({options.explain}));
    pm.addPass(createGpuGenerateKernels(
        {/*fuseRows=*/options.optimize, options.explain}));
    pm.addPass(createGpuOutlineKernels());
  }

  void addEntryPasses(OpPassManager &pm) const override {
    pm.addNestedPass<gpu::GPUModuleOp>(createGpuLowerToNVVM());
    pm.addPass(createGpuCreateEntryPoints());
  }
};

struct GpuScheduler final : Scheduler {
  explicit GpuScheduler(const Device &device) : device(device) {}

  SmallVector<ScheduleAttr> rank(GemmOp gemm,
                                 ArrayRef<SizeHint> hints) const override {
    return rankSchedules(gemm, device, hints);
  }

  SmallVector<ScheduleAttr>
  listNeighbours(GemmOp, ScheduleAttr schedule) const override {
    return cuda::listNeighbours(schedule);
  }

  LogicalResult verify(GemmOp gemm, ScheduleAttr schedule) const override {
    return verifySchedule(gemm, schedule, device);
  }

  DenseSet<Operation *> findInseparable(Operation *root) const override {
    DenseSet<Operation *> gemms;
    root->walk([&](GemmOp gemm) {
      if (std::optional<Attention> attention = Attention::match(gemm))
        gemms.insert_range(ArrayRef<Operation *>{gemm, attention->getSecond()});
    });
    return gemms;
  }

  const Device &device;
};
} // namespace

std::unique_ptr<Backend> cuda::createBackend(BackendOptions options) {
  return std::make_unique<GpuBackend>(std::move(options));
}

std::unique_ptr<Scheduler> cuda::createScheduler(StringRef gpu) {
  llvm::Expected<const Device &> device = Device::find(gpu);
  if (device)
    return std::make_unique<GpuScheduler>(*device);
  llvm::consumeError(device.takeError());
  return nullptr;
}
