//===- StridedView.cpp - A window onto a buffer ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/StridedView.h"

#include "Analysis/Size.h"
#include "Dialect/Fuse/IR/Loops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AffineExprVisitor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

static StridedView makeView(ImplicitLocOpBuilder &b, Value base,
                            OpFoldResult offset, ArrayRef<OpFoldResult> sizes,
                            ArrayRef<OpFoldResult> strides) {
  StridedView view{base, Index(b, offset), {}};
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    view.dims.push_back({Index(b, size), Index(b, stride)});
  return view;
}

StridedView StridedView::of(ImplicitLocOpBuilder &b, Value memref) {
  if (auto cast = memref.getDefiningOp<memref::ReinterpretCastOp>())
    return makeView(b, cast.getSource(), cast.getMixedOffsets().front(),
                    cast.getMixedSizes(), cast.getMixedStrides());
  // Equal sizes must be equal values, or equal kernels would differ.
  SmallVector<OpFoldResult> sizes;
  for (auto [dim, known] : llvm::enumerate(getShapeOf(memref))) {
    OpFoldResult size =
        ShapedType::isDynamic(known) ? findSizeOperand(memref, dim) : nullptr;
    sizes.push_back(size ? size
                         : memref::getMixedSize(b, b.getLoc(), memref, dim));
  }
  if (cast<MemRefType>(memref.getType()).getLayout().isIdentity())
    return contiguous(memref,
                      llvm::map_to_vector(sizes, [&](OpFoldResult size) {
                        return Index(b, size);
                      }));
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  return makeView(b, memref, metadata.getConstifiedMixedOffset(), sizes,
                  metadata.getConstifiedMixedStrides());
}

StridedView StridedView::contiguous(Value base, ArrayRef<Index> sizes) {
  StridedView view{base, 0, SmallVector<Dim>(sizes.size())};
  Index stride = 1;
  for (auto [dim, size] :
       llvm::zip_equal(llvm::reverse(view.dims), llvm::reverse(sizes))) {
    dim = {size, stride};
    stride = stride * size;
  }
  return view;
}

Type StridedView::getElementType() const { return getElementTypeOrSelf(base); }

SmallVector<Index> StridedView::getSizes() const {
  return llvm::map_to_vector(dims, [](const Dim &dim) { return dim.size; });
}

Index StridedView::getDistance(ArrayRef<Index> positions) const {
  Index distance = 0;
  for (auto [position, dim] : llvm::zip_first(positions, dims))
    distance = distance + position * dim.stride;
  return distance;
}

StridedView StridedView::alongLoops(AffineMap map,
                                    ArrayRef<Index> loopSizes) const {
  StridedView view{base, offset, {}};
  for (Index size : loopSizes)
    view.dims.push_back({size, 0});
  assert(getLinearResults(map) && "the map must be linear");
  SmallVector<LinearExpr> results =
      getLinearResults(map).value_or(SmallVector<LinearExpr>());
  for (auto [result, dim] : llvm::zip_equal(results, dims)) {
    view.offset = view.offset + dim.stride * result.constant;
    for (auto [loop, factor] : llvm::zip_equal(view.dims, result.factors))
      loop.stride = loop.stride + dim.stride * factor;
  }
  return view;
}

StridedView StridedView::select(ArrayRef<unsigned> order) const {
  StridedView view{base, offset, {}};
  for (unsigned dim : order)
    view.dims.push_back(dim == kUnitDim ? Dim{1, 1} : dims[dim]);
  return view;
}

StridedView StridedView::at(ArrayRef<Index> positions) const {
  assert(positions.size() <= dims.size() && "more positions than dimensions");
  return {base, offset + getDistance(positions),
          llvm::to_vector(llvm::drop_begin(dims, positions.size()))};
}

StridedView StridedView::slice(unsigned dim, Index begin, Index size) const {
  StridedView view = *this;
  view.offset = offset + begin * dims[dim].stride;
  view.dims[dim].size = size;
  return view;
}

StridedView StridedView::split(unsigned dim, int64_t group) const {
  assert(dim < dims.size() && group > 0 && "expected a dimension and a group");
  StridedView view = *this;
  view.dims[dim].size = group;
  view.dims.insert(view.dims.begin() + dim,
                   {dims[dim].size / group, dims[dim].stride * group});
  return view;
}

Value StridedView::materialize(ImplicitLocOpBuilder &b) const {
  SmallVector<OpFoldResult> sizes, strides;
  for (const Dim &dim : dims) {
    sizes.push_back(dim.size.getFoldResult(b));
    strides.push_back(dim.stride.getFoldResult(b));
  }
  return memref::ReinterpretCastOp::create(b, base, offset.getFoldResult(b),
                                           sizes, strides);
}

Value StridedView::flatten(ImplicitLocOpBuilder &b) const {
  Index span = 1;
  for (const Dim &dim : dims)
    span = span + (dim.size - 1) * dim.stride;
  return StridedView{base, offset, {{max(span, 0), 1}}}.materialize(b);
}

SmallVector<Index> mlir::fuse::getLoopSizes(ArrayRef<StridedView> views,
                                            ArrayRef<AffineMap> maps) {
  auto getSize = [&](Dimension where) {
    return where ? views[where.operand].dims[where.dim].size : 1;
  };
  auto isConstant = [&](Dimension where) {
    return getSize(where).isConstant();
  };
  return llvm::map_to_vector(findLoopDimensions(maps, isConstant), getSize);
}

std::optional<SmallVector<LinearExpr>>
mlir::fuse::getLinearResults(AffineMap map) {
  SmallVector<LinearExpr> results;
  for (AffineExpr expr : map.getResults()) {
    SimpleAffineExprFlattener flattener(map.getNumDims(), map.getNumSymbols());
    if (map.getNumSymbols() != 0 || failed(flattener.walkPostOrder(expr)) ||
        flattener.numLocals != 0)
      return std::nullopt;
    ArrayRef<int64_t> terms = flattener.operandExprStack.back();
    results.push_back({llvm::to_vector(terms.drop_back()), terms.back()});
  }
  return results;
}

SmallVector<int64_t> mlir::fuse::getStaticLoopStrides(ShapedType type,
                                                      AffineMap map) {
  auto memref = dyn_cast<MemRefType>(type);
  SmallVector<int64_t> strides =
      (memref ? memref
              : MemRefType::get(type.getShape(), type.getElementType()))
          .getStridesAndOffset()
          .first;
  SmallVector<int64_t> loopStrides(map.getNumDims(), 0);
  SmallVector<LinearExpr> results =
      getLinearResults(map).value_or(SmallVector<LinearExpr>());
  for (auto [result, stride] : llvm::zip_equal(results, strides))
    for (auto [loopStride, factor] :
         llvm::zip_equal(loopStrides, result.factors))
      if (factor != 0)
        loopStride =
            ShapedType::isDynamic(stride) || ShapedType::isDynamic(loopStride)
                ? ShapedType::kDynamic
                : loopStride + factor * stride;
  return loopStrides;
}
