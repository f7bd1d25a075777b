//===- CreateEntryPoints.cpp - The C functions for a GPU ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Entry/EntryPointBuilder.h"
#include "CodeGen/GPU/Device.h"
#include "CodeGen/GPU/Host/LowerLaunches.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPUCREATEENTRYPOINTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

namespace {
/// Upstream's own target would look for a CUDA toolkit, and link libdevice.
class PtxWriter final : public LLVM::ModuleToObject {
public:
  PtxWriter(gpu::GPUModuleOp kernels, const Device &device)
      : ModuleToObject(*kernels, "nvptx64-nvidia-cuda", device.name,
                       device.ptx) {}

private:
  FailureOr<SmallVector<char, 0>>
  moduleToObject(llvm::Module &llvmModule) override {
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    FailureOr<SmallString<0>> ptx = translateModuleToISA(
        llvmModule, **machine, [&] { return emitError(module.getLoc()); });
    if (failed(ptx))
      return failure();
    return SmallVector<char, 0>(std::move(*ptx));
  }
};
} // namespace

static func::FuncOp createFunctions(EntryPointBuilder &entry, Runtime &runtime,
                                    StringRef ptx, int64_t numSlots) {
  ImplicitLocOpBuilder &b = entry.b;
  Type status = b.getI32Type();
  SmallVector<Type> types = entry.getParameterTypes();
  size_t count = types.size();

  // It also takes a stream, and whether to wait for that.
  types.append({entry.pointerType, status});
  func::FuncOp run = entry.addFunction(".run", types, status);
  run.setPrivate();
  Values parameters(run.getArguments().take_front(count));
  Value call =
      LLVM::AllocaOp::create(b, entry.pointerType, b.getI64Type(),
                             entry.createInteger(Runtime::kCallBytes / 8));
  Value bytes = entry.checkSizes(parameters), text = runtime.getText(b, ptx);
  parameters.back() =
      runtime.call(b, "begin",
                   {call, text, entry.createInteger(numSlots),
                    run.getArgument(count), parameters.back(), bytes});
  parameters.push_back(call);
  Value result = entry.callBody(parameters);
  func::ReturnOp::create(
      b, runtime.call(b, "end", {call, result, run.getArguments().back()}));

  auto forward = [&](StringRef suffix, bool waits) {
    func::FuncOp function = entry.addFunction(
        suffix, ArrayRef(types).take_front(count + !waits), status);
    Values arguments(function.getArguments());
    if (waits)
      arguments.push_back(LLVM::ZeroOp::create(b, entry.pointerType));
    arguments.push_back(entry.createInteger(waits, 32));
    func::ReturnOp::create(
        b, func::CallOp::create(b, run, arguments).getResults());
    return function;
  };
  func::FuncOp main = forward("", /*waits=*/true);
  forward("_on_stream", /*waits=*/false);
  entry.addFunction("_release", {}, {});
  runtime.call(b, "release", {});
  func::ReturnOp::create(b);
  return main;
}

namespace {
///   gpu.module @kernels { ... }
///   func.func private @f(...) attributes {fuse.entry = ...} {
///     gpu.launch_func @kernels::@kernel ...
///
/// becomes
///
///   llvm.mlir.global @fuse.gpu.text.1("<PTX>")
///   func.func private @f.body(..., %call) {
///     llvm.call @fuse.gpu.launch(%call, ...)
///   func.func @f, @f_on_stream, @f_release, @f_workspace_size, ...
struct GpuCreateEntryPointsPass
    : fuse::impl::GpuCreateEntryPointsBase<GpuCreateEntryPointsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect, DLTIDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect>();
    registerBuiltinDialectTranslation(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  LogicalResult run(ModuleOp module) {
    const Device *device = Device::of(module);
    if (!device)
      return failure();
    if (!llvm::hasSingleElement(module.getOps<gpu::GPUModuleOp>()))
      return emitError(
          module.getLoc(),
          "expected the one gpu.module of --fuse-gpu-outline-kernels");
    gpu::GPUModuleOp kernels = *module.getOps<gpu::GPUModuleOp>().begin();
    std::optional<SmallVector<char, 0>> ptx = PtxWriter(kernels, *device).run();
    if (!ptx)
      return failure();
    int64_t numSlots = llvm::range_size(kernels.getOps<LLVM::LLVMFuncOp>()) +
                       llvm::range_size(module.getOps<memref::GlobalOp>());
    kernels.erase();
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());

    SymbolTable symbols(module);
    FailureOr<Runtime> runtime = Runtime::addTo(symbols);
    Slots slots;
    if (failed(runtime) ||
        failed(EntryPointBuilder::wrapAll(
            symbols, [&](EntryPointBuilder &entry) -> FailureOr<func::FuncOp> {
              lowerLaunches(entry.body, *runtime, slots);
              return createFunctions(entry, *runtime,
                                     StringRef(ptx->data(), ptx->size()),
                                     numSlots);
            })))
      return failure();
    return failure(module
                       .walk([](gpu::LaunchFuncOp launch) -> WalkResult {
                         return emitError(launch.getLoc(),
                                          "only a function that takes and "
                                          "returns tensors can run on a GPU");
                       })
                       .wasInterrupted());
  }

  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
