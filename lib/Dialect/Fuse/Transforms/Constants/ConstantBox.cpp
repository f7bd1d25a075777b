//===- ConstantBox.cpp - Slices and paddings of constants -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantBox.h"

#include "Analysis/Size.h"
#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

/// Copies a box of `sizes` between two row-major arrays of these shapes.
static void copyBox(const char *from, ArrayRef<int64_t> fromShape, char *to,
                    ArrayRef<int64_t> toShape, ArrayRef<int64_t> sizes,
                    int64_t bytes) {
  if (sizes.size() <= 1) {
    std::copy_n(from, llvm::product_of(sizes) * bytes, to);
    return;
  }
  fromShape = fromShape.drop_front();
  toShape = toShape.drop_front();
  for (int64_t index : llvm::seq(sizes.front()))
    copyBox(from + index * llvm::product_of(fromShape) * bytes, fromShape,
            to + index * llvm::product_of(toShape) * bytes, toShape,
            sizes.drop_front(), bytes);
}

static bool hasOnlyOneReader(Value value) {
  return value.hasOneUse() &&
         (value.getDefiningOp<arith::ConstantOp>() ||
          hasOnlyOneReader(value.getDefiningOp()->getOperand(0)));
}

FailureOr<SmallVector<Value>> fuse::foldConstantBox(Operation *op,
                                                    RewriterBase &rewriter) {
  Value source = op->getOperand(0);
  auto type = cast<ShapedType>(op->getResult(0).getType());
  std::optional<ConstantData> data = ConstantData::get(source);
  if (!data || op->getNumOperands() != 1 || !type.hasStaticShape() ||
      type.getNumElements() == 0 ||
      ShapedType::isDynamicShape(getShapeOf(source)) ||
      !hasOnlyOneReader(source))
    return rewriter.notifyMatchFailure(
        op, "it is not all that needs a static constant");
  ArrayRef<int64_t> whole = getShapeOf(source);
  int64_t bytes = ConstantData::getElementSize(type.getElementType()),
          count = llvm::product_of(whole);

  auto pad = dyn_cast<tensor::PadOp>(op);
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  std::optional<ConstantData> filler;
  if (Attribute value;
      pad && !pad.getNofold() && pad.getConstantPaddingValue() &&
      matchPattern(pad.getConstantPaddingValue(), m_Constant(&value)))
    filler = ConstantData::get(DenseElementsAttr::get(type, value));
  auto isNegative = [](int64_t width) { return width < 0; };
  if (pad ? !filler || llvm::any_of(pad.getStaticLow(), isNegative) ||
                llvm::any_of(pad.getStaticHigh(), isNegative) ||
                type.getNumElements() >
                    std::max<int64_t>(2 * count, kSmallElements)
          : !slice.hasUnitStride() || data->isSplat())
    return rewriter.notifyMatchFailure(
        op, "it is no plain box of about its source's size");

  auto repeat = [&](ArrayRef<char> element, MutableArrayRef<char> all) {
    for (; !all.empty(); all = all.drop_front(bytes))
      llvm::copy(element, all.begin());
  };
  std::vector<char> spelledOut(data->isSplat() ? count * bytes : 0);
  repeat(data->getBytes(), spelledOut);
  const char *from =
      data->isSplat() ? spelledOut.data() : data->getBytes().data();
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      type.getNumElements() * bytes, llvm::PowerOf2Ceil(bytes));
  char *to = blob.getMutableData().data();
  if (pad) {
    repeat(filler->getBytes(), blob.getMutableData());
    copyBox(from, whole,
            to +
                linearize(pad.getStaticLow(), computeStrides(type.getShape())) *
                    bytes,
            type.getShape(), whole, bytes);
  } else {
    copyBox(from + linearize(slice.getStaticOffsets(), computeStrides(whole)) *
                       bytes,
            whole, to, slice.getStaticSizes(), slice.getStaticSizes(), bytes);
  }
  rewriter.setInsertionPoint(op);
  return SmallVector<Value>{rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      op, createConstant(type, std::move(blob), "folded"))};
}
