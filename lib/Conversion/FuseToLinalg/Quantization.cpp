//===- Quantization.cpp - Blocks, and the quant dialect -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/Quantization.h"

#include "Analysis/Size.h"
#include "Analysis/SizeResolver.h"
#include "Conversion/FuseToLinalg/Scalars.h"
#include "Dialect/Fuse/IR/Quantizers.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::fuse;

///   %w = fuse.dequantize %q, %scales {blocks = [32]} : 70, 3
///
/// becomes
///
///   %blocks = fuse.reshape (tensor.pad %q) : 96 to 3x32
///   %all = fuse.dequantize %blocks, (fuse.reshape %scales : 3 to 3x1)
///   %w = tensor.extract_slice (fuse.reshape %all : 3x32 to 96)[0] [70]
void fuse::expandBlocks(RewriterBase &rewriter, Operation *op,
                        SmallVectorImpl<Operation *> &created) {
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  SizeResolver resolver(b);
  ArrayRef<int64_t> blocks = op->getAttrOfType<DenseI64ArrayAttr>("blocks");
  auto getValue = [&](OpFoldResult size) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
  };
  auto getType = [&](Value like, ArrayRef<OpFoldResult> sizes) {
    return RankedTensorType::get(decomposeMixedValues(sizes).first,
                                 getElementTypeOrSelf(like));
  };
  auto reshape = [&](Value tensor, ArrayRef<OpFoldResult> sizes) -> Value {
    return created
        .emplace_back(ReshapeOp::create(b, getType(tensor, sizes), tensor,
                                        decomposeMixedValues(sizes).second))
        ->getResult(0);
  };

  Value input = op->getOperand(0);
  SmallVector<OpFoldResult> sizes = resolver.getSizes(input), padded, excess,
                            split;
  for (auto [size, block] : llvm::zip_equal(sizes, blocks)) {
    OpFoldResult length = b.getIndexAttr(block);
    split.push_back(getAsOpFoldResult(
        b.createOrFold<arith::CeilDivUIOp>(getValue(size), getValue(length))));
    padded.push_back(multiplySizes(b, b.getLoc(), split.back(), length));
    excess.push_back(block == 1
                         ? b.getIndexAttr(0)
                         : getAsOpFoldResult(b.createOrFold<arith::SubIOp>(
                               getValue(padded.back()), getValue(size))));
    if (block != 1)
      split.push_back(length);
  }
  SmallVector<OpFoldResult> zeros(sizes.size(), b.getIndexAttr(0)),
      ones(sizes.size(), b.getIndexAttr(1));
  bool isRagged = !areAllConstantIntValue(excess, 0);
  if (isRagged) {
    Type element = getElementTypeOrSelf(input),
         signless = getSignlessType(element);
    Value filler = arith::ConstantOp::create(b, b.getZeroAttr(signless));
    input = createBitcast(
        b,
        tensor::PadOp::create(b, Type(), createBitcast(b, input, signless),
                              zeros, excess, filler),
        element);
  }

  SmallVector<Value> operands = {reshape(input, split)};
  for (Value parameter : op->getOperands().drop_front()) {
    SmallVector<OpFoldResult> own = resolver.getSizes(parameter), shape;
    for (auto [size, block] :
         llvm::zip_equal(own, blocks.take_back(own.size()))) {
      shape.push_back(size);
      if (block != 1)
        shape.push_back(b.getIndexAttr(1));
    }
    operands.push_back(reshape(parameter, shape));
  }
  Value result = op->getResult(0);
  Operation *plain =
      created.emplace_back(clone(b, op, getType(result, split), operands));
  plain->removeAttr("blocks");
  Value all = reshape(plain->getResult(0), padded);
  if (isRagged) {
    Type element = getElementTypeOrSelf(all);
    all = createBitcast(b,
                        tensor::ExtractSliceOp::create(
                            b, createBitcast(b, all, getSignlessType(element)),
                            zeros, sizes, ones),
                        element);
  }
  rewriter.replaceOp(op, b.createOrFold<tensor::CastOp>(result.getType(), all));
}

//===----------------------------------------------------------------------===//
// The quant dialect
//===----------------------------------------------------------------------===//

static quant::QuantizedType getQuantizedType(Value value) {
  return dyn_cast<quant::QuantizedType>(getElementTypeOrSelf(value));
}

static Type getStoredType(quant::QuantizedType type) {
  return IntegerType::get(type.getContext(), type.getStorageTypeIntegralWidth(),
                          type.isSigned() ? IntegerType::Signless
                                          : IntegerType::Unsigned);
}

namespace {
/// The operands and the blocks that a quantized type stands for.
struct Parameters {
  Value scales, zeros;
  DenseI64ArrayAttr blocks;
};
} // namespace

static std::optional<Parameters> createParameters(ImplicitLocOpBuilder &b,
                                                  quant::QuantizedType type,
                                                  RankedTensorType tensor) {
  SmallVector<int64_t> shape, zeros;
  SmallVector<double> scales;
  DenseI64ArrayAttr blocks;
  if (auto whole = dyn_cast<quant::UniformQuantizedType>(type)) {
    scales = {whole.getScale()};
    zeros = {whole.getZeroPoint()};
  } else if (auto axis = dyn_cast<quant::UniformQuantizedPerAxisType>(type)) {
    scales.assign(axis.getScales());
    zeros.assign(axis.getZeroPoints());
    shape.assign(tensor.getRank() - axis.getQuantizedDimension(), 1);
    shape.front() = llvm::size(scales);
  } else if (auto blocked =
                 dyn_cast<quant::UniformQuantizedSubChannelType>(type)) {
    for (const APFloat &scale : blocked.getScales().getValues<APFloat>())
      scales.push_back(FloatAttr::getValueAsDouble(scale));
    for (const APInt &zero : blocked.getZeroPoints().getValues<APInt>())
      zeros.push_back(zero.getSExtValue());
    shape.assign(blocked.getScales().getType().getShape());
    SmallVector<int64_t> sizes(tensor.getRank(), 1);
    for (auto [dim, size] : blocked.getBlockSizeInfo())
      sizes[dim] = size;
    blocks = b.getDenseI64ArrayAttr(sizes);
  } else {
    return std::nullopt;
  }
  auto create = [&](Type element, auto values, auto getAttr) -> Value {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(RankedTensorType::get(shape, element),
                                  llvm::map_to_vector(values, getAttr)));
  };
  return Parameters{create(type.getExpressedType(), scales,
                           [&](double scale) -> Attribute {
                             return b.getFloatAttr(type.getExpressedType(),
                                                   scale);
                           }),
                    create(getStoredType(type), zeros,
                           [&](int64_t zero) {
                             return APInt(64, zero, /*isSigned=*/true)
                                 .trunc(type.getStorageTypeIntegralWidth());
                           }),
                    blocks};
}

/// The value that takes the place of a `quant.qcast`, in the stored type.
static Value createQuantized(ImplicitLocOpBuilder &b, Value input,
                             quant::QuantizedType type,
                             const Parameters &parameters) {
  Type element = getStoredType(type);
  Value rounded = QuantizeOp::create(
      b, cast<ShapedType>(input.getType()).clone(element), input,
      parameters.scales, parameters.zeros, parameters.blocks);
  if (!type.hasStorageTypeBounds())
    return rounded;
  auto bound = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(
               RankedTensorType::get({}, element),
               APInt(element.getIntOrFloatBitWidth(), value, type.isSigned())));
  };
  rounded = MaxOp::create(b, rounded.getType(), rounded,
                          bound(type.getStorageTypeMin()));
  return MinOp::create(b, rounded.getType(), rounded,
                       bound(type.getStorageTypeMax()));
}

///   %q = quant.qcast %x : f32 to !quant.uniform<i8:f32, 0.5:3>
///   %y = quant.dcast %q
///
/// becomes
///
///   %q = fuse.quantize %x, 0.5, 3
///   %y = fuse.dequantize %q, 0.5, 3
LogicalResult fuse::convertQuantCasts(Operation *root) {
  // A value that a host's op makes or takes keeps its type, behind a cast.
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    if (!isa<quant::QuantizeCastOp, quant::DequantizeCastOp>(op))
      return WalkResult::advance();
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Value input = op->getOperand(0), old = op->getResult(0);
    auto tensor = dyn_cast<RankedTensorType>(old.getType());
    bool isDecoding = isa<quant::DequantizeCastOp>(op);
    quant::QuantizedType type = getQuantizedType(isDecoding ? input : old);
    if (!tensor)
      return WalkResult::advance();
    std::optional<Parameters> parameters = createParameters(b, type, tensor);
    if (!parameters || !llvm::is_contained({2U, 4U, 8U, 16U},
                                           type.getStorageTypeIntegralWidth()))
      return op->emitOpError()
             << "cannot be compiled with " << type
             << ": only uniform types of 2, 4, 8 and 16 bits can";
    Type element = getStoredType(type), signless = getSignlessType(element);
    Value converted;
    if (isDecoding) {
      Value stored = createBitcast(
          b,
          b.createOrFold<quant::StorageCastOp>(tensor.clone(signless), input),
          element);
      converted = DequantizeOp::create(b, tensor, stored, parameters->scales,
                                       parameters->zeros, parameters->blocks);
    } else {
      converted = quant::StorageCastOp::create(
          b, tensor,
          createBitcast(b, createQuantized(b, input, type, *parameters),
                        signless));
    }
    old.replaceAllUsesWith(converted);
    op->erase();
    return WalkResult::advance();
  });
  root->walk([](quant::StorageCastOp outer) {
    auto inner = outer.getInput().getDefiningOp<quant::StorageCastOp>();
    if (inner && inner.getInput().getType() == outer.getType())
      outer.replaceAllUsesWith(inner.getInput());
  });
  root->walk<WalkOrder::PostOrder, ReverseIterator>(
      [](quant::StorageCastOp cast) {
        if (cast->use_empty())
          cast.erase();
      });
  return failure(result.wasInterrupted());
}
