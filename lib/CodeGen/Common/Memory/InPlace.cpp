//===- InPlace.cpp - Kernels that write into a larger tensor --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Memory/InPlace.h"

#include "Analysis/KernelView.h"
#include "Analysis/SizeResolver.h"
#include "CodeGen/Common/Index.h"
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

/// Whether all that read `source` take a slice with gaps as it is.
static bool mayHaveGaps(Value source) {
  return llvm::all_of(source.getUses(), [](OpOperand &use) {
    auto reader = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
    return reader ? reader.isDpsInput(&use)
                  : isa<tensor::PadOp, tensor::ConcatOp>(use.getOwner());
  });
}

/// The init of the kernel that computes `source` for `user`, if it holds
/// nothing.
static OpOperand *findFreeInit(Value source, Operation *user) {
  auto kernel = source.getDefiningOp<DestinationStyleOpInterface>();
  if (!kernel || kernel->getBlock() != user->getBlock() ||
      !KernelView::isKernel(kernel))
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

  OpOperand *init = mayHaveGaps(pad.getSource())
                        ? findFreeInit(pad.getSource(), pad)
                        : nullptr;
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

/// The sizes of `tensor`, as values wherever its type has a `?`.
static SmallVector<OpFoldResult> getSliceSizes(ImplicitLocOpBuilder &b,
                                               Value tensor,
                                               ArrayRef<OpFoldResult> sizes) {
  SmallVector<OpFoldResult> typed;
  for (auto [known, size] :
       llvm::zip_equal(cast<ShapedType>(tensor.getType()).getShape(), sizes))
    typed.push_back(ShapedType::isStatic(known)
                        ? OpFoldResult(b.getIndexAttr(known))
                        : Index(b, size).getValue(b));
  return typed;
}

/// Like `findFreeInit`, but also sees through a reshape that leaves the gaps
/// between the rows of `piece` outside its groups.
static OpOperand *findPieceInit(Value piece, tensor::ConcatOp concat) {
  // A later reader of a piece would conflict with the writes beside it.
  if (!piece.hasOneUse())
    return nullptr;
  auto expand = piece.getDefiningOp<tensor::ExpandShapeOp>();
  if (!expand)
    return findFreeInit(piece, concat);
  bool spansGap = llvm::any_of(
      expand.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
        return llvm::is_contained(group.drop_front(), concat.getDim());
      });
  if (spansGap || !concat.getType().hasStaticShape() ||
      !expand.getType().hasStaticShape() || !expand.getSrc().hasOneUse())
    return nullptr;
  return findFreeInit(expand.getSrc(), concat);
}

/// Makes the kernel of `init` compute `piece` in its box, and returns the
/// updated whole.
static Value writeInto(ImplicitLocOpBuilder &b, OpOperand &init, Value piece,
                       const Box &box, Value whole) {
  Operation *last = init.getOwner();
  b.setInsertionPoint(last);
  Value part = box.extract(b, whole);
  if (auto expand = piece.getDefiningOp<tensor::ExpandShapeOp>()) {
    part = tensor::CollapseShapeOp::create(b, expand.getSrcType(), part,
                                           expand.getReassociationIndices());
    expand->moveAfter(last);
    last = expand;
  }
  init.set(part);
  b.setInsertionPointAfter(last);
  return box.insert(b, piece, whole);
}

void fuse::concatenateInPlace(tensor::ConcatOp concat) {
  ImplicitLocOpBuilder b(concat.getLoc(), concat);
  SizeResolver resolver(b);
  OperandRange pieces = concat.getInputs();
  SmallVector<SmallVector<OpFoldResult>> sizes = llvm::map_to_vector(
      pieces, [&](Value piece) { return resolver.getSizes(piece); });
  auto areSizesKnownAt = [&](Operation *op) {
    return llvm::all_of(sizes, [&](ArrayRef<OpFoldResult> shape) {
      return llvm::all_of(shape, [&](OpFoldResult size) {
        Operation *source =
            isa<Value>(size) ? cast<Value>(size).getDefiningOp() : nullptr;
        return !source || source->getBlock() != op->getBlock() ||
               source->isBeforeInBlock(op);
      });
    });
  };

  SmallVector<std::pair<OpOperand *, size_t>> written;
  SmallVector<size_t> copied;
  SmallPtrSet<Operation *, 4> writers;
  for (auto [index, piece] : llvm::enumerate(pieces)) {
    if (llvm::is_contained(cast<ShapedType>(piece.getType()).getShape(), 0))
      continue;
    OpOperand *init = findPieceInit(piece, concat);
    if (init && areSizesKnownAt(init->getOwner()) &&
        writers.insert(init->getOwner()).second)
      written.emplace_back(init, index);
    else
      copied.push_back(index);
  }
  llvm::sort(written, [](auto lhs, auto rhs) {
    return lhs.first->getOwner()->isBeforeInBlock(rhs.first->getOwner());
  });

  if (!written.empty())
    b.setInsertionPoint(written.front().first->getOwner());
  SmallVector<Box> boxes;
  Index length = 0;
  for (auto [piece, shape] : llvm::zip_equal(pieces, sizes)) {
    Box box{SmallVector<OpFoldResult>(shape.size(), b.getIndexAttr(0)),
            getSliceSizes(b, piece, shape),
            SmallVector<OpFoldResult>(shape.size(), b.getIndexAttr(1))};
    box.offsets[concat.getDim()] = length.getFoldResult(b);
    length = length + Index(b, shape[concat.getDim()]);
    boxes.push_back(std::move(box));
  }
  Values dynamicSizes;
  for (auto [dim, size] : llvm::enumerate(sizes.front()))
    if (concat.getType().isDynamicDim(dim))
      dynamicSizes.push_back(
          (dim == concat.getDim() ? length : Index(b, size)).getValue(b));
  Value whole =
      bufferization::AllocTensorOp::create(b, concat.getType(), dynamicSizes);

  for (auto [init, index] : written)
    whole = writeInto(b, *init, pieces[index], boxes[index], whole);
  b.setInsertionPoint(concat);
  for (size_t index : copied)
    whole = boxes[index].insert(b, pieces[index], whole);
  concat.replaceAllUsesWith(whole);
  concat.erase();
}

void fuse::insertInPlace(tensor::InsertSliceOp insert) {
  Value piece = insert.getSource();
  auto collapse = piece.getDefiningOp<tensor::CollapseShapeOp>();
  Value result = collapse ? collapse.getSrc() : piece;
  auto kernel = result.getDefiningOp<linalg::GenericOp>();
  OpOperand *init = findFreeInit(result, insert);
  if (!kernel || !init || !piece.hasOneUse() || !result.hasOneUse() ||
      kernel->getNumResults() != 1 || !kernel.isAllParallelLoops() ||
      !isMemoryEffectFree(kernel) || insert.getDroppedDims().any() ||
      !insert.hasUnitStride() || llvm::is_contained(getShapeOf(result), 0))
    return;

  // The destination may be known no earlier.
  kernel->moveBefore(insert);
  ImplicitLocOpBuilder b(insert.getLoc(), kernel);
  Value part = tensor::ExtractSliceOp::create(
      b, insert.getSourceType(), insert.getDest(), insert.getMixedOffsets(),
      insert.getMixedSizes(), insert.getMixedStrides());
  if (collapse) {
    collapse->moveBefore(insert);
    part = tensor::ExpandShapeOp::create(
        b, result.getType(), part, collapse.getReassociationIndices(),
        init->get().getDefiningOp<tensor::EmptyOp>().getMixedSizes());
  }
  init->set(part);
}
