//===- Bufferization.cpp - Bufferization of fuse.gemm ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/Transforms/Bufferization.h"

#include "Analysis/SizeResolver.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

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
    for (auto [from, to] :
         llvm::zip_equal(gemm->getRegions(), bufferized->getRegions()))
      rewriter.inlineRegionBefore(from, to, to.end());
    replaceOpWithBufferizedValues(rewriter, op, bufferized.getInits());
    return success();
  }
};

/// A window is its input's memory, with strides under which elements overlap.
struct WindowBufferization
    : BufferizableOpInterface::ExternalModel<WindowBufferization, WindowOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return false;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  /// A writer needs a copy. Without one, refusing would only make the analysis
  /// treat the input as read-only too.
  bool isWritable(Operation *, Value windows,
                  const AnalysisState &state) const {
    return !mayBeWritten(windows, state);
  }
  AliasingValueList getAliasingValues(Operation *op, OpOperand &,
                                      const AnalysisState &) const {
    return {{op->getOpResult(0), BufferRelation::Unknown}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *op, Value,
                                          const BufferizationOptions &options,
                                          const BufferizationState &state,
                                          SmallVector<Value> &stack) const {
    auto window = cast<WindowOp>(op);
    FailureOr<BufferLikeType> input =
        bufferization::getBufferType(window.getInput(), options, state, stack);
    if (failed(input))
      return failure();
    auto type = cast<MemRefType>(*input);
    auto [strides, offset] = type.getStridesAndOffset();
    slide(window, strides, [](int64_t stride, int64_t factor) {
      return ShapedType::isDynamic(stride) ? stride : stride * factor;
    });
    return cast<BufferLikeType>(MemRefType::get(
        window.getType().getShape(), type.getElementType(),
        StridedLayoutAttr::get(op->getContext(), offset, strides),
        type.getMemorySpace()));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    auto window = cast<WindowOp>(op);
    FailureOr<Value> input =
        getBuffer(rewriter, window.getInput(), options, state);
    FailureOr<BufferLikeType> type =
        bufferization::getBufferType(window, options, state);
    if (failed(input) || failed(type))
      return failure();
    auto metadata = memref::ExtractStridedMetadataOp::create(
        rewriter, op->getLoc(), *input);
    SmallVector<OpFoldResult> strides = metadata.getConstifiedMixedStrides();
    slide(window, strides, [&](OpFoldResult stride, int64_t factor) {
      return multiplySizes(rewriter, op->getLoc(), stride,
                           rewriter.getIndexAttr(factor));
    });
    replaceOpWithNewBufferizedOp<memref::ReinterpretCastOp>(
        rewriter, op, cast<MemRefType>(*type), *input,
        metadata.getConstifiedMixedOffset(),
        getMixedValues(window.getType().getShape(), window.getSizes(),
                       rewriter),
        strides);
    return success();
  }

private:
  static bool mayBeWritten(Value value, const AnalysisState &state) {
    return llvm::any_of(value.getUses(), [&](OpOperand &use) {
      return state.bufferizesToMemoryWrite(use) ||
             llvm::any_of(state.getAliasingValues(use),
                          [&](const AliasingValue &alias) {
                            return mayBeWritten(alias.value, state);
                          });
    });
  }
  /// Turns the strides of the input into those of the result.
  template <typename Strides, typename MultiplyFn>
  static void slide(WindowOp op, Strides &strides, MultiplyFn multiply) {
    for (auto [axis, stride, dilation] :
         llvm::zip_equal(op.getAxes(), op.getStrides(), op.getDilations())) {
      strides.push_back(multiply(strides[axis], dilation));
      strides[axis] = multiply(strides[axis], stride);
    }
  }
};

struct OffloadBufferization
    : DstBufferizableOpInterfaceExternalModel<OffloadBufferization, OffloadOp> {
  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand,
                              const AnalysisState &) const {
    return !cast<OffloadOp>(op).isDpsInit(&operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> buffers;
    for (Value operand : op->getOperands()) {
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      buffers.push_back(makeDense(rewriter, op->getLoc(), *buffer));
    }
    auto bufferized =
        cast<OffloadOp>(clone(rewriter, op, /*newResultTypes=*/{}, buffers));
    replaceOpWithBufferizedValues(rewriter, op, bufferized.getInits());
    return success();
  }

private:
  /// The C function takes no strides, so a slice is copied.
  static Value makeDense(OpBuilder &builder, Location loc, Value buffer) {
    auto type = cast<MemRefType>(buffer.getType());
    if (type.getLayout().isIdentity())
      return buffer;
    Value dense = memref::AllocOp::create(
        builder, loc, memref::getMixedSizes(builder, loc, buffer),
        type.getElementType());
    memref::CopyOp::create(builder, loc, buffer, dense);
    return dense;
  }
};
} // namespace

void mlir::fuse::registerBufferizableOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, FuseDialect *) {
    GemmOp::attachInterface<GemmBufferization>(*context);
    OffloadOp::attachInterface<OffloadBufferization>(*context);
    WindowOp::attachInterface<WindowBufferization>(*context);
  });
}
