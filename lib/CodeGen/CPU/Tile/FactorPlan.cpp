//===- FactorPlan.cpp - When and where a gemm's factor is packed ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/FactorPlan.h"

#include "CodeGen/Common/Widen.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/DebugLog.h"

#include <numeric>

#define DEBUG_TYPE "fuse-tile-gemms"

using namespace mlir;
using namespace mlir::fuse;

Value fuse::allocate(ImplicitLocOpBuilder &b, Index count, Type element) {
  auto alloc = memref::AllocOp::create(b, count.getFoldResult(b), element);
  alloc.setAlignment(kWorkspaceAlignment);
  return alloc;
}

FactorPlan::FactorPlan(ImplicitLocOpBuilder &b, const GemmShape &shape,
                       const Factor &factor, const LoopGroup &lines,
                       PackedLayout layout, Type element)
    : b(b), factor(factor), layout(layout), element(element),
      loops(join<unsigned>({shape.batch, lines.getAll(), shape.k.getAll()})),
      numOuter(shape.batch.size() + lines.outer.size()) {}

Value fuse::decodeElement(ImplicitLocOpBuilder &b, const Factor &factor,
                          ValueRange elements, Type type) {
  return widen(b,
               factor.decoder ? cloneDecoder(b, *factor.decoder, elements)
                              : elements.front(),
               type, factor.isUnsigned);
}

Value FactorPlan::convert(ValueRange elements) const {
  return factor.isDecoded
             ? decodeElement(b, factor, elements, element)
             : widen(b, elements.front(), element, factor.isUnsigned);
}

SmallVector<StridedView> FactorPlan::getBlock(ArrayRef<StridedView> whole,
                                              ArrayRef<Index> outer, Span lines,
                                              std::optional<Span> steps) const {
  SmallVector<StridedView> views;
  for (const StridedView &source :
       whole.take_front(factor.isDecoded ? whole.size() : 1)) {
    StridedView block = source.at(outer).slice(0, lines.begin, lines.size);
    views.push_back(
        steps ? block.slice(block.dims.size() - 1, steps->begin, steps->size)
              : block);
  }
  return views;
}

void FactorPlan::packWhole(ArrayRef<StridedView> whole, Threads threads) {
  SmallVector<Index> sizes = whole.front().getSizes();
  ArrayRef<Index> outerSizes = ArrayRef(sizes).take_front(numOuter),
                  blockSizes = ArrayRef(sizes).drop_front(numOuter);
  auto countAll = [&](ArrayRef<Index> all) {
    return std::accumulate(all.begin(), all.begin() + numOuter,
                           layout.countElements(all.drop_front(numOuter)),
                           std::multiplies());
  };
  Index blockElements = layout.countElements(blockSizes),
        elements = countAll(sizes);
  // In a loop over blocks of rows, the sizes differ from trip to trip.
  buffer = allocate(
      b,
      countAll(llvm::map_to_vector(sizes, std::mem_fn(&Index::getUpperBound))),
      element);
  packedSizes = sizes;

  SmallVector<Axis> axes =
      llvm::map_to_vector(outerSizes, [](Index size) { return Axis{size}; });
  axes.push_back({blockSizes.front(), layout.width});
  constexpr int64_t kElementsPerCycle = 2;
  emitParts(b, threads, elements / kElementsPerCycle, [&](Part part) {
    OpBuilder::InsertionGuard guard(b);
    beginKernel(b);
    forEachBox(b, part, axes, [&](ArrayRef<Span> box) {
      Span lines = box.back();
      forEachPoint(b, box.drop_back(), [&](ArrayRef<Index> outer) {
        Index offset =
            StridedView::contiguous(buffer, outerSizes).getDistance(outer) *
                blockElements +
            lines.begin * layout.view(buffer, 0, blockSizes).lineDistance;
        layout.pack(b, getBlock(whole, outer, lines, std::nullopt), buffer,
                    offset,
                    [&](ValueRange elements) { return convert(elements); });
      });
    });
  });
}

bool FactorPlan::packBeforeRowBlocks(Threads all) {
  auto gemm = cast<GemmOp>(getOperand().getOwner());
  auto loop = dyn_cast<scf::ForOp>(gemm->getParentOp());
  Value operand = getOperand().get();
  AffineMap map = gemm.getMatchingIndexingMap(&getOperand());
  // A block that skips its last columns reads the start of what all share.
  if (auto start = operand.getDefiningOp<memref::SubViewOp>();
      start && start->getParentOp() == loop && start.hasZeroOffset() &&
      start.hasUnitStride() && start.getDroppedDims().none())
    operand = start.getSource();
  if (!loop || !loop->hasAttr(kRowBlocksAttrName) || factor.isDecoded ||
      !loop.isDefinedOutsideOfLoop(operand) ||
      llvm::any_of(loops, [&](unsigned own) {
        return own != StridedView::kUnitDim && !map.isFunctionOfDim(own);
      }))
    return false;

  OpBuilder::InsertionGuard guard(b);
  // What all threads read, they pack together.
  Operation *place = loop;
  if (scf::ForallOp parts = findParts(loop);
      parts && parts.isDefinedOutsideOfLoop(operand))
    place = parts;
  b.setInsertionPoint(place);
  StridedView whole = StridedView::of(b, operand);
  packWhole(whole.alongLoops(map, getLoopSizes(whole, map)).select(loops),
            getThreadsAt(place->getParentOp(), all));
  return true;
}

void FactorPlan::packAhead(PackedConstants &constants, Threads all,
                           Threads sharers) {
  if (layout.packing == Packing::InPlace || factor.keptWidth > 1)
    return;
  if (factor.isConstant && layout.packing == Packing::Panels)
    buffer = constants.pack(b, getOperand().get(), sources.front(), numOuter,
                            layout);
  packedAhead = buffer || packBeforeRowBlocks(all);
  LDBG() << b.getLoc() << ": operand " << getOperand().getOperandNumber()
         << " is packed "
         << (packedAhead          ? "ahead"
             : sharers.limit == 1 ? "by blocks"
                                  : "by all threads");
  if (packedAhead || sharers.limit == 1)
    return;
  packWhole(sources, sharers);
  packedAhead = true;
}

void FactorPlan::allocateBlock(Index lines, Index steps) {
  if (layout.packing == Packing::InPlace || isPackedAhead())
    return;
  SmallVector<Index> sizes = sources.front().getSizes();
  sizes[numOuter] = lines;
  sizes.back() = steps;
  buffer = allocate(
      b, layout.countElements(ArrayRef(sizes).drop_front(numOuter)), element);
}

TiledFactor FactorPlan::prepare(ArrayRef<Index> outer, Span lines,
                                Span steps) const {
  if (!isPackedAhead())
    return layout.pack(b, getBlock(sources, outer, lines, steps), buffer,
                       /*offset=*/0,
                       [&](ValueRange elements) { return convert(elements); });

  const StridedView &source = sources.front();
  SmallVector<Index> sizes =
      packedSizes.empty() ? source.getSizes() : packedSizes;
  ArrayRef<Index> blockSizes = ArrayRef(sizes).drop_front(numOuter);
  Index block =
      StridedView::contiguous(buffer, ArrayRef(sizes).take_front(numOuter))
          .getDistance(outer);
  // A state's panel starts where its first row would.
  TiledFactor tiled =
      factor.keptWidth > 1
          ? layout.view(source.base, source.at(outer).offset, blockSizes)
          : layout.view(buffer, block * layout.countElements(blockSizes),
                        blockSizes);
  tiled.first = tiled.getTile(lines.begin, layout.width)
                    .slice(tiled.getGroupsDim(), steps.begin / layout.group,
                           ceilDiv(steps.size, layout.group * layout.planes));
  return tiled;
}
