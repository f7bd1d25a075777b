//===- Bufferization.cpp - Bufferization of fuse.gemm ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/Transforms/Bufferization.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::fuse;

namespace {
struct GemmBufferization
    : DstBufferizableOpInterfaceExternalModel<GemmBufferization, GemmOp> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    return !cast<GemmOp>(op).isDpsInit(&operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto gemm = cast<GemmOp>(op);
    SmallVector<Value> buffers;
    for (Value operand : gemm.getOperands()) {
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      buffers.push_back(*buffer);
    }
    auto bufferized = cast<GemmOp>(
        cloneWithoutRegions(rewriter, gemm, /*newResultTypes=*/{}, buffers));
    rewriter.inlineRegionBefore(gemm.getEpilogue(), bufferized.getEpilogue(),
                                bufferized.getEpilogue().end());
    replaceOpWithBufferizedValues(rewriter, op, bufferized.getInits());
    return success();
  }
};
} // namespace

void mlir::fuse::registerBufferizableOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, FuseDialect *) {
    GemmOp::attachInterface<GemmBufferization>(*context);
  });
}
