//===- Packing.cpp - Lays a factor out for its register tiles -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/Packing.h"

#include "CodeGen/CPU/Tile/ViewOps.h"
#include "CodeGen/Common/Globals.h"
#include "fuse/CodeGen/Runtime.h"

using namespace mlir;
using namespace mlir::fuse;

StridedView TiledFactor::getTile(Index line, Index lines) const {
  StridedView tile = first.slice(0, 0, lines);
  tile.offset = tile.offset + line * lineDistance;
  return tile;
}

Index PackedLayout::countElements(ArrayRef<Index> sizes) const {
  Index count = roundUp(sizes.front(), width);
  for (Index size : sizes.drop_front().drop_back())
    count = count * size;
  return count * roundUp(sizes.back(), group);
}

TiledFactor PackedLayout::view(Value buffer, Index offset,
                               ArrayRef<Index> sizes) const {
  SmallVector<Index> lineSizes(sizes.drop_front());
  lineSizes.back() = ceilDiv(sizes.back(), group);
  StridedView tile = StridedView::contiguous(buffer, lineSizes);
  Index lineDistance =
      tile.dims.front().stride * tile.dims.front().size * group;
  for (StridedView::Dim &dim : tile.dims)
    dim.stride = dim.stride * (width * group);
  tile.offset = offset;
  tile.dims.insert(tile.dims.begin(),
                   {width, width == 1 ? lineDistance : group});
  tile.dims.push_back({group, 1});
  return {tile, lineDistance};
}

/// Copies whole groups, then the steps that are left. Both views start with
/// panels and lines.
static void copySteps(ImplicitLocOpBuilder &b, const StridedView &source,
                      const StridedView &packed, int64_t group,
                      bool isUnsigned) {
  unsigned stepsDim = source.dims.size() - 1;
  Index steps = source.dims.back().size, wholeGroups = steps / group;

  // The loops follow the source, whose lines are the slower ones to fetch.
  SmallVector<unsigned> order =
      llvm::to_vector(llvm::seq<unsigned>(packed.dims.size()));
  if (source.dims[1].stride.is(1))
    std::rotate(order.begin(), order.begin() + 2, order.end() - 1);

  StridedView grouped = source.split(stepsDim, group);
  emitCopy(b, grouped.select(order),
           packed.slice(stepsDim, 0, wholeGroups).select(order), isUnsigned);
  emitIfLess(b, 0, steps % group, [&] {
    StridedView last = packed.slice(stepsDim, wholeGroups, 1);
    emitZeroFill(b, last.select(order));
    emitCopy(b,
             grouped.slice(stepsDim, wholeGroups, 1)
                 .slice(stepsDim + 1, 0, steps % group)
                 .select(order),
             last.slice(stepsDim + 1, 0, steps % group).select(order),
             isUnsigned);
  });
}

TiledFactor PackedLayout::pack(ImplicitLocOpBuilder &b,
                               const StridedView &source, Value buffer,
                               Index offset, bool isUnsigned) const {
  if (packing == Packing::InPlace)
    return {source.split(source.dims.size() - 1, group),
            source.dims.front().stride};

  TiledFactor factor = view(buffer, offset, source.getSizes());
  Index lines = source.dims.front().size, wholePanels = lines / width;
  StridedView from = source.split(0, width);
  StridedView to = factor.first;
  to.dims.insert(to.dims.begin(), {wholePanels, factor.lineDistance * width});
  copySteps(b, from, to, group, isUnsigned);
  emitIfLess(b, 0, lines % width, [&] {
    StridedView last = to.slice(0, wholePanels, 1);
    // The padding reaches no result, but stale denormals in it would be slow.
    emitZeroFill(
        b,
        StridedView{buffer, last.offset, {{factor.lineDistance * width, 1}}});
    copySteps(b, from.slice(0, wholePanels, 1).slice(1, 0, lines % width),
              last.slice(1, 0, lines % width), group, isUnsigned);
  });
  return factor;
}

/// The distance from the first element of each position in `dims`, in row-major
/// order.
static SmallVector<int64_t> listDistances(ArrayRef<StridedView::Dim> dims) {
  SmallVector<int64_t> distances = {0};
  for (const StridedView::Dim &dim : dims) {
    SmallVector<int64_t> inner;
    for (int64_t outer : distances)
      for (int64_t position : llvm::seq(dim.size.getStatic()))
        inner.push_back(outer + position * dim.stride.getStatic());
    distances = std::move(inner);
  }
  return distances;
}

template <size_t Bytes>
static void copyStrided(const char *from, int64_t fromStride, char *to,
                        int64_t toStride, int64_t count) {
  if (fromStride == 1 && toStride == 1) {
    std::memcpy(to, from, count * Bytes);
    return;
  }
  for (int64_t index = 0; index < count; ++index)
    std::memcpy(to + index * toStride * Bytes,
                from + index * fromStride * Bytes, Bytes);
}

template <size_t Bytes>
static void packElements(const char *from, char *to, const StridedView &source,
                         unsigned numOuter, int64_t width, int64_t group) {
  ArrayRef<StridedView::Dim> dims = source.dims;
  int64_t lines = dims[numOuter].size.getStatic(),
          lineStride = dims[numOuter].stride.getStatic();
  int64_t steps = dims.back().size.getStatic(),
          stepStride = dims.back().stride.getStatic();
  SmallVector<int64_t> outerSteps =
      listDistances(dims.drop_front(numOuter + 1).drop_back());
  for (int64_t block : listDistances(dims.take_front(numOuter))) {
    for (int64_t panel = 0; panel < lines; panel += width) {
      for (int64_t outerStep : outerSteps) {
        const char *start = from + (source.offset.getStatic() + block +
                                    panel * lineStride + outerStep) *
                                       Bytes;
        int64_t panelLines = std::min(width, lines - panel);
        int64_t panelBytes = llvm::alignTo(steps, group) * width * Bytes;
        if (panelLines < width || steps % group != 0)
          std::memset(to, 0, panelBytes);
        for (int64_t step = 0; step < steps; ++step)
          copyStrided<Bytes>(
              start + step * stepStride * Bytes, lineStride,
              to + (step / group * group * width + step % group) * Bytes, group,
              panelLines);
        to += panelBytes;
      }
    }
  }
}

AsmResourceBlob PackedLayout::packConstant(ArrayRef<char> bytes,
                                           const StridedView &source,
                                           unsigned numOuter) const {
  SmallVector<Index> sizes = source.getSizes();
  int64_t elementBytes = getElementBytes(source.getElementType());
  int64_t totalBytes =
      countElements(ArrayRef(sizes).drop_front(numOuter)).getStatic() *
      elementBytes;
  for (Index size : ArrayRef(sizes).take_front(numOuter))
    totalBytes *= size.getStatic();

  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(totalBytes, kWorkspaceAlignment);
  auto *packSized = elementBytes == 1   ? packElements<1>
                    : elementBytes == 2 ? packElements<2>
                    : elementBytes == 4 ? packElements<4>
                                        : packElements<8>;
  packSized(bytes.data(), blob.getMutableData().data(), source, numOuter, width,
            group);
  return blob;
}
