//===- Decoders.cpp - The decoders of a gemm ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "Dialect/Fuse/Transforms/Quantized/DecodedTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

SmallVector<IndexedValue> fuse::getFactorReads(GemmOp gemm, unsigned factor) {
  SmallVector<IndexedValue> reads = {
      {gemm->getOperand(factor),
       gemm.getMatchingIndexingMap(&gemm->getOpOperand(factor))}};
  for (OpOperand &parameter : gemm.getParameters(factor))
    reads.push_back({parameter.get(), gemm.getMatchingIndexingMap(&parameter)});
  return reads;
}

GemmOp fuse::replaceFactor(RewriterBase &rewriter, GemmOp gemm, unsigned factor,
                           ArrayRef<IndexedValue> reads, DecodeFn decode,
                           bool isUnsigned) {
  assert((decode || reads.size() == 1) && "only a decoder has parameters");
  SmallVector<IndexedValue> sides[] = {getFactorReads(gemm, 0),
                                       getFactorReads(gemm, 1)};
  sides[factor].assign(reads);
  SmallVector<Value> extras;
  SmallVector<AffineMap> maps = {sides[0].front().map, sides[1].front().map};
  for (ArrayRef<IndexedValue> side : sides) {
    for (auto [parameter, map] : side.drop_front()) {
      extras.push_back(parameter);
      maps.push_back(map);
    }
  }
  llvm::append_range(
      extras, gemm.getExtras().drop_front(gemm.getNumSummedOperands() - 2));
  llvm::append_range(maps, llvm::drop_begin(gemm.getIndexingMapsArray(),
                                            gemm.getNumSummedOperands()));

  ImplicitLocOpBuilder b(gemm.getLoc(), gemm, rewriter.getListener());
  Block *other = gemm.getDecoder(1 - factor);
  auto successor =
      GemmOp::create(b, gemm.getResultTypes(), sides[0].front().value,
                     sides[1].front().value, extras, gemm.getInits(),
                     b.getAffineMapArrayAttr(maps), gemm.getReductionLoops(),
                     factor == 0 ? isUnsigned : gemm.getLhsUnsigned(),
                     factor == 1 ? isUnsigned : gemm.getRhsUnsigned(),
                     gemm.getScheduleAttr(), decode || other ? 2 : 0);
  successor->setDiscardableAttrs(llvm::to_vector(gemm->getDiscardableAttrs()));
  if (decode) {
    Block *decoder = b.createBlock(&successor.getDecoders()[factor]);
    for (IndexedValue read : reads)
      decoder->addArgument(getElementTypeOrSelf(read.value), b.getLoc());
    YieldOp::create(b, decode(b, decoder->getArguments()));
  }
  successor.getEpilogue().takeBody(gemm.getEpilogue());
  if (other)
    successor.getDecoders()[1 - factor].takeBody(*other->getParent());
  rewriter.replaceOp(gemm, successor);
  return successor;
}

Value fuse::scaleInteger(ImplicitLocOpBuilder &b, ValueRange elements) {
  auto toFloat = [&](Value scalar) {
    return convertScalarToDtype(b, b.getLoc(), scalar, b.getF32Type(),
                                /*isUnsignedCast=*/false);
  };
  Value integer = toFloat(elements[0]);
  return arith::MulFOp::create(b, integer, toFloat(elements[1]));
}

Value fuse::padLoop(ImplicitLocOpBuilder &b, IndexedValue access, unsigned loop,
                    int64_t size) {
  std::optional<unsigned> dim =
      access.map.getResultPosition(b.getAffineDimExpr(loop));
  ArrayRef<int64_t> shape = getShapeOf(access.value);
  if (!dim || shape[*dim] == size)
    return access.value;
  SmallVector<OpFoldResult> low(shape.size(), b.getIndexAttr(0)), high = low;
  high[*dim] = b.getIndexAttr(size - shape[*dim]);
  Value zero = arith::ConstantOp::create(
      b, b.getZeroAttr(getElementTypeOrSelf(access.value)));
  return tensor::PadOp::create(b, Type(), access.value, low, high, zero);
}

/// The gemm whose decoders may grow to compute `operand`. A user's schedule was
/// made for the factors as they are.
static GemmOp getOpenGemm(OpOperand &operand) {
  auto gemm = dyn_cast<GemmOp>(operand.getOwner());
  return gemm && !gemm.getScheduleAttr() &&
                 operand.getOperandNumber() < gemm.getNumSummedOperands()
             ? gemm
             : nullptr;
}

bool fuse::wantsDecoder(OpOperand &operand) {
  return getOpenGemm(operand) &&
         DecodedTensor::isDecoded(skipReshapes(operand.get()));
}

/// Whether a factor is stored in bytes, or is about to be.
static bool hasBytes(GemmOp gemm, unsigned factor) {
  Value stored = gemm->getOperand(factor);
  if (std::optional<DecodedTensor> decoded = DecodedTensor::match(stored))
    stored = decoded->getStored();
  return getElementTypeOrSelf(stored).isInteger(8);
}

/// Decodes a factor, or a parameter of one, in the gemm.
///
///   %w = linalg.generic ins(%q[n, g, i], %scales[n, g]) { sitofp %q * %scale }
///   %y = fuse.gemm ins(%x, %w)
///
/// becomes
///
///   %y = fuse.gemm ins(%x, %q) extras(%scales)
///          decode_rhs { sitofp %q * %scale }
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult absorbDecoder(const Kernel &kernel, OpOperand &operand,
                                   PatternRewriter &rewriter, Decline decline) {
  constexpr size_t kMaxSummedOperands = 16;
  GemmOp gemm = getOpenGemm(operand);
  if (!gemm || kernel.getFactors().size() >= kMaxSummedOperands)
    return decline("it is no factor of a gemm that may take more");
  std::optional<DecodedTensor> decoded = DecodedTensor::match(operand.get());
  if (!decoded)
    return decline("it is not decoded from narrower integers");
  unsigned number = operand.getOperandNumber(),
           firstOfRhs = 2 + gemm.getParameters(0).size();
  unsigned factor = number < 2 ? number : number >= firstOfRhs;
  if (decoded->isImage() &&
      !(getElementTypeOrSelf(decoded->getStored()).isInteger(8) &&
        hasBytes(gemm, 1 - factor)))
    return decline("each element would be decoded for every window, and then "
                   "multiplied as a float");

  ImplicitLocOpBuilder b(decoded->getLoc(), gemm, rewriter.getListener());
  SmallVector<IndexedValue> reads = getFactorReads(gemm, factor),
                            added =
                                decoded->createReads(b, kernel.getMap(operand));
  size_t position =
             number < 2 ? 0 : number + 1 - (factor == 0 ? 2 : firstOfRhs),
         numOld = reads.size();
  reads[position] = added.front();
  llvm::append_range(reads, llvm::drop_begin(added));
  gemm->setLoc(fuseLocations({decoded->getLoc(), gemm.getLoc()}));
  replaceFactor(
      rewriter, gemm, factor, reads,
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        SmallVector<Value> old(elements.take_front(numOld)),
            own = {old[position]};
        llvm::append_range(own, elements.drop_front(numOld));
        old[position] = cloneDecoder(body, decoded->getDecoder(), own);
        Block *rest = gemm.getDecoder(factor);
        return rest ? cloneDecoder(body, *rest, old) : old.front();
      },
      gemm.isUnsigned(factor));
  return success();
}

/// Sums over all of a factor's last block, whose end the other factor cancels.
///
///   %w = tensor.extract_slice (<3x32 decoded, as 96>)[0] [70]
///   %y = fuse.gemm ins(%x : ?x70, %w)
///
/// becomes
///
///   %y = fuse.gemm ins(tensor.pad %x : ?x96, <3x32 decoded, as 96>)
///
/// Lowers: the number of ops between a decoded operand and its source.
static LogicalResult sumWholeBlocks(const Kernel &kernel, OpOperand &operand,
                                    PatternRewriter &rewriter,
                                    Decline decline) {
  GemmOp gemm = getOpenGemm(operand);
  auto slice = operand.get().getDefiningOp<tensor::ExtractSliceOp>();
  if (!gemm || !gemm.getDecoders().empty() || !slice ||
      !slice.hasZeroOffset() || !slice.hasUnitStride() ||
      !slice.getType().hasStaticShape() ||
      slice.getType().getRank() != slice.getSourceType().getRank())
    return decline("it is not the start of a tensor, in a plain gemm");
  auto blocks = slice.getSource().getDefiningOp<tensor::CollapseShapeOp>();
  if (!blocks || !blocks.getType().hasStaticShape() ||
      !DecodedTensor::isDecoded(skipReshapes(blocks)))
    return decline("it is not decoded in blocks");

  ArrayRef<int64_t> whole = blocks.getType().getShape(),
                    part = slice.getType().getShape();
  unsigned dim = llvm::mismatch(whole, part).first - whole.begin(),
           factor = operand.getOperandNumber();
  if (dim == whole.size() ||
      whole.drop_front(dim + 1) != part.drop_front(dim + 1))
    return decline("it is not cut along one dimension");
  ReassociationIndices group = blocks.getReassociationIndices()[dim];
  auto loop = dyn_cast<AffineDimExpr>(kernel.getMap(operand).getResult(dim));
  IndexedValue other = kernel.getAccess(gemm->getOpOperand(1 - factor));
  std::optional<unsigned> otherDim =
      loop ? other.map.getResultPosition(loop) : std::nullopt;
  if (!otherDim || getShapeOf(other.value)[*otherDim] != part[dim] ||
      !gemm.isReductionLoop(loop.getPosition()) ||
      whole[dim] - part[dim] >= blocks.getSrcType().getDimSize(group.back()))
    return decline("it leaves out more than the end of the sum's last block");

  ImplicitLocOpBuilder b(gemm.getLoc(), rewriter);
  Value padded = padLoop(b, other, loop.getPosition(), whole[dim]);
  rewriter.modifyOpInPlace(gemm, [&] { gemm->setOperand(1 - factor, padded); });
  kernel.setAccess(rewriter, operand, {blocks, kernel.getMap(operand)});
  return success();
}

void fuse::populateAbsorbDecoderPatterns(RewritePatternSet &patterns) {
  addPattern(patterns, "sumWholeBlocks", sumWholeBlocks, kNormalizeBenefit,
             nullptr);
  addPattern(patterns, "absorbDecoder", absorbDecoder, kOperandBenefit,
             nullptr);
  populateFoldReshapePatterns(
      patterns, [](OpOperand *operand) { return wantsDecoder(*operand); });
}
