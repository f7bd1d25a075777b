//===- FuseToLinalg.cpp - Graph ops to linalg and fuse.gemm ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"
#include "Conversion/FuseToLinalg/Convolution.h"
#include "Conversion/FuseToLinalg/Quantization.h"
#include "Conversion/FuseToLinalg/Reshape.h"
#include "Conversion/FuseToLinalg/Rows.h"
#include "Conversion/FuseToLinalg/Scalars.h"
#include "Conversion/UserSchedule.h"
#include "Dialect/Fuse/IR/Products.h"
#include "Dialect/Fuse/IR/Quantizers.h"
#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CONVERTFUSETOLINALG
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool isPlainTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding();
}

/// The first tensor type of `op` that is unranked or has an encoding, if any.
static Type findUnsupportedType(Operation *op) {
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (isa<TensorType>(type) && !isPlainTensor(type))
        return type;
  return {};
}

static ShapedType getSignlessTensorType(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  return type.clone(getSignlessType(type.getElementType()));
}

static Value createSignless(ImplicitLocOpBuilder &builder, Value tensor) {
  return createBitcast(builder, tensor,
                       getSignlessType(getElementTypeOrSelf(tensor)));
}

/// Replaces `op` by `value`, which is signless and may be more static.
static void replaceWithCasts(PatternRewriter &rewriter, Operation *op,
                             Value value) {
  ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
  auto type = cast<ShapedType>(op->getResult(0).getType());
  value = createShapeCast(builder, value, type.getShape());
  if (value.getType() != type)
    value = tensor::BitcastOp::create(builder, type, value);
  rewriter.replaceOp(op, value);
}

namespace {
/// The operands and indexing maps of the op that replaces a graph op.
struct Kernel {
  SmallVector<Value> inputs;
  Value init;
  SmallVector<AffineMap> maps;
};
} // namespace

static Kernel prepareKernel(ImplicitLocOpBuilder &builder, Operation *op,
                            const IndexSpace &space) {
  Kernel kernel;
  for (Value operand : op->getOperands())
    kernel.inputs.push_back(createSignless(builder, operand));

  ShapedType type = getSignlessTensorType(op->getResult(0));
  SmallVector<OpFoldResult> sizes =
      SizeResolver(builder).getLoopSizes(kernel.inputs, space.operandMaps);
  sizes.truncate(type.getRank());
  for (auto [size, declared] : llvm::zip_equal(sizes, type.getShape()))
    if (ShapedType::isStatic(declared))
      size = builder.getIndexAttr(declared);
  kernel.init = tensor::EmptyOp::create(builder, sizes, type.getElementType());

  kernel.maps = space.operandMaps;
  kernel.maps.push_back(builder.getMultiDimIdentityMap(space.sizes.size())
                            .getSliceMap(0, type.getRank()));
  return kernel;
}

///   %y = fuse.add %x, %bias
///
/// becomes
///
///   %y = linalg.generic ins(%x[i, j], %bias[j]) outs(%empty[i, j]) { addf }
static LogicalResult lowerElementwise(Operation *op,
                                      PatternRewriter &rewriter) {
  auto transpose = dyn_cast<TransposeOp>(op);
  FailureOr<IndexSpace> space =
      transpose ? TransposeOp::inferSpace(ShapeQuery(op), transpose)
                : inferElementwiseSpace(ShapeQuery(op));
  if (failed(space))
    return rewriter.notifyMatchFailure(op, "the shapes do not fit together");
  ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
  Kernel kernel = prepareKernel(builder, op, *space);
  SmallVector<utils::IteratorType> iterators(space->sizes.size(),
                                             utils::IteratorType::parallel);
  auto generic = linalg::GenericOp::create(
      builder, kernel.init.getType(), kernel.inputs, kernel.init, kernel.maps,
      iterators, [&](OpBuilder &nested, Location loc, ValueRange arguments) {
        ImplicitLocOpBuilder body(loc, nested);
        linalg::YieldOp::create(
            body, createScalarOp(body, op, arguments.drop_back()));
      });
  replaceWithCasts(rewriter, op, generic.getResult(0));
  return success();
}

/// Creates the gemm that sums the products of `op`.
static Value createGemm(ImplicitLocOpBuilder &builder, Operation *op,
                        ValueRange factors, Value init,
                        ArrayRef<AffineMap> maps,
                        ArrayRef<int64_t> reductions) {
  auto gemm = GemmOp::create(
      builder, factors[0], factors[1], ValueRange(), init, maps, reductions,
      getElementTypeOrSelf(op->getOperand(0)).isUnsignedInteger(),
      getElementTypeOrSelf(op->getOperand(1)).isUnsignedInteger());
  gemm.setScheduleAttr(getUserSchedule(op));
  OpBuilder::InsertionGuard guard(builder);
  Type sumType = getSumType(op);
  Block *body =
      builder.createBlock(&gemm.getEpilogue(), {}, sumType, op->getLoc());
  YieldOp::create(builder,
                  createScalarCast(builder, body->getArgument(0), sumType,
                                   getElementTypeOrSelf(op->getResult(0))));
  return gemm.getResult(0);
}

///   %y = fuse.matmul %a, %b
///
/// becomes
///
///   %y = fuse.gemm ins(%a[m, k], %b[k, n]) outs(%empty[m, n]) { %sum }
static LogicalResult lowerMatmul(MatmulOp op, PatternRewriter &rewriter) {
  FailureOr<IndexSpace> space = inferMatmulSpace(ShapeQuery(op));
  if (failed(space))
    return rewriter.notifyMatchFailure(op, "the shapes do not fit together");
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Kernel kernel = prepareKernel(builder, op, *space);
  replaceWithCasts(rewriter, op,
                   createGemm(builder, op, kernel.inputs, kernel.init,
                              kernel.maps, op.getType().getRank()));
  return success();
}

///   %y = fuse.conv2d %x, %w
///
/// becomes
///
///   %windows = fuse.window (tensor.pad (transpose %x))
///   %y = fuse.gemm ins(%windows, %w) { %sum }
static LogicalResult lowerConv2D(Conv2DOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value input = createSignless(builder, op.getInput());
  Value weights = createSignless(builder, op.getWeights());
  replaceWithCasts(
      rewriter, op,
      createConvolution(builder, op, input, weights, [&](auto... arguments) {
        return createGemm(builder, op, arguments...);
      }));
  return success();
}

///   %y = fuse.softmax %x
///
/// becomes
///
///   %max = linalg.generic ins(%x) { max }
///   %exps, %sum = linalg.generic ins(%x, %max) { exp, add }
///   %y = linalg.generic ins(%exps, <1 / %sum>) { mul }
static LogicalResult lowerRowOp(Operation *op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return createSignless(builder, operand);
  });
  replaceWithCasts(rewriter, op, createRowOp(builder, op, operands));
  return success();
}

static LogicalResult lowerLinalgSoftmax(linalg::SoftmaxOp op,
                                        PatternRewriter &rewriter) {
  Type type = getElementTypeOrSelf(op.getInput());
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !isa<FloatType>(type) || type != getElementTypeOrSelf(op->getResult(0)))
    return rewriter.notifyMatchFailure(op, "not on tensors of one float type");
  return lowerRowOp(op, rewriter);
}

///   %y = fuse.reshape %x : 2x3 to 3x2
///
/// becomes
///
///   %y = tensor.expand_shape (tensor.collapse_shape %x : 2x3 into 6)
static LogicalResult lowerReshape(ReshapeOp op, PatternRewriter &rewriter) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  FailureOr<Value> result =
      createReshape(builder, op, createSignless(builder, op.getInput()));
  if (failed(result))
    return rewriter.notifyMatchFailure(op, "the sizes are known to be wrong");
  replaceWithCasts(rewriter, op, *result);
  return success();
}

static LogicalResult lowerQuantization(Operation *op,
                                       PatternRewriter &rewriter) {
  if (!op->hasAttr("blocks"))
    return lowerElementwise(op, rewriter);
  SmallVector<Operation *> created;
  expandBlocks(rewriter, op, created);
  return success(llvm::all_of(created, [&](Operation *part) {
    rewriter.setInsertionPoint(part);
    auto reshape = dyn_cast<ReshapeOp>(part);
    return succeeded(reshape ? lowerReshape(reshape, rewriter)
                             : lowerElementwise(part, rewriter));
  }));
}

static LogicalResult makeConstantSignless(arith::ConstantOp op,
                                          PatternRewriter &rewriter) {
  if (!isa<TensorType>(op.getType()) ||
      !getElementTypeOrSelf(op.getType()).isUnsignedInteger())
    return rewriter.notifyMatchFailure(op, "not an unsigned tensor");
  ShapedType type = getSignlessTensorType(op);
  TypedAttr value;
  if (auto dense = dyn_cast<DenseElementsAttr>(op.getValue()))
    value = dense.bitcast(type.getElementType());
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    value = DenseResourceElementsAttr::get(type, resource.getRawHandle());
  else
    return rewriter.notifyMatchFailure(op, "neither dense nor a resource");
  replaceWithCasts(rewriter, op,
                   arith::ConstantOp::create(rewriter, op.getLoc(), value));
  return success();
}

static Value getIndex(OpBuilder &builder, Location loc, Value size) {
  return size.getType().isIndex() ? size
                                  : builder.createOrFold<arith::IndexCastOp>(
                                        loc, builder.getIndexType(), size);
}

/// Takes the sizes out of their tensor, in which they would count as data.
static LogicalResult lowerTensorReshape(tensor::ReshapeOp op,
                                        PatternRewriter &rewriter) {
  auto type = cast<RankedTensorType>(op.getType());
  auto shape = op.getShape().getDefiningOp<tensor::FromElementsOp>();
  if (!shape && !type.hasStaticShape())
    return rewriter.notifyMatchFailure(op, "its sizes are data");
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          getIndex(rewriter, op.getLoc(), shape.getElements()[dim]));
  auto reshape =
      ReshapeOp::create(rewriter, op.getLoc(), type, op.getSource(), sizes);
  rewriter.replaceOp(op, reshape);
  rewriter.setInsertionPoint(reshape);
  return lowerReshape(reshape, rewriter);
}

void fuse::populateFuseToLinalgPatterns(RewritePatternSet &patterns,
                                        const ControlConversionFn &control) {
  ControlConversionFn canLower = [control](Operation *op) {
    return !findUnsupportedType(op) && (!control || control(op));
  };
  addRewrite<AbsOp, AddOp, CastOp, CompareOp, DivOp, ErfOp, ExpOp, GeluOp,
             GeluTanhOp, HardswishOp, LogOp, MaxOp, MinOp, MulOp, NegOp, PowOp,
             ReluOp, RoundOp, SelectOp, SigmoidOp, SiluOp, SqrtOp, SubOp,
             TanhOp, TransposeOp>(patterns, canLower, lowerElementwise);
  addRewrite<DequantizeOp, QuantizeOp>(patterns, canLower, lowerQuantization);
  addRewrite<MatmulOp>(patterns, canLower, lowerMatmul);
  addRewrite<LayerNormOp, LogMatmulOp, LogSoftmaxOp, ReduceMaxOp, ReduceMeanOp,
             ReduceSumOp, RmsNormOp, SoftmaxCrossEntropyOp, SoftmaxOp>(
      patterns, canLower, lowerRowOp);
  addRewrite<linalg::SoftmaxOp>(patterns, canLower, lowerLinalgSoftmax);
  addRewrite<Conv2DOp>(patterns, canLower, lowerConv2D);
  addRewrite<ReshapeOp>(patterns, canLower, lowerReshape);
  addRewrite<tensor::ReshapeOp>(patterns, canLower, lowerTensorReshape);
  addRewrite<arith::ConstantOp>(patterns, canLower, makeConstantSignless);
}

static bool isGraphOp(Operation *op) {
  return isa_and_present<FuseDialect>(op->getDialect()) &&
         !isa<CapacityOp, CompositeOp, GemmOp, OffloadOp, StateOp, WindowOp,
              YieldOp>(op);
}

static WalkResult rejectUnsupportedTypes(Operation *op) {
  Type type = isGraphOp(op) ? findUnsupportedType(op) : Type();
  if (!type)
    return WalkResult::advance();
  return op->emitOpError() << "cannot be compiled with " << type
                           << ": tensors must be ranked and have no encoding";
}

/// A schedule in the wrong place would be dropped without a word.
static WalkResult rejectStraySchedules(Operation *op) {
  bool takesSchedule = isa<MatmulOp, Conv2DOp, linalg::LinalgOp>(op);
  for (NamedAttribute attr : op->getDiscardableAttrs()) {
    bool isSchedule = isa<ScheduleAttr>(attr.getValue());
    if (attr.getName() != kScheduleAttrName) {
      if (isSchedule && isGraphOp(op))
        return op->emitOpError()
               << "has a schedule as " << attr.getName()
               << ", but its name must be " << kScheduleAttrName;
    } else if (!takesSchedule) {
      return op->emitOpError()
             << "takes no " << kScheduleAttrName
             << ", which is for fuse.matmul, fuse.conv2d and linalg's "
                "contractions; on fuse.gemm its name is schedule";
    }
  }
  return WalkResult::advance();
}

namespace {
struct ConvertFuseToLinalgPass
    : fuse::impl::ConvertFuseToLinalgBase<ConvertFuseToLinalgPass> {
  void runOnOperation() override {
    if (failed(convertQuantCasts(getOperation())) ||
        getOperation()->walk(rejectUnsupportedTypes).wasInterrupted() ||
        getOperation()->walk(rejectStraySchedules).wasInterrupted())
      return signalPassFailure();

    // This driver folds nothing. Upstream's folders copy a weight to reshape
    // it, and crash on a constant of dynamic shape, as for `cmpi eq, %x, %x`.
    RewritePatternSet patterns(&getContext());
    populateFuseToLinalgPatterns(patterns);
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));

    getOperation()->walk([&](Operation *op) {
      // The pattern that left it has said why.
      if (isGraphOp(op))
        signalPassFailure();
      else if (isa<tensor::BitcastOp>(op) && op->use_empty())
        op->erase();
    });
  }
};
} // namespace
