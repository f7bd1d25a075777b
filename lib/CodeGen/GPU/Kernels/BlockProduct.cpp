//===- BlockProduct.cpp - A thread block's part of a gemm -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/BlockProduct.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

Values cuda::cloneBody(ImplicitLocOpBuilder &b, Block &body,
                       ValueRange elements, const Point &point) {
  IRMapping mapping;
  for (auto [argument, element] : llvm::zip(body.getArguments(), elements))
    if (element)
      mapping.map(argument, element);
  for (Operation &op : body.without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      mapping.map(index.getResult(), point[index.getDim()].getValue(b));
      continue;
    }
    b.clone(op, mapping);
  }
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value result) { return mapping.lookupOrDefault(result); });
}

BlockProduct::BlockProduct(ImplicitLocOpBuilder &b, DeviceViews &views,
                           const GemmLoops &loops)
    : batch(b, loops.view, loops.batch), m(b, loops.view, loops.m),
      n(b, loops.view, loops.n), k(b, loops.view, loops.k),
      gemm(cast<GemmOp>(loops.view.getOp())), schedule(gemm.getScheduleAttr()),
      rows(b, views, gemm, loops.getRows(), m, k, schedule.getBlockM()),
      columns(b, views, gemm, loops.getColumns(), n, k, schedule.getBlockN()),
      b(b) {
  for (OpOperand &extra : loops.view.getInputs())
    extras.push_back(views.get(b, loops.view, extra));
  for (OpOperand &init : loops.view.getInits())
    results.push_back(views.get(b, loops.view, init));
}

/// While one slot of shared memory is multiplied, the others are on their way:
///
///   start the copies for the first `stages - 1` trips
///   for each trip:
///     wait for its copy; barrier
///     start a copy into the slot that the last trip used
///     multiply
Values BlockProduct::emitMainLoop(const Thread &thread, const WarpTile &warp,
                                  const Place &place, Index begin,
                                  Index end) const {
  int64_t stages = schedule.getStages(), rowBytes = rows.layout.countBytes(),
          slotBytes = rowBytes + columns.layout.countBytes();
  auto start = [&](Index trip, Index slot) {
    emitIfLess(b, trip, end, [&] {
      Index step = trip * schedule.getBlockK();
      rows.stage(thread, advance(b, thread.shared, slot * slotBytes),
                 place.point, place.row, step);
      columns.stage(thread,
                    advance(b, thread.shared, slot * slotBytes + rowBytes),
                    place.point, place.column, step);
    });
    NVVM::CpAsyncCommitGroupOp::create(b);
  };
  emitLoop(b, 0, stages - 1, 1, [&](Index slot) { start(begin + slot, slot); });

  Values inits = warp.createZeros();
  inits.append({Index(stages - 1).getValue(b), Index(0).getValue(b)});
  Values sums =
      emitLoop(b, begin, end, 1, inits, [&](Index trip, Values values) {
        Index slot(b, values.pop_back_val()),
            previous(b, values.pop_back_val());
        NVVM::CpAsyncWaitGroupOp::create(b, stages - 2);
        gpu::BarrierOp::create(b);
        start(trip + (stages - 1), previous);
        Value first = advance(b, thread.shared, slot * slotBytes);
        values = warp.multiply({rows.layout, first},
                               {columns.layout, advance(b, first, rowBytes)},
                               values);
        Value next = (slot + 1).getValue(b),
              wraps = isLess(b, stages - 2, slot);
        values.append(
            {slot.getValue(b), b.createOrFold<arith::SelectOp>(
                                   wraps, Index(0).getValue(b), next)});
        return values;
      });
  NVVM::CpAsyncWaitGroupOp::create(b, 0U);
  gpu::BarrierOp::create(b);
  sums.pop_back_n(2);
  return sums;
}

/// The sums change hands in shared memory. That makes the stores whole chunks
/// in any layout, and the epilogue's code a short loop.
void BlockProduct::emitEpilogue(const Thread &thread, const WarpTile &warp,
                                const Place &place, ValueRange sums,
                                Index offset) const {
  auto isAdjacent = [&](const Axis &axis) {
    return !axis.loops.empty() &&
           results.front().dims[axis.loops.back()].stride.is(1);
  };
  bool isTransposed = isAdjacent(m) && !isAdjacent(n);
  Type sumType = sums.front().getType();
  int64_t length = isTransposed ? schedule.getBlockM() : schedule.getBlockN(),
          pitch = length + (isTransposed ? kSumPadding / 2 : kSumPadding);
  auto getPointer = [&](Index outer, Index inner) {
    return advance(b, thread.shared,
                   (outer * pitch + inner) * getElementBytes(sumType));
  };

  Value first = isTransposed ? getPointer(warp.firstColumn, warp.firstRow)
                             : getPointer(warp.firstRow, warp.firstColumn);
  for (auto [row, down] : llvm::enumerate(warp.rowOffsets)) {
    for (auto [run, across] : llvm::enumerate(warp.runOffsets)) {
      ValueRange own = warp.getRun(sums, row, run);
      for (int64_t index = 0; index < warp.runLength;
           index += isTransposed ? 1 : warp.runLength)
        storeAdjacent(b,
                      advance(b, first,
                              (isTransposed ? (across + index) * pitch + down
                                            : down * pitch + across) *
                                  getElementBytes(sumType)),
                      isTransposed ? own.slice(index, 1) : own);
    }
  }
  gpu::BarrierOp::create(b);

  int64_t count =
      std::min(length, kChunkBytes / getElementBytes(results.front().element));
  const Axis &outerAxis = isTransposed ? n : m,
             &innerAxis = isTransposed ? m : n;
  emitLoop(
      b, thread.index * count, schedule.getBlockM() * schedule.getBlockN(),
      thread.blockSize * count, [&](Index position) {
        Index outer =
                  (isTransposed ? place.column : place.row) + position / length,
              inner =
                  (isTransposed ? place.row : place.column) + position % length;
        emitIfLess(
            b, max(outer - outerAxis.size, inner - innerAxis.size), 0, [&] {
              Run run{innerAxis, outerAxis.moveTo(place.point, outer), inner,
                      count};
              SmallVector<Values> inputs = {loadAdjacent(
                                      b,
                                      getPointer(position / length,
                                                 position % length),
                                      sumType, count)},
                                  outputs(results.size());
              for (const DeviceView &extra : extras)
                inputs.push_back(run.load(b, extra));
              for (int64_t index : llvm::seq(count)) {
                Values elements = llvm::map_to_vector(
                    inputs, [&](const Values &all) { return all[index]; });
                for (auto [all, value] : llvm::zip_equal(
                         outputs, cloneBody(b, *GemmOp(gemm).getBody(),
                                            elements, run.getPoint(index))))
                  all.push_back(value);
              }
              for (auto [index, all] : llvm::enumerate(outputs)) {
                DeviceView result = results[index];
                result.offset = result.offset + offset;
                run.store(b, result, all);
              }
            });
      });
}
