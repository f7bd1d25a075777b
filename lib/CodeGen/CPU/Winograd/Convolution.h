//===- Convolution.h - A 3x3 convolution in Winograd's form ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_WINOGRAD_CONVOLUTION_H
#define FUSE_LIB_CODEGEN_CPU_WINOGRAD_CONVOLUTION_H

#include "CodeGen/CPU/Winograd/Transforms.h"
#include "CodeGen/Common/Globals.h"
#include "Target/Threads.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// The loops of a gemm on memrefs that convolves with 3 x 3 filters, at every
/// pixel.
struct ConvLoops {
  /// `StridedView::kUnitDim` if there is no batch.
  unsigned batch, y, x, filter;
  unsigned tapY, tapX, channel;
};

struct WinogradPlan {
  const WinogradForm *form;
  /// The rows of tiles that go through the three steps together.
  int64_t blockRows;
  /// Whether threads take whole blocks, or else divide each step.
  bool dividesBlocks;
};

/// Replaces `gemm`, whose right factor has the bytes `weights`, by
///
///   for each block of rows of tiles:
///     %inputs[product, tile, channel] = <the image, transformed>
///     fuse.gemm ins(%inputs, <the weights, transformed now>) outs(%sums)
///     <the epilogue of %sums[product, tile, filter], transformed>
void emitWinograd(GemmOp gemm, const ConvLoops &loops, const WinogradPlan &plan,
                  ArrayRef<char> weights, Threads threads, GlobalPool &globals);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_WINOGRAD_CONVOLUTION_H
