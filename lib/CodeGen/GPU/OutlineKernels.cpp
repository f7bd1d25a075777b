//===- OutlineKernels.cpp - Gives each distinct launch a function ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "Dialect/Fuse/Transforms/FunctionPool.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPUOUTLINEKERNELS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static void outline(gpu::LaunchOp launch, FunctionPool &pool) {
  // Constants, and the stacks of long sums, become each thread's own.
  (void)sinkOperationsIntoLaunchOp(launch, [](Operation *op) {
    return isa<arith::ConstantOp, memref::AllocaOp>(op);
  });
  SmallVector<Value> operands;
  gpu::GPUFuncOp function = outlineKernelFunc(launch, "kernel", operands);
  // Equal kernels may have other grids.
  function.removeKnownGridSizeAttr();

  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  bool canFail =
      launch.walk([](cf::AssertOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  if (canFail) {
    operands.push_back(
        LLVM::ZeroOp::create(b, b.getType<LLVM::LLVMPointerType>()));
    (void)function.insertArgument(function.getNumArguments(),
                                  operands.back().getType(), {}, b.getLoc());
  }
  function = pool.add<gpu::GPUFuncOp>(function);
  SymbolTable::setSymbolVisibility(function, SymbolTable::Visibility::Public);
  auto call =
      gpu::LaunchFuncOp::create(b, function, launch.getGridSizeOperandValues(),
                                launch.getBlockSizeOperandValues(),
                                launch.getDynamicSharedMemorySize(), operands);
  if (canFail)
    call->setAttr(kReturnsStatusAttrName, b.getUnitAttr());
  launch.erase();
}

namespace {
///   gpu.launch { ... %a ... %y ... }
///   gpu.launch { ... %b ... %z ... }
///
/// becomes
///
///   gpu.launch_func @kernels::@kernel args(%a, %y)
///   gpu.launch_func @kernels::@kernel args(%b, %z)
struct GpuOutlineKernelsPass
    : fuse::impl::GpuOutlineKernelsBase<GpuOutlineKernelsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    ImplicitLocOpBuilder b(module.getLoc(), &getContext());
    auto kernels = gpu::GPUModuleOp::create(b, "kernels");
    SymbolTable(module).insert(kernels);
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    b.getUnitAttr());
    FunctionPool pool(kernels);
    module.walk([&](gpu::LaunchOp launch) { outline(launch, pool); });
  }
};
} // namespace
