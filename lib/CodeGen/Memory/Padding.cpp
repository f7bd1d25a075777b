//===- Padding.cpp - Padding without a copy -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Memory/Padding.h"

#include "CodeGen/Support/Index.h"
#include "Dialect/Fuse/IR/SizeResolver.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A part of a tensor.
struct Box {
  SmallVector<OpFoldResult> offsets, sizes, strides;

  Value extract(ImplicitLocOpBuilder &b, Value whole) const {
    return tensor::ExtractSliceOp::create(b, whole, offsets, sizes, strides);
  }
  Value insert(ImplicitLocOpBuilder &b, Value part, Value whole) const {
    return tensor::InsertSliceOp::create(b, part, whole, offsets, sizes,
                                         strides);
  }
};
} // namespace

/// The init of the kernel that computes the source of `pad`, if that can be a
/// slice with gaps.
static OpOperand *findFreeInit(tensor::PadOp pad) {
  Value source = pad.getSource();
  auto kernel = source.getDefiningOp<DestinationStyleOpInterface>();
  if (!kernel || kernel->getBlock() != pad->getBlock() ||
      !llvm::all_of(source.getUses(), [&](OpOperand &use) {
        auto reader = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
        return reader ? reader.isDpsInput(&use)
                      : isa<tensor::PadOp>(use.getOwner());
      }))
    return nullptr;
  OpOperand *init = kernel.getTiedOpOperand(cast<OpResult>(source));
  return init->get().getDefiningOp<tensor::EmptyOp>() ? init : nullptr;
}

void fuse::padInPlace(tensor::PadOp pad) {
  Value value = pad.getConstantPaddingValue();
  TypedAttr constant;
  ArrayRef<int64_t> before = pad.getStaticLow(), after = pad.getStaticHigh();
  // The marker of a dynamic amount is negative too.
  if (!value || !matchPattern(value, m_Constant(&constant)) ||
      llvm::any_of(llvm::concat<const int64_t>(before, after),
                   [](int64_t amount) { return amount < 0; }))
    return;

  OpOperand *init = findFreeInit(pad);
  ImplicitLocOpBuilder b(pad.getLoc(), init ? init->getOwner() : pad);
  RankedTensorType sourceType = pad.getSourceType();
  SmallVector<OpFoldResult> inner =
      SizeResolver(b).getSizes(init ? init->get() : pad.getSource());
  Box box;
  Values dynamicSizes;
  for (auto [dim, size] : llvm::enumerate(inner)) {
    Index padded = Index(b, size) + (before[dim] + after[dim]);
    if (sourceType.isDynamicDim(dim)) {
      size = Index(b, size).getValue(b);
      dynamicSizes.push_back(padded.getValue(b));
    }
    box.sizes.push_back(sourceType.isDynamicDim(dim) ? dynamicSizes.back()
                                                     : padded.getFoldResult(b));
  }
  box.offsets.assign(inner.size(), b.getIndexAttr(0));
  box.strides.assign(inner.size(), b.getIndexAttr(1));
  Value whole = bufferization::AllocTensorOp::create(
      b, tensor::PadOp::inferResultType(sourceType, before, after),
      dynamicSizes);

  value = arith::ConstantOp::create(b, constant);
  auto replacePad = [&](Value padded) {
    pad.replaceAllUsesWith(
        b.createOrFold<tensor::CastOp>(pad.getType(), padded));
    pad.erase();
  };
  // No slice can lie along a size of 0.
  if (llvm::is_contained(sourceType.getShape(), 0))
    return replacePad(linalg::FillOp::create(b, value, whole).getResult(0));

  // The box shrinks to the interior, one dimension at a time.
  for (size_t dim : llvm::seq(inner.size())) {
    auto fill = [&](Index begin, int64_t size) {
      if (size == 0)
        return;
      box.offsets[dim] = begin.getFoldResult(b);
      box.sizes[dim] = b.getIndexAttr(size);
      Value border =
          linalg::FillOp::create(b, value, box.extract(b, whole)).getResult(0);
      whole = box.insert(b, border, whole);
    };
    fill(0, before[dim]);
    fill(Index(b, inner[dim]) + before[dim], after[dim]);
    box.offsets[dim] = b.getIndexAttr(before[dim]);
    box.sizes[dim] = inner[dim];
  }

  if (init)
    init->set(box.extract(b, whole));
  b.setInsertionPoint(pad);
  replacePad(box.insert(b, pad.getSource(), whole));
}
