//===- VectorizedOp.cpp - A linalg op, one vector at a time ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/VectorizedOp.h"

#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fuse;

VectorizedOp::VectorizedOp(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                           const Machine &machine)
    : b(b), op(op), numResults(op.getNumDpsInits()),
      body(b, *op.getBlock(), machine) {
  SmallVector<OpOperand *> operands;
  SmallVector<StridedView> views;
  SmallVector<AffineMap> maps;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<MemRefType>(operand.get().getType())) {
      shared.map(op.getMatchingBlockArgument(&operand), operand.get());
      continue;
    }
    operands.push_back(&operand);
    views.push_back(StridedView::of(b, operand.get()));
    maps.push_back(op.getMatchingIndexingMap(&operand));
  }
  sizes = getLoopSizes(views, maps);
  for (auto [operand, whole, map] : llvm::zip_equal(operands, views, maps)) {
    bool isRead = op.payloadUsesValueFromOperand(operand);
    if (!isRead && !op.isDpsInit(operand) && !op->hasAttr(kPrefetchAttrName))
      continue;
    StridedView view = whole.alongLoops(map, sizes);
    view.dims.push_back({1, 1});
    streams.push_back({operand, view, isRead, op.isDpsInit(operand),
                       Access(b, view, machine)});
  }
  sizes.push_back(1);
}

void VectorizedOp::mergeContiguousLoops() {
  if (op.hasIndexSemantics())
    return;
  std::optional<unsigned> outer;
  for (unsigned inner : llvm::seq<unsigned>(sizes.size())) {
    if (sizes[inner].is(1))
      continue;
    if (outer && llvm::all_of(streams, [&](const Stream &stream) {
          return stream.getStride(*outer).isSame(stream.getStride(inner) *
                                                 sizes[inner]);
        }))
      sizes[inner] = sizes[inner] * std::exchange(sizes[*outer], 1);
    outer = inner;
  }
}

Value VectorizedOp::load(const Stream &stream, const Place &place) const {
  Index at = stream.view.getDistance(place.positions),
        stride = stream.getStride(place.loop);
  if (!stream.isRead && !stream.isWritten && stride.is(1))
    stream.access.prefetch(at, place.lanes.count);
  if (!stream.isRead)
    return nullptr;
  return stride.is(0) ? stream.access.loadScalar(at)
                      : stream.access.load(at, stride, place.lanes);
}

Steps VectorizedOp::findSteps(unsigned loop) const {
  Values still;
  for (auto [argument, input] :
       llvm::zip(op->getRegion(0).getArguments(), op->getOperands()))
    if (!isa<MemRefType>(input.getType()))
      still.push_back(argument);

  for (const Stream &stream : streams)
    if (stream.isRead && !stream.isWritten && stream.getStride(loop).is(0))
      still.push_back(
          op->getRegion(0).getArgument(stream.operand->getOperandNumber()));
  return Steps(op, loop, still);
}

void VectorizedOp::emitCheckedRow(const Place &place,
                                  function_ref<void()> row) {
  if (!body.hasAssertions())
    return row();
  // An empty row checks nothing.
  emitIfLess(b, 0, sizes[place.loop], [&] {
    llvm::SaveAndRestore inRow(shared);
    Steps steps = findSteps(place.loop);
    for (const Stream &stream : streams)
      if (stream.isRead &&
          steps.isStill(op.getMatchingBlockArgument(stream.operand)))
        shared.map(op.getMatchingBlockArgument(stream.operand),
                   load(stream, place));
    for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>())
      if (steps.isStill(index))
        shared.map(index.getResult(),
                   place.positions[index.getDim()].getValue(b));
    body.hoist(shared, steps, row);
  });
}

Values VectorizedOp::compute(ValueRange elements, const Place &place) {
  IRMapping mapping = shared;
  for (auto [stream, element] : llvm::zip_equal(streams, elements))
    if (stream.isRead &&
        !shared.contains(op.getMatchingBlockArgument(stream.operand)))
      mapping.map(op.getMatchingBlockArgument(stream.operand), element);
  for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>()) {
    Value position = place.positions[index.getDim()].getValue(b);
    if (index.getDim() == place.loop) {
      Value steps =
          vector::StepOp::create(b, place.lanes.getType(b.getIndexType()));
      position =
          arith::AddIOp::create(b, place.lanes.spread(b, position), steps);
    }
    mapping.map(index.getResult(), position);
  }
  return body.emit(mapping, findSteps(place.loop), place.lanes);
}

void VectorizedOp::store(const Stream &stream, Value vector,
                         const Place &place) const {
  stream.access.store(vector, stream.view.getDistance(place.positions),
                      stream.getStride(place.loop), place.lanes);
}

void VectorizedOp::emit(const Place &place, ValueRange given) {
  Values elements(given);
  elements.resize(streams.size());
  for (auto [stream, element] : llvm::zip_equal(streams, elements))
    if (!element)
      element = load(stream, place);
  for (auto [stream, vector] :
       llvm::zip_equal(getResults(), compute(elements, place)))
    store(stream, vector, place);
}
