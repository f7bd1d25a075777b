//===- TileViews.cpp - The contraction of one register tile ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/TileViews.h"

#include "CodeGen/Common/Widen.h"
#include "Dialect/Fuse/IR/Markers.h"

using namespace mlir;
using namespace mlir::fuse;

void TileOp::create(ImplicitLocOpBuilder &b, const Operands &operands,
                    bool rowsUnsigned, bool columnsUnsigned,
                    ScheduleAttr schedule) {
  if (llvm::any_of(operands.rows.getSizes(),
                   [](Index size) { return size.is(0); }))
    return;

  // The loops are rows, columns, and then those of the sum.
  unsigned numLoops = operands.rows.dims.size() + 1;
  AffineMap loops = b.getMultiDimIdentityMap(numLoops);
  SmallVector<utils::IteratorType> iterators(2, utils::IteratorType::parallel);
  iterators.resize(numLoops, utils::IteratorType::reduction);

  Values inputs = {operands.rows.materialize(b),
                   operands.columns.materialize(b)};
  SmallVector<AffineMap> maps = {loops.dropResult(1), loops.dropResult(0)};
  if (schedule.getForm() == TileForm::Lanes)
    maps.front() = maps.front()
                       .dropResult(numLoops - 2)
                       .insertResult(loops.getResult(1), numLoops - 2);
  if (operands.prefetch) {
    inputs.push_back(operands.prefetch->materialize(b));
    maps.push_back(loops.getSliceMap(2, numLoops - 3));
  }
  maps.push_back(loops.getMajorSubMap(2));

  Type type = operands.sums.getElementType();
  auto op = linalg::GenericOp::create(
      b, inputs, operands.sums.materialize(b), maps, iterators,
      [&](OpBuilder &, Location, ValueRange elements) {
        Value row = widen(b, elements[0], type, rowsUnsigned);
        Value column = widen(b, elements[1], type, columnsUnsigned);
        Value sum;
        if (isa<FloatType>(type))
          sum = arith::AddFOp::create(b, elements.back(),
                                      arith::MulFOp::create(b, row, column));
        else
          sum = arith::AddIOp::create(b, elements.back(),
                                      arith::MulIOp::create(b, row, column));
        linalg::YieldOp::create(b, sum);
      });
  op->setAttr(kTileAttrName, schedule);
}

std::optional<TileOp> TileOp::match(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !op->hasAttrOfType<ScheduleAttr>(kTileAttrName))
    return std::nullopt;
  return TileOp(generic);
}

TileOp::Operands TileOp::getOperands(ImplicitLocOpBuilder &b) {
  auto getView = [&](unsigned index) {
    return StridedView::of(b, op.getOperand(index));
  };
  Operands operands{getView(0), getView(1), getView(op.getNumDpsInputs()),
                    std::nullopt};
  if (op.getNumDpsInputs() > 2)
    operands.prefetch = getView(2);
  return operands;
}

ScheduleAttr TileOp::getSchedule() {
  return op->getAttrOfType<ScheduleAttr>(kTileAttrName);
}

bool TileOp::isUnsigned(unsigned operand) {
  return llvm::any_of(op.getBody()->getArgument(operand).getUsers(),
                      llvm::IsaPred<arith::ExtUIOp, arith::UIToFPOp>);
}

void TileOp::Operands::mergeContiguousSteps() {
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

TileOp::Step TileOp::Operands::advance(Step step, unsigned dim,
                                       Index count) const {
  return {step.rows + count * rows.dims[dim].stride,
          step.columns + count * columns.dims[dim].stride,
          prefetch ? step.prefetch + count * prefetch->dims[dim - 1].stride
                   : 0};
}

Values TileOp::Operands::forEachOuterStep(
    ImplicitLocOpBuilder &b, ValueRange inits,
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

Values TileOp::Operands::forEachGroup(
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
    return emitRange(whole, getGroups(), 1,
                     emitRange(0, whole, unroll, carried));
  });
}
