//===- LinalgToFuse.cpp - Linalg contractions to fuse.gemm ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/LinalgToFuse/WidenSums.h"
#include "Conversion/UserSchedule.h"
#include "Conversion/Windows/Windows.h"
#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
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

namespace {
/// An input of a linalg op whose elements are multiplied.
struct Factor {
  OpOperand *operand;
  bool isUnsigned;
};
} // namespace

static bool isGemmElement(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         type.isSignlessInteger();
}

/// Matches an element of an input of `op`, extended or not.
static std::optional<Factor> matchFactor(linalg::LinalgOp op, Value value) {
  Operation *extension = value.getDefiningOp();
  if (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(extension))
    value = extension->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getOwner() != op.getBlock())
    return std::nullopt;
  OpOperand *operand = op.getMatchingOpOperand(argument);
  if (!op.isDpsInput(operand))
    return std::nullopt;
  return Factor{operand, isa_and_present<arith::ExtUIOp>(extension)};
}

/// Matches a body that yields `init + lhs * rhs`, in any order of operands.
static std::optional<std::pair<Factor, Factor>> matchBody(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  Value init = body->getArguments().back();
  Operation *add = body->getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(add) ||
      !llvm::is_contained(add->getOperands(), init))
    return std::nullopt;
  Operation *mul =
      add->getOperand(add->getOperand(0) == init ? 1 : 0).getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp>(mul))
    return std::nullopt;
  std::optional<Factor> lhs = matchFactor(op, mul->getOperand(0));
  std::optional<Factor> rhs = matchFactor(op, mul->getOperand(1));
  if (!lhs || !rhs || lhs->operand == rhs->operand)
    return std::nullopt;
  if (rhs->operand->getOperandNumber() == 0)
    std::swap(lhs, rhs);
  return std::pair(*lhs, *rhs);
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

static void createEpilogue(OpBuilder &builder, GemmOp gemm) {
  OpBuilder::InsertionGuard guard(builder);
  Location loc = gemm.getLoc();
  Type resultType = getElementTypeOrSelf(gemm.getResult(0));
  Type sumType = getAccumulatorType(resultType);
  Block *body = builder.createBlock(&gemm.getEpilogue(), {}, sumType, loc);
  auto convert = [&](Value value, Type type) {
    return convertScalarToDtype(builder, loc, value, type,
                                /*isUnsignedCast=*/false);
  };
  Value sum = body->getArgument(0);
  if (!gemm.getExtras().empty())
    sum = ArithBuilder(builder, loc)
              .add(sum, convert(body->addArgument(resultType, loc), sumType));
  YieldOp::create(builder, loc, convert(sum, resultType));
}

static LogicalResult raiseContraction(linalg::LinalgOp op,
                                      PatternRewriter &rewriter) {
  if (op.getNumDpsInputs() != 2 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() == 0)
    return rewriter.notifyMatchFailure(op, "does not reduce two inputs to one");
  if (!llvm::all_of(op->getOperandTypes(), [](Type type) {
        auto tensor = dyn_cast<RankedTensorType>(type);
        return tensor && !tensor.getEncoding() &&
               isGemmElement(tensor.getElementType());
      }))
    return rewriter.notifyMatchFailure(op, "has a type that a gemm lacks");
  std::optional<std::pair<Factor, Factor>> factors = matchBody(op);
  if (!factors || !isMemoryEffectFree(op))
    return rewriter.notifyMatchFailure(op, "is not just a sum of products");
  auto [lhs, rhs] = *factors;
  if (!matchImage(op, rhs.operand, lhs.operand).slides.empty())
    std::swap(lhs, rhs);
  Image image = matchImage(op, lhs.operand, rhs.operand);
  SmallVector<AffineMap> maps = {image.map,
                                 op.getMatchingIndexingMap(rhs.operand),
                                 op.getIndexingMapsArray().back()};
  OpOperand *operands[] = {lhs.operand, rhs.operand, op.getDpsInitOperand(0)};
  if (!llvm::all_of(llvm::seq(3), [&](int index) {
        return hasGemmMap(op, *operands[index], maps[index]);
      }))
    return rewriter.notifyMatchFailure(op, "has a map that a gemm cannot have");
  if (!storesEachSumOnce(op))
    return rewriter.notifyMatchFailure(op, "does not store each sum once");

  Value init = op.getDpsInits().front();
  Value left = image.tensor, right = rhs.operand->get();
  if (!image.slides.empty()) {
    ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
    absorbPadding(builder, image);
    SizeResolver resolver(builder);
    std::tie(left, maps[0]) = createWindows(
        builder, resolver, image, maps[1],
        resolver.getLoopSizes(op->getOperands(), op.getIndexingMapsArray()));
  }
  SmallVector<Value, 1> extras;
  if (!isAllZeros(init)) {
    extras.push_back(init);
    maps.push_back(maps.back());
  }
  Value empty = tensor::EmptyOp::create(rewriter, op.getLoc(),
                                        SizeResolver(rewriter).getSizes(init),
                                        getElementTypeOrSelf(init));
  if (empty.getType() != init.getType())
    empty =
        tensor::CastOp::create(rewriter, op.getLoc(), init.getType(), empty);

  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  auto gemm = GemmOp::create(rewriter, op.getLoc(), left, right, extras, empty,
                             maps, llvm::to_vector_of<int64_t>(reductions),
                             lhs.isUnsigned, rhs.isUnsigned);
  gemm.setScheduleAttr(getUserSchedule(op));
  createEpilogue(rewriter, gemm);
  rewriter.replaceOp(op, gemm);
  return success();
}

void fuse::populateLinalgToFusePatterns(RewritePatternSet &patterns,
                                        const ControlConversionFn &control) {
  addRewrite(patterns, nullptr, [=](Operation *any, PatternRewriter &rewriter) {
    auto op = dyn_cast<linalg::LinalgOp>(any);
    return success(op && (!control || control(op)) &&
                   (succeeded(raiseContraction(op, rewriter)) ||
                    succeeded(widenSum(op, rewriter))));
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
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateLinalgToFusePatterns(patterns);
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
