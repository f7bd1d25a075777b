//===- NarrowReaders.cpp - Other readers of quantized tensors -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "Dialect/Fuse/Transforms/Quantized/DecodedTensor.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"
#include "Support/Reindex.h"
#include "Support/Rewriting.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

/// Whether each window of `op` has an element that `pad` did not add.
static bool reachesImage(linalg::LinalgOp op, tensor::PadOp pad) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  SmallVector<unsigned> places;
  op.getReductionDims(places);
  AffineMap map = op.getIndexingMapsArray().front();
  for (unsigned dim : llvm::seq(map.getNumResults())) {
    int64_t low = pad.getStaticLow()[dim], high = pad.getStaticHigh()[dim];
    auto covers = [&](unsigned loop) {
      SmallVector<int64_t> step(sizes.size(), 0);
      step[loop] = 1;
      return map.compose(step)[dim] == 1 && sizes[loop] > std::max(low, high);
    };
    if (low < 0 || high < 0 ||
        (low + high != 0 && llvm::none_of(places, covers)))
      return false;
  }
  return true;
}

/// Takes the maximum of the integers themselves.
///
///   %x = linalg.generic ins(%q) { (%q - 3) * 0.5 }
///   %y = linalg.pooling_nhwc_max ins(tensor.pad %x { -inf })
///
/// becomes
///
///   %p = <the same pooling> ins(tensor.pad %q { -128 })
///   %y = linalg.generic ins(%p) { (%p - 3) * 0.5 }
///
/// Lowers: the number of scalar ops that run.
static LogicalResult maximizeIntegers(linalg::LinalgOp op,
                                      PatternRewriter &rewriter) {
  Block &body = *op.getBlock();
  auto larger =
      body.getTerminator()->getOperand(0).getDefiningOp<arith::MaximumFOp>();
  auto fill = op.getDpsInits().front().getDefiningOp<linalg::FillOp>();
  if (op->getNumResults() != 1 || !larger || !llvm::hasNItems(body, 2) ||
      !fill || !matchPattern(fill.value(), m_NegInfFloat()) ||
      !llvm::is_contained(larger->getOperands(), body.getArguments().back()) ||
      !llvm::is_contained(larger->getOperands(), body.getArgument(0)))
    return rewriter.notifyMatchFailure(op,
                                       "it is no maximum of its first input");
  std::optional<DecodedTensor> decoded =
      DecodedTensor::match(op->getOperand(0), /*isMaximized=*/true);
  std::optional<AffineDecoding> affine =
      decoded ? AffineDecoding::match(decoded->getDecoder()) : std::nullopt;
  if (!affine || !affine->isScalePositive() ||
      decoded->getDecoder().getNumArguments() != 1)
    return rewriter.notifyMatchFailure(
        op, "its input does not rise with stored integers");
  // The maximum of nothing is minus infinity, which no integer stands for.
  SmallVector<unsigned> places;
  op.getReductionDims(places);
  if (llvm::any_of(
          places,
          [&](unsigned loop) { return op.getStaticLoopRanges()[loop] <= 0; }) ||
      llvm::any_of(llvm::enumerate(decoded->getViews()), [&](auto view) {
        auto pad = dyn_cast<tensor::PadOp>(view.value());
        return pad && (view.index() != 0 || !reachesImage(op, pad));
      }))
    return rewriter.notifyMatchFailure(op, "a window may be empty");

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> inputs = op.getDpsInputs();
  IndexedValue stored = decoded->createReads(b, maps.front()).front();
  inputs.front() = stored.value;
  maps.front() = stored.map;
  Type element = getElementTypeOrSelf(stored.value);
  auto kind = affine->isUnsigned() ? arith::AtomicRMWKind::maxu
                                   : arith::AtomicRMWKind::maxs;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value empty = b.createOrFold<tensor::CastOp>(
      type.clone(element),
      tensor::EmptyOp::create(
          b, materializeSizes(b, b.getLoc(), getSizes(fill.output())),
          element));
  Value lowest =
      linalg::FillOp::create(
          b, arith::getIdentityValue(kind, element, b, b.getLoc()), empty)
          .getResult(0);
  auto maxima = linalg::GenericOp::create(
      b, lowest.getType(), inputs, lowest, maps, op.getIteratorTypesArray(),
      [&](OpBuilder &inner, Location loc, ValueRange scalars) {
        linalg::YieldOp::create(inner, loc,
                                arith::getReductionOp(kind, inner, loc,
                                                      scalars.back(),
                                                      scalars.front()));
      });
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, type, maxima.getResults(),
      createEmptyLike(b, b.getLoc(), fill.output()),
      SmallVector(2, b.getMultiDimIdentityMap(type.getRank())),
      SmallVector(type.getRank(), utils::IteratorType::parallel),
      [&](OpBuilder &inner, Location loc, ValueRange scalars) {
        linalg::YieldOp::create(
            inner, loc,
            cloneDecoder(inner, decoded->getDecoder(), scalars.front()));
      });
  return success();
}

/// Decodes an input in the kernel that reads it. Otherwise the decoding would
/// fuse with the kernel before it, and floats would pass between the two.
///
///   %x = linalg.generic ins(%q) { (%q - 3) * 0.5 }
///   %y = linalg.generic ins(%x, %r) { %x + %r }
///
/// becomes
///
///   %y = linalg.generic ins(%q, %r) { (%q - 3) * 0.5 + %r }
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult decodeInReader(linalg::LinalgOp op,
                                    PatternRewriter &rewriter) {
  constexpr int64_t kMaxInputs = 24, kMaxOps = 128;
  if (op.getNumDpsInputs() >= kMaxInputs ||
      !llvm::hasNItemsOrLess(*op.getBlock(), kMaxOps) ||
      llvm::hasSingleElement(*op.getBlock()))
    return rewriter.notifyMatchFailure(
        op, "it only moves data, or is large already");
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap map = op.getMatchingIndexingMap(input);
    std::optional<DecodedTensor> decoded =
        op.payloadUsesValueFromOperand(input)
            ? DecodedTensor::match(input->get())
            : std::nullopt;
    // A constant may yet fold, and a broadcast would repeat the work.
    if (!decoded || getConstantBehindReshapes(decoded->getStored()) ||
        llvm::any_of(
            getUnusedDimsBitVector({map}).set_bits(),
            [&](unsigned loop) { return op.getStaticLoopRanges()[loop] != 1; }))
      continue;

    unsigned number = input->getOperandNumber();
    auto generic = dyn_cast<linalg::GenericOp>(op.getOperation());
    if (!generic)
      return linalg::generalizeNamedOp(rewriter, op);
    ImplicitLocOpBuilder b(decoded->getLoc(), rewriter);
    SmallVector<IndexedValue> reads = decoded->createReads(b, map);
    BlockArgument argument = generic.getBody()->getArgument(number);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(argument.getUses()));
    SmallVector<Value> elements = {argument};
    for (IndexedValue parameter : llvm::drop_begin(reads))
      elements.push_back(appendInput(rewriter, generic, parameter));
    rewriter.modifyOpInPlace(generic, [&] {
      SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
      maps[number] = reads.front().map;
      generic.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
      generic->setOperand(number, reads.front().value);
      generic->setLoc(fuseLocations({decoded->getLoc(), generic.getLoc()}));
      argument.setType(getElementTypeOrSelf(reads.front().value));
      b.setInsertionPointToStart(generic.getBody());
      Value scalar = cloneDecoder(b, decoded->getDecoder(), elements);
      for (OpOperand *use : uses)
        use->set(scalar);
    });
    return success();
  }
  return rewriter.notifyMatchFailure(
      op, "no input is decoded from narrower integers");
}

/// Decodes only the elements that a gather takes.
///
///   %table = linalg.generic ins(%q, %scales[i]) { sitofp %q * %scale }
///   %x = tensor.extract %table[%i, %j]
///
/// becomes
///
///   %x = sitofp (tensor.extract %q[%i, %j]) * (tensor.extract %scales[%i])
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult decodeGathered(tensor::ExtractOp op,
                                    PatternRewriter &rewriter) {
  Value table = op.getTensor();
  // The last block of a table may be short.
  if (auto slice = table.getDefiningOp<tensor::ExtractSliceOp>();
      slice && slice.hasZeroOffset() && slice.hasUnitStride() &&
      slice.getSourceType().getRank() == slice.getType().getRank())
    table = slice.getSource();
  Value source = skipReshapes(table);
  std::optional<DecodedTensor> decoded = DecodedTensor::match(source);
  if (!decoded || !decoded->getViews().empty() ||
      (source != table && (ShapedType::isDynamicShape(getShapeOf(source)) ||
                           ShapedType::isDynamicShape(getShapeOf(table)))))
    return rewriter.notifyMatchFailure(
        op, "its table is not decoded from narrower integers");

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<Value> position = reindex(b, op.getIndices(), getShapeOf(table),
                                        getShapeOf(source)),
                     elements;
  for (auto [stored, map] :
       decoded->createReads(b, b.getMultiDimIdentityMap(position.size())))
    elements.push_back(tensor::ExtractOp::create(
        b, stored,
        llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) -> Value {
          auto dim = dyn_cast<AffineDimExpr>(expr);
          return dim ? position[dim.getPosition()]
                     : arith::ConstantIndexOp::create(b, 0);
        })));
  rewriter.replaceOp(op, cloneDecoder(b, decoded->getDecoder(), elements));
  return success();
}

void fuse::populateNarrowReaderPatterns(RewritePatternSet &patterns) {
  addRewrite(patterns, nullptr, [](Operation *any, PatternRewriter &rewriter) {
    auto op = dyn_cast<linalg::LinalgOp>(any);
    return success(op && op->getNumResults() != 0 &&
                   op.hasPureTensorSemantics() &&
                   (succeeded(maximizeIntegers(op, rewriter)) ||
                    succeeded(decodeInReader(op, rewriter))));
  });
  addRewrite<tensor::ExtractOp>(patterns, nullptr, decodeGathered);
}
