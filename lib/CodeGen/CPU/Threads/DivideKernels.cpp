//===- DivideKernels.cpp - Gives each thread a part of a linalg op --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/Common/StridedView.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_DIVIDEKERNELS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Whether `op` touches memory only through strided views of its operands, or
/// by reading what it does not write.
static bool hasIndependentPoints(linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics() ||
      !llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
        return getLinearResults(map).has_value();
      }))
    return false;
  for (Type type : op->getOperandTypes())
    if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
      return false;
  return llvm::all_of(*op.getBlock(), [&](Operation &inner) {
    if (auto load = dyn_cast<memref::LoadOp>(inner))
      return !llvm::is_contained(op.getDpsInits(), load.getMemRef());
    return isMemoryEffectFree(&inner) || isa<cf::AssertOp>(inner);
  });
}

/// The parallel loops along which each result has elements of its own, in the
/// order of the first result.
static SmallVector<unsigned> findDivisibleLoops(linalg::LinalgOp op) {
  SmallVector<unsigned> loops;
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  for (AffineExpr expr :
       op.getMatchingIndexingMap(op.getDpsInitOperand(0)).getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (loop && kinds[loop.getPosition()] == utils::IteratorType::parallel &&
        sizes[loop.getPosition()] != 1 &&
        !llvm::is_contained(loops, loop.getPosition()) &&
        llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return op.getMatchingIndexingMap(&init).getResultPosition(expr);
        }))
      loops.push_back(loop.getPosition());
  }
  // Short rows stay whole, for the sake of their vectors.
  constexpr int64_t kLongRow = 8192;
  if (loops.size() > 1 && ShapedType::isStatic(sizes[loops.back()]) &&
      sizes[loops.back()] < kLongRow)
    loops.pop_back();
  return loops;
}

static void emitPart(ImplicitLocOpBuilder &b, linalg::LinalgOp op, Part part,
                     ArrayRef<unsigned> loops) {
  OpBuilder::InsertionGuard guard(b);
  beginKernel(b);
  SmallVector<StridedView> views;
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isScalar(&operand))
      continue;
    views.push_back(StridedView::of(b, operand.get()));
    maps.push_back(op.getMatchingIndexingMap(&operand));
  }
  SmallVector<Index> sizes = getLoopSizes(views, maps);

  // Threads share no cache line of a result, and no vector of any operand.
  constexpr int64_t kRowGranule = 64;
  SmallVector<Axis> axes = llvm::map_to_vector(loops, [&](unsigned loop) {
    bool isContiguous =
        views.back().alongLoops(maps.back(), sizes).dims[loop].stride.is(1);
    return Axis{sizes[loop], isContiguous ? kRowGranule : 1};
  });
  forEachBox(b, part, axes, [&](ArrayRef<Span> spans) {
    SmallVector<Span> box =
        llvm::map_to_vector(sizes, [](Index size) { return Span{0, size}; });
    for (auto [loop, span] : llvm::zip_equal(loops, spans))
      box[loop] = span;
    cloneOnBox(b, op, box);
  });
}

static void divide(linalg::LinalgOp op, Threads threads) {
  if (threads.limit == 1 || op.getNumDpsInits() == 0 ||
      !hasIndependentPoints(op))
    return;
  SmallVector<unsigned> loops = findDivisibleLoops(op);
  if (loops.empty())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  bool isDivided = false;
  emitParts(b, threads, estimateCycles(b, KernelView(op)), [&](Part part) {
    isDivided = part.maxCount > 1;
    if (isDivided)
      emitPart(b, op, part, loops);
  });
  if (isDivided)
    op->erase();
}

namespace {
///   linalg.exp ins(%x : memref<1000x64xf32>) outs(%y)
///
/// becomes
///
///   scf.forall (%part) in (2) {
///     fuse.kernel { linalg.exp ins(<500 rows of %x>) outs(<those of %y>) }
///   } {fuse.parts = 2}
struct DivideKernelsPass
    : TargetPass<fuse::impl::DivideKernelsBase<DivideKernelsPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    upgradeMarkedOps(getOperation());
    SmallVector<linalg::LinalgOp> kernels;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto kernel = dyn_cast<linalg::LinalgOp>(op))
        kernels.push_back(kernel);
      return isa<KernelOp, TileOp>(op) || op->hasAttr(kKernelAttrName)
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
    for (linalg::LinalgOp kernel : kernels)
      divide(kernel, getThreadsAt(kernel, analysis.threads));
  }
};
} // namespace
