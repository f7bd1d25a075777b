//===- LinalgToFuse.cpp - Linalg contractions to fuse.gemm ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/LinalgToFuse/Summand.h"
#include "Conversion/LinalgToFuse/WidenSums.h"
#include "Conversion/UserSchedule.h"
#include "Conversion/Windows/Windows.h"
#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CONVERTLINALGTOFUSE
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool isGemmElement(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         type.isSignlessInteger();
}

static bool isGemmOperand(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  auto memref = dyn_cast<MemRefType>(type);
  if (!tensor && !memref)
    return type.isIntOrFloat();
  return (tensor ? !tensor.getEncoding()
                 : memref.isStrided() && !memref.getMemorySpace()) &&
         isGemmElement(getElementTypeOrSelf(type));
}

/// The cast in `factor`, if it is nothing but a widening that a gemm makes by
/// itself.
static Operation *findWidening(Term factor) {
  Operation *cast = factor.value.getDefiningOp();
  if (!cast || !factor.scales.empty() || cast->getNumOperands() != 1 ||
      cast->getOperand(0) != factor.op.getMatchingBlockArgument(factor.operand))
    return nullptr;
  bool isByteToFloat =
      isa<arith::SIToFPOp, arith::UIToFPOp>(cast) &&
      cast->getOperand(0).getType().isInteger(8) &&
      (factor.value.getType().isF32() || factor.value.getType().isF16() ||
       factor.value.getType().isBF16());
  return isByteToFloat ||
                 isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(cast)
             ? cast
             : nullptr;
}

static bool needsOwnKernel(const Term &factor) {
  return (!isa<BlockArgument>(factor.value) || !factor.scales.empty()) &&
         !findWidening(factor);
}

/// Whether several sums use each element of `factor`, and each sum several.
static bool isMatrix(Term factor) {
  AffineMap map = factor.op.getMatchingIndexingMap(factor.operand);
  bool isReused = false, isSummed = false;
  for (auto [loop, size, kind] :
       llvm::enumerate(factor.op.getStaticLoopRanges(),
                       factor.op.getIteratorTypesArray())) {
    if (linalg::isReductionIterator(kind))
      isSummed |= map.isFunctionOfDim(loop);
    else
      isReused |= size != 1 && !map.isFunctionOfDim(loop);
  }
  return isReused && isSummed;
}

static bool isUnsigned(const Term &factor) {
  return isa_and_present<arith::ExtUIOp, arith::UIToFPOp>(findWidening(factor));
}

/// The tensor that a gemm multiplies for `factor`. Any arithmetic on it runs
/// once for each element, and not once for each product.
static Value createFactor(OpBuilder &builder, const Term &factor) {
  Value tensor = factor.operand->get();
  if (!needsOwnKernel(factor))
    return tensor;
  auto type =
      cast<RankedTensorType>(tensor.getType()).clone(factor.value.getType());
  Location loc = factor.operand->getOwner()->getLoc();
  Value empty = builder.createOrFold<tensor::CastOp>(
      loc, type,
      tensor::EmptyOp::create(builder, loc,
                              SizeResolver(builder).getSizes(tensor),
                              type.getElementType()));
  linalg::LinalgOp op = factor.op;
  SmallVector<Value> inputs = {tensor};
  SmallVector<AffineMap> maps = {
      builder.getMultiDimIdentityMap(type.getRank())};
  for (OpOperand *parameter : factor.parameters) {
    inputs.push_back(parameter->get());
    maps.push_back(op.getMatchingIndexingMap(parameter).compose(
        inverseAndBroadcastProjectedPermutation(
            op.getMatchingIndexingMap(factor.operand))));
  }
  maps.push_back(builder.getMultiDimIdentityMap(type.getRank()));
  return linalg::GenericOp::create(
             builder, loc, type, inputs, empty, maps,
             SmallVector<utils::IteratorType>(type.getRank(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &body, Location, ValueRange elements) {
               linalg::YieldOp::create(
                   body, loc, factor.clone(body, elements.drop_back()));
             })
      .getResult(0);
}

/// Whether each dimension of `operand` is a loop of its own, or 0 for a size of
/// 1.
static bool hasGemmMap(linalg::LinalgOp op, OpOperand &operand, AffineMap map) {
  return map.getNumSymbols() == 0 &&
         llvm::all_of(llvm::zip_equal(map.getResults(), op.getShape(&operand)),
                      [&](auto dimension) {
                        auto [expr, size] = dimension;
                        if (isa<AffineDimExpr>(expr))
                          return llvm::count(map.getResults(), expr) == 1;
                        return expr == 0 && size == 1;
                      });
}

/// Matches a loop times a positive constant.
static std::optional<std::pair<unsigned, int64_t>> matchStep(AffineExpr expr) {
  int64_t step = 1;
  if (expr.getKind() == AffineExprKind::Mul) {
    auto product = cast<AffineBinaryOpExpr>(expr);
    auto factor = dyn_cast<AffineConstantExpr>(product.getRHS());
    step = factor ? factor.getValue() : 0;
    expr = product.getLHS();
  }
  auto loop = dyn_cast<AffineDimExpr>(expr);
  if (!loop || step < 1)
    return std::nullopt;
  return std::pair(loop.getPosition(), step);
}

/// Matches the sum of a step along a parallel loop and one along a reduction
/// that the filters have.
static std::optional<Slide> matchSlide(linalg::LinalgOp op, AffineMap map,
                                       unsigned dim, AffineMap filterMap) {
  if (map.getResult(dim).getKind() != AffineExprKind::Add)
    return std::nullopt;
  auto sum = cast<AffineBinaryOpExpr>(map.getResult(dim));
  auto window = matchStep(sum.getLHS()), place = matchStep(sum.getRHS());
  if (!window || !place)
    return std::nullopt;
  SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
  if (linalg::isReductionIterator(kinds[window->first]))
    std::swap(window, place);
  if (linalg::isReductionIterator(kinds[window->first]) ||
      !linalg::isReductionIterator(kinds[place->first]) ||
      !filterMap.isFunctionOfDim(place->first) ||
      llvm::count_if(map.getResults(), [&](AffineExpr expr) {
        return expr.isFunctionOfDim(place->first);
      }) != 1)
    return std::nullopt;
  return Slide{dim, window->first, place->first, window->second, place->second};
}

/// Sees `operand` as an image for the other factor, `filters`. It has no slides
/// unless `op` is a convolution.
static Image matchImage(linalg::LinalgOp op, OpOperand *operand,
                        OpOperand *filters) {
  AffineMap map = op.getMatchingIndexingMap(operand);
  Image image{operand->get(), map, {}};
  for (unsigned dim : llvm::seq(map.getNumResults())) {
    std::optional<Slide> slide =
        matchSlide(op, map, dim, op.getMatchingIndexingMap(filters));
    if (!slide)
      continue;
    image.slides.push_back(*slide);
    image.map = image.map.dropResult(dim).insertResult(
        getAffineDimExpr(slide->windowLoop, op.getContext()), dim);
  }
  return image;
}

/// Takes over the `tensor.pad` that gives `image`, so that it can come after a
/// transpose.
static void absorbPadding(OpBuilder &builder, Image &image) {
  auto pad = image.tensor.getDefiningOp<tensor::PadOp>();
  image.padValue = getPadValue(builder, pad);
  if (!image.padValue)
    return;
  image.tensor = pad.getSource();
  image.padBefore = pad.getMixedLowPad();
  image.padAfter = pad.getMixedHighPad();
}

/// Whether the init has every parallel loop that iterates, and no other.
static bool storesEachSumOnce(linalg::LinalgOp op) {
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    bool isUsed = map.isFunctionOfDim(loop);
    if (linalg::isReductionIterator(iterator) ? isUsed
                                              : !isUsed && ranges[loop] != 1)
      return false;
  }
  return true;
}

/// The value from which every element of `value` is copied, or null.
static Value getCopySource(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<linalg::FillOp, linalg::BroadcastOp, linalg::TransposeOp,
                      tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                      tensor::SplatOp, arith::ExtFOp, arith::TruncFOp>(op))
    return op->getOperand(0);
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  if (!generic || !generic.isAllParallelLoops())
    return {};
  auto result = cast<OpResult>(value);
  if (!generic.getIndexingMapMatchingResult(result).isPermutation())
    return {};
  Block *body = generic.getBody();
  Value yielded = body->getTerminator()->getOperand(result.getResultNumber());
  auto argument = dyn_cast<BlockArgument>(yielded);
  return argument && argument.getOwner() == body
             ? generic.getMatchingOpOperand(argument)->get()
             : yielded;
}

static bool isAllZeros(Value value) {
  while (Value source = getCopySource(value))
    value = source;
  return matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero());
}

/// The type in which to sum for a result of `type`. Integer sums wrap alike
/// when they are truncated at the end.
static Type getAccumulatorType(Type type) {
  if (type.getIntOrFloatBitWidth() >= 32)
    return type;
  Builder builder(type.getContext());
  return isa<FloatType>(type) ? Type(builder.getF32Type())
                              : Type(builder.getI32Type());
}

/// The extras are the tensors of the scales, and then the init unless it is 0.
static void createEpilogue(OpBuilder &builder, GemmOp gemm,
                           const Summand &summand) {
  OpBuilder::InsertionGuard guard(builder);
  Location loc = gemm.getLoc();
  Type resultType = getElementTypeOrSelf(gemm.getInits().front());
  Type sumType = getAccumulatorType(resultType);
  Block *body = builder.createBlock(&gemm.getEpilogue(), {}, sumType, loc);
  auto convert = [&](Value value, Type type) {
    return convertScalarToDtype(builder, loc, value, type,
                                /*isUnsignedCast=*/false);
  };
  Value sum = body->getArgument(0);
  ArithBuilder arith(builder, loc);
  for (const Term &scale : summand.scales) {
    SmallVector<Value, 1> element;
    if (scale.operand)
      element.push_back(
          body->addArgument(getElementTypeOrSelf(scale.operand->get()), loc));
    sum = arith.mul(sum, convert(scale.clone(builder, element), sumType));
  }
  bool hasInit = body->getNumArguments() == gemm.getExtras().size();
  if (hasInit || summand.isNegated) {
    Value init = hasInit ? convert(body->addArgument(resultType, loc), sumType)
                         : arith::ConstantOp::create(
                               builder, loc, builder.getZeroAttr(sumType));
    sum = summand.isNegated ? arith.sub(init, sum) : arith.add(sum, init);
  }
  YieldOp::create(builder, loc, convert(sum, resultType));
}

static LogicalResult raiseContraction(linalg::LinalgOp op,
                                      PatternRewriter &rewriter) {
  if (op.getNumDpsInputs() < 2 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() == 0)
    return rewriter.notifyMatchFailure(op, "does not reduce two inputs to one");
  bool isOnTensors = op.hasPureTensorSemantics();
  if ((!isOnTensors && !op.hasPureBufferSemantics()) ||
      !llvm::all_of(op->getOperandTypes(), isGemmOperand))
    return rewriter.notifyMatchFailure(op, "has a type that a gemm lacks");
  std::optional<Summand> summand = Summand::match(op);
  if (!summand || !llvm::all_of(llvm::make_pointer_range(*op.getBlock()),
                                isMemoryEffectFree))
    return rewriter.notifyMatchFailure(op, "is not just a sum of products");
  Term lhs = summand->lhs, rhs = summand->rhs;
  // A reduction computes such terms as it goes, and needs no memory for them.
  if ((needsOwnKernel(lhs) || needsOwnKernel(rhs) ||
       !summand->scales.empty()) &&
      !isMatrix(lhs) && !isMatrix(rhs))
    return rewriter.notifyMatchFailure(op, "uses each element in one sum");
  if (!matchImage(op, rhs.operand, lhs.operand).slides.empty())
    std::swap(lhs, rhs);
  Image image = matchImage(op, lhs.operand, rhs.operand);
  SmallVector<OpOperand *> operands = {lhs.operand, rhs.operand};
  for (const Term &scale : summand->scales)
    if (scale.operand)
      operands.push_back(scale.operand);
  operands.push_back(op.getDpsInitOperand(0));
  SmallVector<AffineMap> maps =
      llvm::map_to_vector(operands, [&](OpOperand *operand) {
        return op.getMatchingIndexingMap(operand);
      });
  maps[0] = image.map;
  // An input that the body ignores may be the only one to give a loop its size.
  if (!llvm::all_of(llvm::seq(maps.size()),
                    [&](size_t index) {
                      return hasGemmMap(op, *operands[index], maps[index]);
                    }) ||
      getUnusedDimsBitVector(maps).any())
    return rewriter.notifyMatchFailure(op, "has a map that a gemm cannot have");
  if (!isOnTensors &&
      (needsOwnKernel(lhs) || needsOwnKernel(rhs) || !image.slides.empty()))
    return rewriter.notifyMatchFailure(op, "would need new buffers");
  if (!storesEachSumOnce(op))
    return rewriter.notifyMatchFailure(op, "does not store each sum once");

  Value init = op.getDpsInits().front();
  Value left = image.tensor = createFactor(rewriter, lhs);
  Value right = createFactor(rewriter, rhs);
  if (!image.slides.empty()) {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    absorbPadding(builder, image);
    SizeResolver resolver(builder);
    std::tie(left, maps[0]) = createWindows(
        builder, resolver, image, maps[1],
        resolver.getLoopSizes(op->getOperands(), op.getIndexingMapsArray()));
  }
  SmallVector<Value> extras;
  for (OpOperand *scale : ArrayRef(operands).slice(2).drop_back())
    extras.push_back(scale->get());
  if (!isOnTensors || !isAllZeros(init)) {
    extras.push_back(init);
    maps.push_back(maps.back());
  }
  Value empty =
      !isOnTensors
          ? init
          : tensor::EmptyOp::create(rewriter, op.getLoc(),
                                    SizeResolver(rewriter).getSizes(init),
                                    getElementTypeOrSelf(init));
  if (empty.getType() != init.getType())
    empty =
        tensor::CastOp::create(rewriter, op.getLoc(), init.getType(), empty);

  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  auto gemm = GemmOp::create(rewriter, op.getLoc(), left, right, extras, empty,
                             maps, llvm::to_vector_of<int64_t>(reductions),
                             isUnsigned(lhs), isUnsigned(rhs));
  gemm.setScheduleAttr(getUserSchedule(op));
  createEpilogue(rewriter, gemm, *summand);
  rewriter.replaceOp(op, gemm);
  return success();
}

void fuse::populateLinalgToFusePatterns(RewritePatternSet &patterns,
                                        const ControlConversionFn &control) {
  addRewrite(patterns, nullptr, [=](Operation *any, PatternRewriter &rewriter) {
    auto op = dyn_cast<linalg::LinalgOp>(any);
    return success(op && op.hasPureTensorSemantics() &&
                   (!control || control(op)) &&
                   (succeeded(raiseContraction(op, rewriter)) ||
                    succeeded(widenSum(op, rewriter))));
  });
  // Pads, reshapes and transposes, which then fold into the kernels around
  // them.
  addRewrite<linalg::PackOp>(
      patterns, control, [](linalg::PackOp op, PatternRewriter &rewriter) {
        return LogicalResult(linalg::lowerPack(rewriter, op));
      });
  addRewrite<linalg::UnPackOp>(
      patterns, control, [](linalg::UnPackOp op, PatternRewriter &rewriter) {
        return LogicalResult(linalg::lowerUnPack(rewriter, op));
      });
}

namespace {
///   %y = linalg.matmul ins(%a, %b) outs(%c)
///
/// becomes
///
///   %y = fuse.gemm ins(%a, %b) extras(%c) outs(%empty) { %sum + %extra }
struct ConvertLinalgToFusePass
    : fuse::impl::ConvertLinalgToFuseBase<ConvertLinalgToFusePass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    if (!memrefs)
      populateLinalgToFusePatterns(patterns);
    else
      addRewrite(patterns, nullptr,
                 [](Operation *any, PatternRewriter &rewriter) {
                   auto op = dyn_cast<linalg::LinalgOp>(any);
                   return success(op && op.hasPureBufferSemantics() &&
                                  succeeded(raiseContraction(op, rewriter)));
                 });
    walkAndApplyPatterns(getOperation(), std::move(patterns));

    // The fills that became unused would look like work left to fuse.
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (op->getNumResults() != 0 && isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace
