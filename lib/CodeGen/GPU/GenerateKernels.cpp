//===- GenerateKernels.cpp - Turns ops on memrefs into launches -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/Attention.h"
#include "CodeGen/GPU/Kernels/GemmKernel.h"
#include "CodeGen/GPU/Kernels/LoopKernel.h"
#include "CodeGen/GPU/Kernels/RowKernel.h"
#include "CodeGen/GPU/Schedule/Schedules.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPUGENERATEKERNELS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// The ops of a kind on memrefs that the host would still run.
template <typename OpTy>
static SmallVector<OpTy> collect(Operation *root) {
  SmallVector<OpTy> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto found = dyn_cast<OpTy>(op);
        found && found.hasPureBufferSemantics())
      ops.push_back(found);
    return isa<gpu::LaunchOp, OpTy>(op) ? WalkResult::skip()
                                        : WalkResult::advance();
  });
  return ops;
}

/// Makes the gathers from packed constants take their bytes apart.
static void unpackGathers(linalg::LinalgOp op, DeviceViews &views) {
  op.getBlock()->walk([&](memref::LoadOp gather) {
    if (!isSubByte(gather.getType()) ||
        op->isAncestor(gather.getMemRef().getParentBlock()->getParentOp()))
      return;
    ImplicitLocOpBuilder b(gather.getLoc(), op);
    DeviceView table = views.get(b, gather.getMemRef());
    b.setInsertionPoint(gather);
    Point indices = llvm::map_to_vector(
        gather.getIndices(), [&](Value index) { return Index(b, index); });
    gather.replaceAllUsesWith(table.load(b, table.getOffset(b, indices)));
    gather.erase();
  });
}

/// The longest chain from `seed`, if it reduces. Elementwise ops gain nothing
/// from rows.
static std::optional<RowChain> growChain(Operation *seed,
                                         const DenseSet<Operation *> &taken) {
  RowGroup group = RowGroup::grow(seed, {/*takesGemms=*/false});
  RowChain chain;
  for (const RowKernel &kernel : group.getKernels())
    if (taken.contains(kernel.getOp()) || !chain.tryToAdd(kernel))
      break;
  return chain.getSteps().size() > 1 && chain.reduces()
             ? std::optional(std::move(chain))
             : std::nullopt;
}

namespace {
///   linalg.exp ins(%x : memref<1000xf32>) outs(%y : memref<1000xf32>)
///
/// becomes
///
///   gpu.launch blocks(%c1) threads(%c256) {
///     scf.if <4 * %thread is below 1000> {
///       <load four elements, as one chunk if that is aligned>
///       <four math.exp, and a store likewise>
///     }
///   }
struct GpuGenerateKernelsPass
    : fuse::impl::GpuGenerateKernelsBase<GpuGenerateKernelsPass> {
  using Base::Base;

  void remark(Location loc, const Twine &text) {
    if (explain)
      emitRemark(loc, text);
  }

  void emitGemms(DeviceViews &views) {
    SmallVector<Attention, 0> attentions;
    DenseSet<Operation *> taken;
    for (GemmOp gemm : collect<GemmOp>(getOperation()))
      if (std::optional<Attention> attention =
              fuseRows ? Attention::match(gemm) : std::nullopt;
          attention && attention->doSchedulesFit() && !taken.contains(gemm) &&
          taken.insert(attention->getSecond()).second)
        attentions.push_back(std::move(*attention));
    for (Attention &attention : attentions) {
      remark(attention.getSecond().getLoc(),
             "the attention that ends here is one kernel, which holds no "
             "matrix of scores");
      attention.emit(views);
    }
    for (GemmOp gemm : collect<GemmOp>(getOperation())) {
      if (gemm.getScheduleAttr().getForm() == TileForm::Dot)
        spellOutDots(gemm);
      else
        emitGemmKernel(gemm, views);
    }
  }

  void emitRows(DeviceViews &views) {
    SmallVector<RowChain, 0> chains;
    DenseSet<Operation *> taken;
    for (linalg::LinalgOp op : collect<linalg::LinalgOp>(getOperation())) {
      if (isa<linalg::FillOp>(op) || taken.contains(op))
        continue;
      std::optional<RowChain> grown =
          fuseRows ? growChain(op, taken) : std::nullopt;
      for (const RowStep &step :
           chains.emplace_back(grown ? std::move(*grown) : RowChain::of(op))
               .getSteps())
        taken.insert(step.getOp());
    }
    for (RowChain &chain : chains) {
      Location loc = chain.getSteps().back()->getLoc();
      size_t count = chain.getSteps().size();
      for (const RowStep &step : chain.getSteps())
        unpackGathers(cast<linalg::LinalgOp>(step.getOp()), views);
      StringRef team = emitRowKernel(chain, views);
      remark(loc, (count == 1
                       ? Twine("runs with ")
                       : "the " + Twine(count) +
                             " steps that end here run as one kernel, with ") +
                      team);
    }
    // The fills that gave no reduction its first value.
    for (linalg::LinalgOp fill : collect<linalg::LinalgOp>(getOperation())) {
      RowChain chain = RowChain::of(fill);
      emitRowKernel(chain, views);
    }
  }

  void runOnOperation() override {
    const Device *device = Device::of(getOperation());
    if (!device)
      return signalPassFailure();
    for (GemmOp gemm : collect<GemmOp>(getOperation())) {
      if (!gemm.getScheduleAttr())
        emitError(
            gemm.getLoc(),
            "this gemm has no schedule; run --fuse-gpu-choose-schedules first");
      if (!gemm.getScheduleAttr() ||
          failed(verifySchedule(gemm, gemm.getScheduleAttr(), *device)))
        return signalPassFailure();
    }
    getOperation().walk<WalkOrder::PreOrder>([](Operation *op) {
      auto loop = dyn_cast<scf::ForOp>(op);
      return isa<linalg::LinalgOp, gpu::LaunchOp>(op) ||
                     (loop && succeeded(emitLoopKernel(loop)))
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    DeviceViews views(getOperation());
    emitGemms(views);
    emitRows(views);
  }
};
} // namespace
