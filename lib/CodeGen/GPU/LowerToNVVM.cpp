//===- LowerToNVVM.cpp - Lowers kernels to NVVM ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "Support/Rewriting.h"
#include "fuse/CodeGen/Math.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPULOWERTONVVM
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// There is no libm, so upstream's formulas stand in for what Fuse would call
/// it for. f16 and bf16 compute in f32, and the GPU converts them.
static LogicalResult expandMath(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  auto lacks = [](StringRef name) {
    return llvm::is_contained<StringRef>({"math.acos", "math.asin", "math.atan",
                                          "math.atan2", "math.cbrt",
                                          "math.erfc"},
                                         name);
  };
  populateMathPolynomialApproximationPatterns(patterns, lacks);
  math::populateExpansionPatterns(
      patterns, {"sinh", "cosh", "tan", "asinh", "acosh", "atanh"});
  populateApproximateMathPatterns(
      patterns, {/*fma=*/true, /*round=*/true, /*x86MinMax=*/false});
  populateExpandNarrowFloatsPatterns(
      patterns, {/*nativeF16=*/true}, [](Operation *op) {
        return !isa<arith::ExtFOp, arith::TruncFOp>(op) ||
               getElementTypeOrSelf(op->getOperand(0)).isF64();
      });
  if (failed(decomposeMath(root, /*keepFPowI=*/true)) ||
      failed(applyPatternsGreedily(root, std::move(patterns),
                                   getCappedConfig(root))))
    return failure();
  return failure(root->walk([](Operation *op) -> WalkResult {
                       if (!isLibraryCall(op))
                         return WalkResult::advance();
                       return emitError(op->getLoc())
                              << "'" << op->getName() << "' of "
                              << op->getOperand(0).getType()
                              << " needs libm, which a GPU lacks";
                     })
                     .wasInterrupted());
}

///   cf.assert %holds, "..."
///
/// becomes
///
///   cf.cond_br %holds, ^next, ^exit
/// ^exit:
///   llvm.store %status, %last_argument
///   gpu.return
static void lowerAsserts(gpu::GPUFuncOp function) {
  SmallVector<cf::AssertOp> asserts(function.getOps<cf::AssertOp>());
  if (asserts.empty())
    return;
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  Block *exit = b.createBlock(&function.getBody(), function.getBody().end());
  LLVM::StoreOp::create(b,
                        arith::ConstantIntOp::create(
                            b, llvm::to_underlying(Status::CheckFailed), 32),
                        function.getArguments().back());
  gpu::ReturnOp::create(b);
  for (cf::AssertOp check : llvm::reverse(asserts)) {
    Block *block = check->getBlock(), *next = block->splitBlock(check);
    b.setInsertionPointToEnd(block);
    cf::CondBranchOp::create(b, check.getArg(), next, exit);
    check.erase();
  }
}

static void addLoopPasses(OpPassManager &pm) {
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerExpandShapes());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
}

/// Upstream's pass would turn `math` ops into calls of libdevice.
static LogicalResult convertToNVVM(gpu::GPUModuleOp module) {
  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  RewritePatternSet patterns(module.getContext());
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  LLVMConversionTarget target(*module.getContext());
  target.addLegalDialect<NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp>();
  return applyFullConversion(module, target, std::move(patterns));
}

namespace {
///   gpu.func @kernel(%x: memref<f32>) kernel { gpu.thread_id x ... }
///
/// becomes
///
///   llvm.func @kernel(%x: !llvm.ptr, ...) {nvvm.kernel} {
///     nvvm.read.ptx.sreg.tid.x ...
///   }
struct GpuLowerToNVVMPass : fuse::impl::GpuLowerToNVVMBase<GpuLowerToNVVMPass> {
  GpuLowerToNVVMPass() {
    addLoopPasses(loops);
    branches.addPass(createSCFToControlFlowPass());
    casts.addPass(createReconcileUnrealizedCastsPass());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect, math::MathDialect, NVVM::NVVMDialect,
                    vector::VectorDialect>();
    for (const OpPassManager *pm : {&loops, &branches, &casts})
      pm->getDependentDialects(registry);
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (failed(runPipeline(loops, module)) || failed(expandMath(module)) ||
        failed(runPipeline(branches, module)))
      return signalPassFailure();
    llvm::for_each(module.getOps<gpu::GPUFuncOp>(), lowerAsserts);
    if (failed(convertToNVVM(module)) || failed(runPipeline(casts, module)))
      return signalPassFailure();
    // Upstream declares dynamic shared memory as a static array.
    for (LLVM::GlobalOp shared : module.getOps<LLVM::GlobalOp>()) {
      shared.setLinkage(LLVM::Linkage::External);
      shared.setAlignment(128);
    }
  }

  OpPassManager loops{gpu::GPUModuleOp::getOperationName()}, branches = loops,
                                                             casts = loops;
};
} // namespace
