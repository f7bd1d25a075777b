//===- Blocks.cpp - Cuts a sum into blocks --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Weights/Blocks.h"

#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"

using namespace mlir;
using namespace mlir::fuse;

bool fuse::isWindows(Value factor) {
  return skipReshapes(factor).getDefiningOp<WindowOp>() != nullptr;
}

std::optional<unsigned> fuse::findLoopToCut(GemmOp gemm) {
  FailureOr<Kernel> kernel = Kernel::get(gemm);
  if (failed(kernel) || gemm.getScheduleAttr())
    return std::nullopt;
  std::optional<unsigned> found;
  for (unsigned loop : gemm.getReductionLoops()) {
    int64_t size = kernel->getLoopSizes()[loop];
    auto canBeCut = [&](OpOperand &operand) {
      std::optional<unsigned> dim = kernel->getMap(operand).getResultPosition(
          getAffineDimExpr(loop, gemm.getContext()));
      if (operand.getOperandNumber() >= 2)
        return !dim;
      return dim && getShapeOf(operand.get())[*dim] == size &&
             (size % kBlockLength == 0 || !isWindows(operand.get()));
    };
    if (size >= (found ? kernel->getLoopSizes()[*found] : kBlockLength) &&
        llvm::all_of(kernel->getFactors(), canBeCut))
      found = loop;
  }
  return found && succeeded(checkSplit(
                      *kernel, SmallVector<Sizes>(kernel->getNumLoops()),
                      ignoreReason))
             ? found
             : std::nullopt;
}

GemmOp fuse::cutIntoBlocks(RewriterBase &rewriter, GemmOp gemm, unsigned loop) {
  // One factor may have been padded already.
  int64_t blocks =
      llvm::divideCeilSigned(gemm.getStaticLoopRanges()[loop], kBlockLength);
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  for (unsigned factor : {0, 1})
    gemm->setOperand(factor, padLoop(b, getFactorReads(gemm, factor).front(),
                                     loop, blocks * kBlockLength));
  SmallVector<Sizes> pieces(gemm.getNumLoops());
  pieces[loop] = {Size(blocks), Size(kBlockLength)};
  return cast<GemmOp>(splitLoops(rewriter, *Kernel::get(gemm), pieces));
}
