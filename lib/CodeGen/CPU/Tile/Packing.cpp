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

void PackedLayout::forEachCopy(ImplicitLocOpBuilder &b,
                               const StridedView &source,
                               const TiledFactor &factor, CopyFn copy) const {
  assert(packing != Packing::InPlace && "there is nothing to copy");
  // Whole groups, then the steps that are left. Both views start with panels
  // and lines.
  auto copySteps = [&](const StridedView &from, const StridedView &to) {
    unsigned stepsDim = from.dims.size() - 1;
    Index steps = from.dims.back().size, wholeGroups = steps / group;
    // The loops follow the source, whose lines are the slower ones to fetch.
    auto order = llvm::to_vector(llvm::seq<unsigned>(to.dims.size()));
    if (from.dims[1].stride.is(1))
      std::rotate(order.begin(), order.begin() + 2, order.end() - 1);

    StridedView grouped = from.split(stepsDim, group);
    StridedView part = grouped.select(order);
    copy(&part, to.slice(stepsDim, 0, wholeGroups).select(order));
    emitIfLess(b, 0, steps % group, [&] {
      StridedView last = to.slice(stepsDim, wholeGroups, 1);
      copy(nullptr, last.select(order));
      part = grouped.slice(stepsDim, wholeGroups, 1)
                 .slice(stepsDim + 1, 0, steps % group)
                 .select(order);
      copy(&part, last.slice(stepsDim + 1, 0, steps % group).select(order));
    });
  };

  Index lines = source.dims.front().size, wholePanels = lines / width;
  StridedView from = source.split(0, width), to = factor.first;
  to.dims.insert(to.dims.begin(), {wholePanels, factor.lineDistance * width});
  copySteps(from, to);
  emitIfLess(b, 0, lines % width, [&] {
    StridedView last = to.slice(0, wholePanels, 1);
    // The padding reaches no result, but stale denormals in it would be slow.
    copy(nullptr, {to.base, last.offset, {{factor.lineDistance * width, 1}}});
    copySteps(from.slice(0, wholePanels, 1).slice(1, 0, lines % width),
              last.slice(1, 0, lines % width));
  });
}

TiledFactor PackedLayout::pack(ImplicitLocOpBuilder &b,
                               const StridedView &source, Value buffer,
                               Index offset, bool isUnsigned) const {
  if (packing == Packing::InPlace)
    return {source.split(source.dims.size() - 1, group),
            source.dims.front().stride};
  TiledFactor factor = view(buffer, offset, source.getSizes());
  forEachCopy(b, source, factor,
              [&](const StridedView *from, const StridedView &to) {
                from ? emitCopy(b, *from, to, isUnsigned) : emitZeroFill(b, to);
              });
  return factor;
}

namespace {
/// A loop of a copy between static views.
struct CopyLoop {
  int64_t size, fromStride, toStride;
};
} // namespace

template <typename Word>
static void copyWords(const char *from, char *to, ArrayRef<CopyLoop> loops) {
  constexpr int64_t kBytes = sizeof(Word);
  auto [size, fromStride, toStride] = loops.consume_front();
  for (; size > 0; --size, from += fromStride * kBytes, to += toStride * kBytes)
    if (loops.empty())
      std::memcpy(to, from, kBytes);
    else
      copyWords<Word>(from, to, loops);
}

AsmResourceBlob PackedLayout::packConstant(ImplicitLocOpBuilder &b,
                                           ArrayRef<char> bytes,
                                           const StridedView &source,
                                           unsigned numOuter) const {
  SmallVector<Index> sizes = source.getSizes();
  assert(llvm::all_of(sizes, std::mem_fn(&Index::isConstant)) &&
         "a constant is packed without creating an op");
  ArrayRef<Index> blockSizes = ArrayRef(sizes).drop_front(numOuter);
  int64_t elementBytes = getElementBytes(source.getElementType()),
          count = countElements(blockSizes).getStatic();
  // Each copy is repeated for all blocks.
  SmallVector<CopyLoop> blocks;
  for (auto [size, stride] :
       llvm::reverse(ArrayRef(source.dims).take_front(numOuter))) {
    blocks.push_back({size.getStatic(), stride.getStatic(), count});
    count *= size.getStatic();
  }

  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(count * elementBytes, kWorkspaceAlignment);
  auto *copySized = elementBytes == 1   ? copyWords<int8_t>
                    : elementBytes == 2 ? copyWords<int16_t>
                    : elementBytes == 4 ? copyWords<int32_t>
                                        : copyWords<int64_t>;
  auto copy = [&](const StridedView *from, const StridedView &to) {
    static constexpr char kZero[sizeof(int64_t)] = {};
    SmallVector<CopyLoop> loops(blocks);
    for (auto [index, dim] : llvm::enumerate(to.dims))
      loops.push_back({dim.size.getStatic(),
                       from ? from->dims[index].stride.getStatic() : 0,
                       dim.stride.getStatic()});
    for (CopyLoop &loop : loops)
      loop.fromStride *= from != nullptr;
    // Loops of one trip go outside, and the others write in order.
    llvm::sort(loops, [](const CopyLoop &lhs, const CopyLoop &rhs) {
      return std::pair(lhs.size == 1, lhs.toStride) >
             std::pair(rhs.size == 1, rhs.toStride);
    });
    copySized(from ? &bytes[0] + from->offset.getStatic() * elementBytes
                   : kZero,
              &blob.getMutableData()[0] + to.offset.getStatic() * elementBytes,
              loops);
  };
  forEachCopy(b, source.at(SmallVector<Index>(numOuter)),
              view(nullptr, 0, blockSizes), copy);
  return blob;
}
