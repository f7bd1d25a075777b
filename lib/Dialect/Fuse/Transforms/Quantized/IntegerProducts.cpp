//===- IntegerProducts.cpp - Decoding after the sum -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Decoding.h"
#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

/// So many products of two differences of bytes fit an i32.
static constexpr int64_t kMaxExactTerms = INT32_MAX / (255 * 255);

/// The form of a factor of bytes whose parameters stay the same along the sum.
static std::optional<AffineDecoding> matchBytes(const Kernel &kernel,
                                                unsigned factor) {
  auto gemm = cast<GemmOp>(kernel.getOp());
  AffineMap stored = kernel.getMaps()[factor];
  for (unsigned loop : kernel.getVaryingLoops(kernel.getIdentityMap()))
    if (gemm.isReductionLoop(loop) &&
        (!stored.isFunctionOfDim(loop) ||
         llvm::any_of(gemm.getParameters(factor), [&](OpOperand &parameter) {
           return kernel.getMap(parameter).isFunctionOfDim(loop);
         })))
      return std::nullopt;
  return getElementTypeOrSelf(gemm->getOperand(factor)).isInteger(8)
             ? AffineDecoding::match(gemm, factor)
             : std::nullopt;
}

/// Lets the epilogue see a factor's parameters, and returns their elements.
static SmallVector<Value> passParameters(RewriterBase &rewriter, GemmOp gemm,
                                         unsigned factor) {
  SmallVector<IndexedValue> reads = getFactorReads(gemm, factor);
  return llvm::map_to_vector(
      llvm::drop_begin(reads), [&](IndexedValue read) -> Value {
        SmallVector<AffineExpr> loops(
            rewriter.getMultiDimIdentityMap(gemm.getNumLoops()).getResults());
        for (int64_t loop : gemm.getReductionLoops())
          loops[loop] = rewriter.getAffineConstantExpr(0);
        return appendInput(rewriter, gemm,
                           {read.value, read.map.replaceDimsAndSymbols(
                                            loops, {}, loops.size(), 0)});
      });
}

/// Gives the epilogue the sum of each row or column of a factor's bytes.
static Value passLineSums(RewriterBase &rewriter, GemmOp gemm, unsigned factor,
                          bool isUnsigned) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm, rewriter.getListener());
  auto [stored, map] = getFactorReads(gemm, factor).front();
  Sizes sizes = getSizes(stored), kept;
  SmallVector<AffineExpr> own, loops;
  SmallVector<utils::IteratorType> kinds;
  for (auto [dim, expr, size] : llvm::enumerate(map.getResults(), sizes)) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    bool isSummed = !loop || gemm.isReductionLoop(loop.getPosition());
    kinds.push_back(isSummed ? utils::IteratorType::reduction
                             : utils::IteratorType::parallel);
    if (isSummed)
      continue;
    kept.push_back(size);
    own.push_back(b.getAffineDimExpr(dim));
    loops.push_back(loop);
  }
  Value empty = tensor::EmptyOp::create(
      b, materializeSizes(b, b.getLoc(), kept), b.getI32Type());
  Value zeros =
      linalg::FillOp::create(
          b, arith::ConstantIntOp::create(b, 0, 32).getResult(), empty)
          .getResult(0);
  auto sums = linalg::GenericOp::create(
      b, zeros.getType(), stored, zeros,
      ArrayRef{b.getMultiDimIdentityMap(sizes.size()),
               AffineMap::get(sizes.size(), 0, own, b.getContext())},
      kinds, [&](OpBuilder &body, Location loc, ValueRange scalars) {
        Value term = convertScalarToDtype(body, loc, scalars[0],
                                          scalars[1].getType(), isUnsigned);
        linalg::YieldOp::create(
            body, loc,
            arith::AddIOp::create(body, loc, scalars[1], term).getResult());
      });
  return appendInput(
      rewriter, gemm,
      {sums.getResult(0),
       AffineMap::get(gemm.getNumLoops(), 0, loops, b.getContext())});
}

/// The number of terms in each sum, as an i32.
static Value countTerms(RewriterBase &rewriter, GemmOp gemm) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm, rewriter.getListener());
  OpFoldResult count = b.getIndexAttr(1);
  for (int64_t loop : gemm.getReductionLoops())
    count = multiplySizes(
        b, b.getLoc(), count,
        KernelView(gemm).getLoopSize(loop).materialize(b, b.getLoc()));
  return b.createOrFold<arith::IndexCastOp>(
      b.getI32Type(), getValueOrCreateConstantIndexOp(b, b.getLoc(), count));
}

/// Makes the sum a `type`, from which `finish` computes what it was before.
static void
finishSum(RewriterBase &rewriter, GemmOp gemm, Type type,
          function_ref<Value(ImplicitLocOpBuilder &, Value)> finish) {
  Value sum = gemm.getBody()->getArgument(0);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(sum.getUses()));
  sum.setType(type);
  auto b = ImplicitLocOpBuilder::atBlockBegin(gemm.getLoc(), gemm.getBody(),
                                              rewriter.getListener());
  Value finished = finish(b, sum);
  for (OpOperand *use : uses)
    use->set(finished);
}

static GemmOp dropDecoder(RewriterBase &rewriter, GemmOp gemm, unsigned factor,
                          bool isUnsigned) {
  return replaceFactor(rewriter, gemm, factor,
                       getFactorReads(gemm, factor).front(), nullptr,
                       isUnsigned);
}

/// Multiplies the bytes of two quantized factors, and decodes their sum.
///
///   fuse.gemm ins(%a, %b) { %sum }
///     decode_lhs { (%a - %za) * %sa } decode_rhs { (%b - %zb) * %sb }
///
/// becomes
///
///   fuse.gemm ins(%a, %b) extras(<sums of %a>, <sums of %b>) {
///     sitofp (%sum - %za * %bs - %zb * (%as - K * %za)) * (%sa * %sb)
///   }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult multiplyIntegers(const Kernel &kernel,
                                      PatternRewriter &rewriter,
                                      Decline decline) {
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  if (!gemm || gemm.getDecoders().empty() || gemm.getScheduleAttr())
    return decline("it is no gemm with decoders, and without a schedule");
  std::optional<AffineDecoding> lhs = matchBytes(kernel, 0),
                                rhs = matchBytes(kernel, 1);
  if (!lhs || !rhs)
    return decline("a factor is not bytes with one scale for each sum");
  Type type = gemm.getAccumulatorType(), word = rewriter.getI32Type();
  double terms = 1;
  for (int64_t loop : gemm.getReductionLoops())
    terms *= static_cast<double>(kernel.getLoopRange(loop).most);
  // A sum of i32 wraps in the same way, whatever its terms.
  if (type != word && (terms > kMaxExactTerms || !lhs->isZeroStorable() ||
                       !rhs->isZeroStorable()))
    return decline("the sum might not fit an i32");

  SmallVector<Value> left = passParameters(rewriter, gemm, 0),
                     right = passParameters(rewriter, gemm, 1);
  Value columnSum = lhs->hasZero()
                        ? passLineSums(rewriter, gemm, 1, rhs->isUnsigned())
                        : nullptr;
  Value rowSum = rhs->hasZero()
                     ? passLineSums(rewriter, gemm, 0, lhs->isUnsigned())
                     : nullptr;
  Value count = columnSum && rowSum ? countTerms(rewriter, gemm) : nullptr;
  finishSum(
      rewriter, gemm, word, [&](ImplicitLocOpBuilder &b, Value sum) -> Value {
        ArithBuilder arith(b, b.getLoc());
        if (columnSum)
          sum = arith.sub(sum,
                          arith.mul(lhs->createZero(b, left, word), columnSum));
        if (count)
          rowSum = arith.sub(rowSum,
                             arith.mul(lhs->createZero(b, left, word), count));
        if (rowSum)
          sum = arith.sub(sum,
                          arith.mul(rhs->createZero(b, right, word), rowSum));
        sum = convertScalarToDtype(b, b.getLoc(), sum, type,
                                   /*isUnsignedCast=*/false);
        if (!lhs->hasScale() && !rhs->hasScale())
          return sum;
        Value scale = lhs->createScale(b, left, type);
        return arith.mul(sum, b.createOrFold<arith::MulFOp>(
                                  scale, rhs->createScale(b, right, type)));
      });
  dropDecoder(rewriter, dropDecoder(rewriter, gemm, 0, lhs->isUnsigned()), 1,
              rhs->isUnsigned());
  return success();
}

/// Scales the sum instead of each of its terms.
///
///   fuse.gemm ins(%x, %q) { %sum } decode_rhs { sitofp %q * %scale }
///
/// becomes
///
///   fuse.gemm ins(%x, %q) { %sum * %scale }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult scaleSum(const Kernel &kernel, PatternRewriter &rewriter,
                              Decline decline) {
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  if (!gemm || gemm.getScheduleAttr() || !gemm.getAccumulatorType().isF32())
    return decline("it is no gemm of f32 without a schedule");
  for (unsigned factor : {0, 1}) {
    std::optional<AffineDecoding> affine =
        gemm.getDecoder(factor) ? matchBytes(kernel, factor) : std::nullopt;
    if (!affine || affine->hasZero())
      continue;
    SmallVector<Value> parameters = passParameters(rewriter, gemm, factor);
    finishSum(rewriter, gemm, gemm.getAccumulatorType(),
              [&](ImplicitLocOpBuilder &b, Value sum) {
                return b.createOrFold<arith::MulFOp>(
                    sum, affine->createScale(b, parameters, sum.getType()));
              });
    dropDecoder(rewriter, gemm, factor, affine->isUnsigned());
    return success();
  }
  return decline(
      "no factor is bytes with one scale for each sum, and no zero point");
}

/// Gives each pixel a multiple of four bytes, since instructions take so many
/// at once. Otherwise every window would have to be copied.
///
///   fuse.gemm ins(fuse.window (tensor.pad %image : 9x9x3), %weights : 8x3x3x3)
///
/// becomes
///
///   fuse.gemm ins(fuse.window (tensor.pad %image : 9x9x4),
///                 tensor.pad %weights { 0 } : 8x4x3x3)
///
/// Lowers: the number of factors that are copied.
static LogicalResult padChannels(const Kernel &kernel, OpOperand &operand,
                                 PatternRewriter &rewriter, Decline decline) {
  constexpr int64_t kGroup = 4;
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  auto window = operand.get().getDefiningOp<WindowOp>();
  unsigned factor = operand.getOperandNumber();
  if (!gemm || factor >= 2 || !window || !window->hasOneUse() ||
      gemm.getScheduleAttr() || !gemm.getDecoders().empty() ||
      !gemm.getDecodedType(0).isInteger(8) ||
      !gemm.getDecodedType(1).isInteger(8))
    return decline("it is not the windows of a product of bytes");
  Value image = window.getInput();
  int64_t rank = llvm::size(getShapeOf(image)),
          channels = rank == 0 ? 0 : getShapeOf(image).back();
  if (channels <= 1 || channels % kGroup == 0 ||
      llvm::is_contained(window.getAxes(), rank - 1))
    return decline(
        "its pixels have whole groups of channels, or an unknown number");
  auto loop =
      dyn_cast<AffineDimExpr>(kernel.getMap(operand).getResult(rank - 1));
  IndexedValue weights = kernel.getAccess(gemm->getOpOperand(1 - factor));
  if (!loop || !gemm.isReductionLoop(loop.getPosition()) ||
      !weights.map.isFunctionOfDim(loop.getPosition()) ||
      !getConstantBehindReshapes(weights.value))
    return decline("constant weights do not sum over its channels");

  ImplicitLocOpBuilder b(window.getLoc(), window, rewriter.getListener());
  int64_t padded = llvm::alignTo(channels, kGroup);
  SmallVector<OpFoldResult> low(rank, b.getIndexAttr(0)), high = low;
  Value filler = arith::ConstantOp::create(b, b.getI8IntegerAttr(0));
  // The new channels may hold anything, so one padding can do for both.
  if (auto pad = image.getDefiningOp<tensor::PadOp>();
      pad && pad.getConstantPaddingValue() &&
      !pad->isAncestor(
          pad.getConstantPaddingValue().getParentBlock()->getParentOp()) &&
      pad.getStaticHigh().back() == 0) {
    image = pad.getSource();
    low = pad.getMixedLowPad();
    high = pad.getMixedHighPad();
    filler = pad.getConstantPaddingValue();
  }
  high.back() = b.getIndexAttr(padded - channels);
  auto widen = [&](RankedTensorType type) -> RankedTensorType {
    SmallVector<int64_t> shape(type.getShape());
    shape[rank - 1] = padded;
    return type.clone(shape);
  };
  image = tensor::PadOp::create(b, widen(window.getInput().getType()), image,
                                low, high, filler);
  rewriter.modifyOpInPlace(window, [&] {
    window.getInputMutable().set(image);
    window.getResult().setType(widen(window.getType()));
  });
  b.setInsertionPoint(gemm);
  Value zeroed = padLoop(b, weights, loop.getPosition(), padded);
  rewriter.modifyOpInPlace(gemm, [&] { gemm->setOperand(1 - factor, zeroed); });
  return success();
}

void fuse::populateIntegerProductPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "multiplyIntegers", KernelRewrite(multiplyIntegers),
             kOperandBenefit, nullptr);
  addPattern(patterns, "padChannels", padChannels, kEpilogueBenefit, nullptr);
  addPattern(patterns, "scaleSum", KernelRewrite(scaleSum), kEpilogueBenefit,
             nullptr);
}
