//===- TileViews.cpp - The operands of a register tile --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/TileViews.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::fuse;

TileViews::TileViews(ImplicitLocOpBuilder &b, TileOp tile)
    : rows(StridedView::of(b, tile.getRows())),
      columns(StridedView::of(b, tile.getColumns())),
      sums(StridedView::of(b, tile.getSums())), planes(tile.getPlanes()) {
  if (tile.getZeros())
    zeros = StridedView::of(b, tile.getZeros());
  if (tile.getPrefetch())
    prefetch = StridedView::of(b, tile.getPrefetch());
}

TileOp TileViews::create(ImplicitLocOpBuilder &b, ScheduleAttr schedule,
                         bool startsFromZero, bool rowsUnsigned,
                         bool columnsUnsigned) const {
  Value sumTile = sums.materialize(b), rowTile = rows.materialize(b),
        columnTile = columns.materialize(b),
        ahead = prefetch ? prefetch->materialize(b) : nullptr,
        zeroLine = zeros ? zeros->materialize(b) : nullptr, first;
  if (startsFromZero)
    first = arith::ConstantOp::create(b, b.getZeroAttr(sums.getElementType()));
  return TileOp::create(b, rowTile, columnTile, sumTile, first, ahead, zeroLine,
                        schedule, rowsUnsigned, columnsUnsigned,
                        planes == 1 ? nullptr
                                    : b.getI64IntegerAttr(8 / planes));
}

void TileViews::mergeContiguousSteps() {
  for (unsigned inner = getGroupsDim(); inner > 1 && !prefetch; --inner) {
    auto continues = [&](const StridedView &view) {
      const StridedView::Dim &dim = view.dims[inner];
      return dim.size.isConstant() && dim.stride.isConstant() &&
             view.dims[inner - 1].stride.isSame(dim.stride * dim.size);
    };
    if (!continues(rows) || !continues(columns))
      return;
    for (StridedView *view : {&rows, &columns}) {
      view->dims[inner].size =
          view->dims[inner].size * view->dims[inner - 1].size;
      view->dims.erase(view->dims.begin() + inner - 1);
    }
  }
}

TileViews::Step TileViews::advance(Step step, unsigned dim, Index count) const {
  return {step.rows + count * rows.dims[dim].stride,
          step.columns + (dim == getGroupsDim() ? count / planes : count) *
                             columns.dims[dim].stride,
          prefetch ? step.prefetch + count * prefetch->dims[dim - 1].stride
                   : 0};
}

Values
TileViews::forEachOuterStep(ImplicitLocOpBuilder &b, ValueRange inits,
                            function_ref<Values(Step, ValueRange)> body) const {
  SmallVector<Index> sizes = rows.getSizes();
  return emitLoopNest(b, ArrayRef(sizes).drop_front().drop_back(2), inits,
                      [&](ArrayRef<Index> positions, ValueRange carried) {
                        Step step;
                        for (auto [dim, position] : llvm::enumerate(positions))
                          step = advance(step, dim + 1, position);
                        return body(step, carried);
                      });
}

Values TileViews::forEachGroup(
    ImplicitLocOpBuilder &b, int64_t unroll, ValueRange inits,
    function_ref<Values(Step, int64_t, Values)> body) const {
  return forEachOuterStep(b, inits, [&](Step start, ValueRange carried) {
    auto emitRange = [&](Index begin, Index end, int64_t groups,
                         ValueRange values) {
      return emitLoop(b, begin, end, groups, values,
                      [&](Index position, ValueRange current) {
                        return body(advance(start, getGroupsDim(), position),
                                    groups, current);
                      });
    };
    Index whole = roundDown(getGroups(), unroll);
    return emitRange(whole, getGroups(), planes,
                     emitRange(0, whole, unroll, carried));
  });
}
