//===- Packing.cpp - Lays a factor out for its register tiles -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/Packing.h"

#include "CodeGen/CPU/Tile/ViewOps.h"
#include "CodeGen/Common/Globals.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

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
  return count * ceilDiv(sizes.back(), group * planes) * group;
}

TiledFactor PackedLayout::view(Value buffer, Index offset,
                               ArrayRef<Index> sizes) const {
  SmallVector<Index> lineSizes(sizes.drop_front());
  lineSizes.back() = ceilDiv(sizes.back(), group * planes);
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
                               ArrayRef<StridedView> sources,
                               const TiledFactor &factor, CopyFn copy) const {
  assert(packing != Packing::InPlace && planes == 1 &&
         "expected whole elements to copy");
  auto each = [](ArrayRef<StridedView> views, auto derive) {
    return llvm::map_to_vector<2>(views, derive);
  };
  // Whole groups, then the steps that are left. All views start with panels and
  // lines.
  auto copySteps = [&](ArrayRef<StridedView> from, const StridedView &to) {
    unsigned stepsDim = from.front().dims.size() - 1;
    Index steps = from.front().dims.back().size, wholeGroups = steps / group;
    // The loops follow the source, whose lines are the slower ones to fetch.
    auto order = llvm::to_vector(llvm::seq<unsigned>(to.dims.size()));
    if (from.front().dims[1].stride.is(1))
      std::rotate(order.begin(), order.begin() + 2, order.end() - 1);

    copy(each(from,
              [&](const StridedView &view) {
                return view.split(stepsDim, group).select(order);
              }),
         to.slice(stepsDim, 0, wholeGroups).select(order));
    emitIfLess(b, 0, steps % group, [&] {
      StridedView last = to.slice(stepsDim, wholeGroups, 1);
      copy({}, last.select(order));
      auto rest = each(from, [&](const StridedView &view) {
        return view.split(stepsDim, group)
            .slice(stepsDim, wholeGroups, 1)
            .slice(stepsDim + 1, 0, steps % group)
            .select(order);
      });
      copy(rest, last.slice(stepsDim + 1, 0, steps % group).select(order));
    });
  };

  Index lines = sources.front().dims.front().size, wholePanels = lines / width;
  auto from = each(
      sources, [&](const StridedView &view) { return view.split(0, width); });
  StridedView to = factor.first;
  to.dims.insert(to.dims.begin(), {wholePanels, factor.lineDistance * width});
  copySteps(from, to);
  emitIfLess(b, 0, lines % width, [&] {
    auto getLast = [&](const StridedView &view) {
      return view.slice(0, wholePanels, 1).slice(1, 0, lines % width);
    };
    StridedView last = getLast(to);
    // The padding reaches no result, but stale denormals in it would be slow.
    copy({}, {to.base, last.offset, {{factor.lineDistance * width, 1}}});
    copySteps(each(from, getLast), last);
  });
}

TiledFactor PackedLayout::pack(ImplicitLocOpBuilder &b,
                               ArrayRef<StridedView> sources, Value buffer,
                               Index offset, ConvertFn convert) const {
  const StridedView &source = sources.front();
  if (packing == Packing::InPlace)
    return {source.split(source.dims.size() - 1, group),
            source.dims.front().stride};
  TiledFactor factor = view(buffer, offset, source.getSizes());
  forEachCopy(b, sources, factor,
              [&](ArrayRef<StridedView> from, const StridedView &to) {
                if (from.empty())
                  return emitZeroFill(b, to);
                emitElementwise(b, from, to, [&](ValueRange elements) {
                  return Values{convert(elements)};
                });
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

/// Each line has room for `steps`.
AsmResourceBlob PackedLayout::copyConstant(ImplicitLocOpBuilder &b,
                                           ArrayRef<char> bytes,
                                           const StridedView &source,
                                           unsigned numOuter,
                                           int64_t steps) const {
  SmallVector<Index> sizes = source.getSizes();
  bool isPadded = !roundUp(sizes.back(), group).is(steps);
  sizes.back() = steps;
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
  if (isPadded)
    llvm::fill(blob.getMutableData(), 0);
  auto *copySized = elementBytes == 1   ? copyWords<int8_t>
                    : elementBytes == 2 ? copyWords<int16_t>
                    : elementBytes == 4 ? copyWords<int32_t>
                                        : copyWords<int64_t>;
  auto copy = [&](ArrayRef<StridedView> sources, const StridedView &to) {
    const StridedView *from = sources.empty() ? nullptr : &sources.front();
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

AsmResourceBlob PackedLayout::packConstant(ImplicitLocOpBuilder &b,
                                           ArrayRef<char> bytes,
                                           const StridedView &source,
                                           unsigned numOuter) const {
  AsmResourceBlob spread =
      PackedLayout(packing, width, group)
          .copyConstant(
              b, bytes, source, numOuter,
              roundUp(source.dims.back().size, group * planes).getStatic());
  if (planes == 1 && !flipsSign)
    return spread;
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      spread.getData().size() / planes, kWorkspaceAlignment);
  int64_t bits = 8 / planes, length = width * group,
          flip = flipsSign ? 1 << (bits - 1) : 0;
  const char *from = spread.getData().data();
  for (MutableArrayRef<char> to = blob.getMutableData(); !to.empty();
       to = to.drop_front(length))
    for (int64_t plane = 0; plane < planes; ++plane, from += length)
      for (int64_t index = 0; index < length; ++index)
        to[index] = static_cast<char>((plane == 0 ? 0 : to[index]) |
                                      ((from[index] ^ flip) << (plane * bits)));
  return blob;
}

Value PackedLayout::unpack(ImplicitLocOpBuilder &b, Value byte, Index plane,
                           Type type) const {
  int64_t bits = 8 / planes;
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        b, b.getI8IntegerAttr(static_cast<int8_t>(value)));
  };
  if (planes != 1)
    byte = b.createOrFold<arith::ShRUIOp>(
        byte, b.createOrFold<arith::IndexCastOp>(b.getI8Type(),
                                                 (plane * bits).getValue(b)));
  if (flipsSign)
    byte = arith::XOrIOp::create(b, byte, constant(1 << (bits - 1)));
  return planes == 1 ? byte : arith::TruncIOp::create(b, type, byte);
}
