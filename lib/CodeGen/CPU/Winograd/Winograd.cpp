//===- Winograd.cpp - Choose where Winograd's form is faster --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Winograd/Convolution.h"
#include "CodeGen/Common/StridedView.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/Transforms/Kernel.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_WINOGRAD
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

#define DEBUG_TYPE "fuse-winograd"

/// The loops that slide windows over an image, each with the loop of its taps.
static SmallVector<std::pair<unsigned, unsigned>> findSlides(GemmOp gemm) {
  KernelView kernel(gemm);
  auto windows = gemm.getLhs().getDefiningOp<memref::ReinterpretCastOp>();
  SmallVector<std::pair<unsigned, unsigned>> slides;
  if (!windows)
    return slides;
  auto loops = llvm::zip_equal(kernel.getMaps()[0].getResults(),
                               windows.getMixedStrides());
  for (auto [pixel, stride] : loops) {
    for (auto [tap, tapStride] : loops) {
      auto along = dyn_cast<AffineDimExpr>(pixel),
           within = dyn_cast<AffineDimExpr>(tap);
      if (along && within && !gemm.isReductionLoop(along.getPosition()) &&
          gemm.isReductionLoop(within.getPosition()) &&
          kernel.getLoopSizes()[along.getPosition()] != 1 &&
          kernel.getLoopSizes()[within.getPosition()] == 3 &&
          isEqualConstantIntOrValue(stride, tapStride))
        slides.emplace_back(along.getPosition(), within.getPosition());
    }
  }
  return slides;
}

static FailureOr<ConvLoops>
findLoops(GemmOp gemm, ArrayRef<std::pair<unsigned, unsigned>> slides,
          Decline decline) {
  KernelView kernel(gemm);
  if (gemm.getScheduleAttr())
    return decline("it already has a schedule");
  if (!gemm.getDecoders().empty() || !gemm.getDecodedType(0).isF32() ||
      !gemm.getDecodedType(1).isF32() || !gemm.getAccumulatorType().isF32())
    return decline("its factors are not f32");
  constexpr unsigned kNone = StridedView::kUnitDim;
  ConvLoops loops{kNone, slides[0].first,  slides[1].first,
                  kNone, slides[0].second, slides[1].second,
                  kNone};
  for (auto [loop, size] : llvm::enumerate(kernel.getLoopSizes())) {
    if (size == 1 ||
        llvm::is_contained({loops.y, loops.x, loops.tapY, loops.tapX}, loop))
      continue;
    bool isInImage = kernel.getMaps()[0].isFunctionOfDim(loop),
         isInWeights = kernel.getMaps()[1].isFunctionOfDim(loop);
    unsigned &role = gemm.isReductionLoop(loop) ? loops.channel
                     : isInWeights              ? loops.filter
                                                : loops.batch;
    if (role != kNone || size == 0 || (&role == &loops.filter && isInImage))
      return decline("it has groups, or more than two dimensions");
    role = loop;
  }
  AffineMap weightMap = kernel.getMaps()[1];
  if (loops.channel == kNone || loops.filter == kNone ||
      weightMap.isFunctionOfDim(loops.y) || weightMap.isFunctionOfDim(loops.x))
    return decline("it has a single channel or filter");
  return loops;
}

/// The fastest form, if one beats the direct product.
static FailureOr<WinogradPlan> choosePlan(GemmOp gemm, const ConvLoops &loops,
                                          const Machine &machine,
                                          Threads threads, Decline decline) {
  Type f32 = gemm.getAccumulatorType();
  if (machine.findSumArray({f32, f32, f32, false, false}))
    return decline(
        "the matrix unit multiplies faster than vectors could transform");
  KernelView kernel(gemm);
  auto getSize = [&](unsigned loop) {
    return kernel.getLoopRange(loop).likely;
  };
  int64_t lanes = machine.vectorBits / 32, height = getSize(loops.y),
          width = getSize(loops.x), channels = getSize(loops.channel);
  int64_t images = loops.batch == StridedView::kUnitDim
                       ? 1
                       : kernel.getLoopRange(loops.batch).fewest;
  double channelVectors = llvm::divideCeil(channels, lanes),
         filterVectors = llvm::divideCeil(getSize(loops.filter), lanes);
  double cyclesPerProduct =
      channels * filterVectors / machine.multipliesPerCycle;

  // Fewer tiles would not repay reading the weights. Those of a whole network
  // come from memory.
  constexpr int64_t kMinTiles = 48;
  constexpr double kTransformCycles = 5, kBytesPerCycle = 7, kOverlap = 0.7,
                   kMinGain = 1.1;
  double best = cyclesPerProduct * 9 * images * height * width / kMinGain;
  std::optional<WinogradPlan> plan;
  for (const WinogradForm &form : getWinogradForms()) {
    int64_t across = llvm::divideCeil(width, form.outputs),
            rows = images * llvm::divideCeil(height, form.outputs);
    double products = form.countProducts() * form.countProducts(),
           vectorBytes = machine.vectorBits / 8.0;
    double weightBytes = products * channels * filterVectors * vectorBytes,
           tileBytes =
               products * (channelVectors + filterVectors) * vectorBytes;
    int64_t tiles = weightBytes > 2 * machine.l2Bytes
                        ? kMinTiles
                        : std::max<int64_t>(kMinTiles / 2,
                                            machine.l2Bytes / 2.0 / tileBytes);
    int64_t blockRows = llvm::divideCeil(tiles, across),
            blocks = llvm::divideCeil(rows, blockRows);
    if (rows > blockRows)
      blockRows = llvm::divideCeil(rows, blocks = rows / blockRows);
    double multiplying = cyclesPerProduct * products * rows * across,
           reading = weightBytes / kBytesPerCycle;
    double cycles = multiplying + reading -
                    kOverlap * std::min(multiplying, reading) +
                    kTransformCycles * rows * across * tileBytes / vectorBytes;
    LDBG() << gemm.getLoc() << ": " << cycles << " cycles by F(" << form.outputs
           << "), against " << best;
    if (cycles < best) {
      best = cycles;
      plan = {&form, blockRows, blocks >= threads.limit};
    }
  }
  if (!plan)
    return decline("the transforms, and reading their larger weights, would "
                   "take the gain");
  return *plan;
}

namespace {
/// The IR after stands above `emitWinograd`.
struct WinogradPass : TargetPass<fuse::impl::WinogradBase<WinogradPass>> {
  using TargetPass::TargetPass;

  LogicalResult rewrite(GemmOp gemm, const Machine &machine,
                        GlobalPool &globals) {
    SmallVector<std::pair<unsigned, unsigned>> slides = findSlides(gemm);
    if (slides.size() != 2)
      return failure();
    auto decline = [&](const Twine &reason) {
      if (explain && conv == "winograd")
        emitRemark(gemm.getLoc(), "convolves directly: " + reason);
      return failure();
    };
    std::optional<ArrayRef<char>> weights = globals.getBytes(gemm.getRhs());
    if (!weights)
      return decline("its weights are not constant");
    Threads threads = getThreadsAt(gemm, machine.threads);
    FailureOr<ConvLoops> loops = findLoops(gemm, slides, decline);
    if (failed(loops))
      return failure();
    FailureOr<WinogradPlan> plan =
        choosePlan(gemm, *loops, machine, threads, decline);
    if (failed(plan))
      return failure();
    if (explain && conv == "direct")
      emitRemark(gemm.getLoc(),
                 "--conv=winograd would multiply less here, at a small loss");
    else if (explain)
      emitRemark(gemm.getLoc(),
                 llvm::formatv("convolves as Winograd's F({0}x{0}, 3x3), {1} "
                               "rows of tiles at a time",
                               plan->form->outputs, plan->blockRows));
    if (conv == "winograd")
      emitWinograd(gemm, *loops, *plan, *weights, threads, globals);
    return success();
  }

  void runFor(const TargetAnalysis &analysis) override {
    if (conv != "direct" && conv != "winograd") {
      emitError(getOperation().getLoc())
          << "a convolution can be direct or winograd, but not '" << conv
          << "'";
      return signalPassFailure();
    }
    Machine machine(analysis);
    GlobalPool globals(getOperation());
    SmallVector<GemmOp> gemms;
    getOperation().walk([&](GemmOp gemm) { gemms.push_back(gemm); });
    for (GemmOp gemm : gemms)
      (void)rewrite(gemm, machine, globals);
  }
};
} // namespace
