//===- DecodedTensor.cpp - Tensors that are cheap to compute again --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Quantized/DecodedTensor.h"

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

// These bound the code of a decoder, and the search for one.
static constexpr unsigned kMaxKernels = 8, kMaxKernelOps = 16, kMaxViews = 8;

static bool isDecoderElement(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         type.isSignlessInteger();
}

/// The input from which the kernel that defines `tensor` decodes it, or null.
static OpOperand *findStored(Value tensor, unsigned depth = 0) {
  FailureOr<Kernel> kernel = Kernel::get(tensor.getDefiningOp());
  if (depth == kMaxKernels || failed(kernel) || !kernel->isElementwise() ||
      !llvm::hasNItemsOrLess(kernel->getBody(), kMaxKernelOps) ||
      !llvm::all_of(kernel->getBody().getArgumentTypes(), isDecoderElement) ||
      !llvm::all_of(kernel->getBody().without_terminator(), [](Operation &op) {
        return isa_and_present<arith::ArithDialect>(op.getDialect()) &&
               isPure(&op);
      }))
    return nullptr;

  // Parameters are smaller than what they decode.
  auto countLoops = [&](OpOperand &operand) {
    return kernel->getVaryingLoops(kernel->getMap(operand)).size();
  };
  OpOperand *stored = nullptr;
  bool isTied = false;
  for (OpOperand &input : kernel->getInputs()) {
    if (!isa<TensorType>(input.get().getType()) ||
        kernel->getArgument(input).use_empty() ||
        (stored && countLoops(input) < countLoops(*stored)))
      continue;
    isTied = stored && countLoops(input) == countLoops(*stored) &&
             countLoops(input) != 0;
    if (!stored || countLoops(input) > countLoops(*stored))
      stored = &input;
  }
  if (!stored)
    return nullptr;

  auto narrow = dyn_cast<IntegerType>(getElementTypeOrSelf(stored->get()));
  // Taking packed elements apart makes more of them.
  bool isUnpacked = !kernel->spansParallelLoops(kernel->getMap(*stored));
  if (isTied && !isUnpacked)
    return nullptr;
  if (narrow && narrow.getWidth() >= 2 &&
      (narrow.getWidth() <= 16 || isUnpacked) &&
      (isUnpacked ? !kernel->getBody().getOps<arith::ShRUIOp>().empty() ||
                        !kernel->getBody().getOps<arith::ShRSIOp>().empty()
                  : narrow.getWidth() <
                        getElementTypeOrSelf(tensor).getIntOrFloatBitWidth()))
    return stored;
  return !isUnpacked && findStored(skipReshapes(stored->get()), depth + 1)
             ? stored
             : nullptr;
}

bool DecodedTensor::isDecoded(Value tensor) {
  return findStored(tensor) != nullptr;
}

/// The scalar, in the decoder, for the element at `access`.
Value DecodedTensor::append(OpBuilder &builder, IndexedValue access) {
  if (!isa<TensorType>(access.value.getType()))
    return access.value;
  if (TypedAttr element =
          reads.empty() ? nullptr : getUniformConstant(access.value))
    return arith::ConstantOp::create(builder, access.value.getLoc(), element);
  OpOperand *stored =
      locations.size() < kMaxKernels ? findStored(access.value) : nullptr;
  if (!stored) {
    reads.push_back(access);
    return decoder->addArgument(getElementTypeOrSelf(access.value),
                                access.value.getLoc());
  }

  Kernel kernel = *Kernel::get(stored->getOwner());
  locations.insert(locations.begin(), kernel->getLoc());
  AffineMap loops =
      mapLoopsThroughTensor(access.map, kernel.getResultMap(access.value));
  IRMapping mapping;
  auto read = [&](OpOperand &input) {
    if (Value argument = kernel.getArgument(input);
        !argument.use_empty() && !mapping.contains(argument))
      mapping.map(
          argument,
          append(builder, {input.get(), kernel.getMap(input).compose(loops)}));
  };
  read(*stored);
  llvm::for_each(kernel.getInputs(), read);
  return cloneScalar(
      builder, kernel.getBody(),
      kernel.getYielded()[cast<OpResult>(access.value).getResultNumber()],
      mapping);
}

static bool isView(Operation *op, bool isMaximized) {
  auto pad = dyn_cast_if_present<tensor::PadOp>(op);
  if (!pad)
    return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                           tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                           WindowOp>(op);
  Value filler = pad.getConstantPaddingValue();
  return filler && (isMaximized ? matchPattern(filler, m_NegInfFloat())
                                : matchPattern(filler, m_PosZeroFloat()) ||
                                      matchPattern(filler, m_Zero()));
}

std::optional<DecodedTensor> DecodedTensor::match(Value tensor,
                                                  bool isMaximized) {
  DecodedTensor decoded;
  decoded.isMaximized = isMaximized;
  while (decoded.views.size() < kMaxViews &&
         isView(tensor.getDefiningOp(), isMaximized))
    tensor = decoded.views.emplace_back(tensor.getDefiningOp())->getOperand(0);
  if (!isDecoded(tensor))
    return std::nullopt;

  decoded.source = tensor;
  ArrayRef<int64_t> shape = getShapeOf(tensor);
  OpBuilder builder(tensor.getContext());
  builder.setInsertionPointToEnd(decoded.decoder.get());
  Value result = decoded.append(
      builder, {tensor, builder.getMultiDimIdentityMap(shape.size())});
  YieldOp::create(builder, tensor.getLoc(), result);
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*decoded.decoder)))
    if (isOpTriviallyDead(&op))
      op.erase();

  // A reader's loops must still get their sizes. Views need the stored integers
  // to give all of them.
  ArrayRef<IndexedValue> reads = decoded.reads,
                         sizing =
                             decoded.views.empty() ? reads : reads.take_front();
  for (unsigned dim : llvm::seq<unsigned>(shape.size()))
    if (shape[dim] != 1 && llvm::none_of(sizing, [&](IndexedValue read) {
          return read.map.isFunctionOfDim(dim);
        }))
      return std::nullopt;
  if (decoded.views.empty())
    return decoded;

  auto isSingle = [](IndexedValue read) {
    return llvm::all_of(getShapeOf(read.value),
                        [](int64_t size) { return size == 1; });
  };
  std::optional<AffineDecoding> affine =
      AffineDecoding::match(*decoded.decoder);
  if (!llvm::all_of(reads.drop_front(), isSingle) ||
      (llvm::any_of(decoded.views, llvm::IsaPred<tensor::PadOp>) &&
       !(affine && affine->isZeroStorable())))
    return std::nullopt;
  return decoded;
}

bool DecodedTensor::isImage() const {
  return llvm::any_of(views, llvm::IsaPred<tensor::PadOp, WindowOp>);
}

/// The stored integers, in the order of `source`.
Value DecodedTensor::createStored(ImplicitLocOpBuilder &b) const {
  auto [stored, map] = reads.front();
  auto type = cast<RankedTensorType>(source.getType())
                  .clone(getElementTypeOrSelf(stored));
  if (stored.getType() == type &&
      llvm::all_of(llvm::enumerate(map.getResults()), [&](auto result) {
        return type.getDimSize(result.index()) == 1 ||
               result.value() == b.getAffineDimExpr(result.index());
      }))
    return stored;
  Value empty = b.createOrFold<tensor::CastOp>(
      type, tensor::EmptyOp::create(
                b, materializeSizes(b, b.getLoc(), getSizes(source)),
                type.getElementType()));
  return linalg::GenericOp::create(
             b, type, stored, empty,
             ArrayRef{map, b.getMultiDimIdentityMap(type.getRank())},
             SmallVector(type.getRank(), utils::IteratorType::parallel),
             [](OpBuilder &body, Location loc, ValueRange elements) {
               linalg::YieldOp::create(body, loc, elements.front());
             })
      .getResult(0);
}

/// The stored integer that stands for what the views pad with.
Value DecodedTensor::createPadding(ImplicitLocOpBuilder &b) const {
  std::optional<AffineDecoding> affine = AffineDecoding::match(*decoder);
  assert(affine && "a padding was matched");
  Type type = getElementTypeOrSelf(getStored());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (isMaximized)
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(type, affine->isUnsigned()
                                      ? APInt::getZero(bits)
                                      : APInt::getSignedMinValue(bits)));
  SmallVector<Value> parameters;
  if (!affine->getConstantZero())
    for (IndexedValue read : llvm::drop_begin(reads))
      parameters.push_back(tensor::ExtractOp::create(
          b, read.value,
          SmallVector<Value>(read.map.getNumResults(),
                             arith::ConstantIndexOp::create(b, 0))));
  return affine->createZero(b, parameters, type);
}

SmallVector<IndexedValue> DecodedTensor::createReads(ImplicitLocOpBuilder &b,
                                                     AffineMap map) const {
  if (views.empty())
    return llvm::map_to_vector(reads, [&](IndexedValue read) {
      return IndexedValue{read.value, read.map.compose(map)};
    });

  Value stored = createStored(b);
  for (Operation *view : llvm::reverse(views)) {
    Type type = cast<ShapedType>(view->getResult(0).getType())
                    .clone(getElementTypeOrSelf(stored));
    if (auto pad = dyn_cast<tensor::PadOp>(view)) {
      stored = tensor::PadOp::create(b, type, stored, pad.getMixedLowPad(),
                                     pad.getMixedHighPad(), createPadding(b));
      continue;
    }
    SmallVector<Value> operands(view->getOperands());
    operands.front() = stored;
    stored = clone(b, view, type, operands)->getResult(0);
  }
  SmallVector<IndexedValue> all = {{stored, map}};
  for (IndexedValue read : llvm::drop_begin(reads))
    all.push_back(
        {read.value, AffineMap::get(map.getNumDims(), 0,
                                    SmallVector(read.map.getNumResults(),
                                                b.getAffineConstantExpr(0)),
                                    b.getContext())});
  return all;
}
