//===- FactorTile.cpp - A block of a factor in shared memory --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/FactorTile.h"

#include "Analysis/Decoding.h"
#include "CodeGen/Common/Widen.h"
#include "CodeGen/GPU/Schedule/GemmLoops.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

Value SharedLayout::getPointer(ImplicitLocOpBuilder &b, Value slot, Index line,
                               Index step, int64_t moreLines,
                               int64_t moreSteps) const {
  constexpr int64_t kChunksInBanks = 8;
  int64_t perChunk = getPerChunk(),
          rowChunks = (isAlongSteps ? steps : lines) / perChunk,
          rowsPerKey = std::max({int64_t(1), kChunksInBanks / rowChunks,
                                 isAlongSteps ? spread : 1}),
          moreRows = isAlongSteps ? moreLines : moreSteps,
          rest = moreRows % (rowsPerKey * kChunksInBanks);
  Index row = (isAlongSteps ? line : step) + rest,
        column = isAlongSteps ? step + moreSteps : line + moreLines;
  Value plain = (row * rowChunks + column / perChunk).getValue(b);
  Index chunk(b, b.createOrFold<arith::XOrIOp>(
                     plain, (row / rowsPerKey % kChunksInBanks).getValue(b)));
  return advance(b,
                 advance(b, slot,
                         chunk * kChunkBytes +
                             column % perChunk * getElementBytes(element)),
                 (moreRows - rest) * rowChunks * kChunkBytes);
}

SharedLayout cuda::getSharedLayout(GemmOp gemm, int64_t lines,
                                   bool comesByLines) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  Type element = getOperandType(gemm, schedule);
  // `ldmatrix` transposes only elements of 16 bits.
  return {element, lines, schedule.getBlockK(),
          !comesByLines || element.isInteger(8),
          schedule.getInstruction() == kMatrixInstruction
              ? 1
              : kChunkBytes / getElementBytes(element)};
}

FactorTile::FactorTile(ImplicitLocOpBuilder &b, DeviceViews &views, GemmOp gemm,
                       unsigned factor, const Axis &lines, const Axis &steps,
                       int64_t numLines)
    : b(b), lines(lines), steps(steps), decoder(gemm.getDecoder(factor)),
      isUnsigned(gemm.isUnsigned(factor)) {
  KernelView kernel(gemm);
  sources.push_back(views.get(b, kernel, gemm->getOpOperand(factor)));
  for (OpOperand &parameter : gemm.getParameters(factor))
    sources.push_back(views.get(b, kernel, parameter));
  auto isAdjacent = [&](const Axis &axis) {
    return !axis.loops.empty() &&
           sources.front().dims[axis.loops.back()].stride.is(1);
  };
  comesByLines = isAdjacent(lines) && !isAdjacent(steps);
  layout = getSharedLayout(gemm, numLines, comesByLines);
}

/// Whether each chunk is one of global memory too.
Value FactorTile::canCopy() const {
  const DeviceView &source = sources.front();
  const Axis &inner = getInner();
  int64_t perChunk = layout.getPerChunk();
  std::optional<Index> stride = inner.getRunStride(source, perChunk);
  if (decoder || source.element != layout.element || inner.loops.empty() ||
      !stride || !stride->is(1))
    return isLess(b, 0, 0);

  // Loops that a run of the inner axis goes through need not be aligned.
  SmallVector<StridedView::Dim> dims = source.dims;
  int64_t length = 1;
  for (auto [loop, size] :
       llvm::reverse(llvm::zip_equal(inner.loops, inner.sizes))) {
    dims[loop].stride = 0;
    if (!size.isConstant() || (length *= size.getStatic()) % perChunk == 0)
      break;
  }
  Index misfit = source.getAddress(b, source.offset) % kChunkBytes;
  for (StridedView::Dim dim : dims) {
    Index rest = dim.stride % perChunk;
    if (rest.isConstant() && !rest.is(0))
      return isLess(b, 0, 0);
    misfit = misfit + rest;
  }
  return isLess(b, misfit, 1);
}

/// Whether blocks of `length` end where `axis` does.
static bool isWhole(const Axis &axis, int64_t length) {
  return axis.size.isConstant() && axis.size.getStatic() % length == 0;
}

void FactorTile::copy(const Thread &thread, Value slot, const Point &point,
                      Index firstLine, Index firstStep) const {
  bool isAlongSteps = layout.isAlongSteps;
  int64_t perChunk = layout.getPerChunk(),
          chunks = layout.countBytes() / kChunkBytes,
          rowChunks = (isAlongSteps ? layout.steps : layout.lines) / perChunk;
  for (int64_t first = 0; first < chunks; first += thread.blockSize) {
    emitIfLess(b, chunks < thread.blockSize ? thread.index : 0, chunks, [&] {
      Index line = thread.index / rowChunks,
            step = (thread.index + first % rowChunks) % rowChunks * perChunk;
      int64_t moreLines = first / rowChunks, moreSteps = 0;
      if (!isAlongSteps) {
        std::swap(line, step);
        std::swap(moreLines, moreSteps);
      }
      Value target =
          layout.getPointer(b, slot, line, step, moreLines, moreSteps);
      line = firstLine + line + moreLines;
      step = firstStep + step + moreSteps;

      // The copy fills up with zeros what it does not read.
      auto countLeft = [](const Axis &axis, Index place, int64_t most) {
        return min(max(axis.size - place, 0), most);
      };
      Index count = isAlongSteps || isWhole(lines, layout.lines)
                        ? perChunk
                        : countLeft(lines, line, perChunk);
      if (!isWhole(steps, layout.steps))
        count = isAlongSteps ? countLeft(steps, step, perChunk)
                             : count * countLeft(steps, step, 1);
      if (isAlongSteps && !isWhole(lines, layout.lines))
        line = min(line, lines.size - 1);
      Value bytes =
          count.isConstant()
              ? Value()
              : arith::IndexCastOp::create(
                    b, b.getI32Type(),
                    (count * getElementBytes(layout.element)).getValue(b));
      const DeviceView &source = sources.front();
      NVVM::CpAsyncOp::create(
          b, target,
          source.getPointer(
              b, source.getOffset(
                     b, steps.moveTo(lines.moveTo(point, line), step))),
          kChunkBytes, NVVM::LoadCacheModifierKind::CG, bytes);
    });
  }
}

/// The chunk that starts at `line` and `step`.
Values FactorTile::decode(const Point &point, Index line, Index step) const {
  int64_t count = layout.getPerChunk();
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(layout.element)),
        hasLine = isLess(b, line, lines.size);
  return emitIfElse(
      b, b.createOrFold<arith::AndIOp>(hasLine, isLess(b, step, steps.size)),
      SmallVector<Type>(count, layout.element),
      [&] {
        Run run = layout.isAlongSteps
                      ? Run{steps, lines.moveTo(point, line), step, count}
                      : Run{lines, steps.moveTo(point, step), line, count};
        SmallVector<Values> loaded =
            llvm::map_to_vector(sources, [&](const DeviceView &source) {
              return run.load(b, source);
            });
        return llvm::map_to_vector(
            llvm::seq(count), [&](int64_t index) -> Value {
              Values elements = llvm::map_to_vector(
                  loaded, [&](const Values &all) { return all[index]; });
              Value element =
                  widen(b,
                        decoder ? cloneDecoder(b, *decoder, elements)
                                : elements.front(),
                        layout.element, isUnsigned);
              if (!layout.isAlongSteps || isWhole(steps, count))
                return element;
              return arith::SelectOp::create(
                  b, isLess(b, step + index, steps.size), element, zero);
            });
      },
      [&] { return Values(count, zero); });
}

void FactorTile::stage(const Thread &thread, Value slot, const Point &point,
                       Index firstLine, Index firstStep) const {
  int64_t perChunk = layout.getPerChunk();
  emitIfElse(
      b, canCopy(), {},
      [&] {
        copy(thread, slot, point, firstLine, firstStep);
        return Values();
      },
      [&] {
        // Neighbouring threads read neighbours, whichever way chunks lie.
        int64_t lineSize = layout.isAlongSteps ? 1 : perChunk,
                stepSize = perChunk / lineSize,
                across = comesByLines ? layout.lines / lineSize
                                      : layout.steps / stepSize;
        emitLoop(b, thread.index, layout.countBytes() / kChunkBytes,
                 thread.blockSize, [&](Index chunk) {
                   Index line =
                             (comesByLines ? chunk % across : chunk / across) *
                             lineSize,
                         step =
                             (comesByLines ? chunk / across : chunk % across) *
                             stepSize;
                   Values elements =
                       decode(point, firstLine + line, firstStep + step);
                   storeAdjacent(b, layout.getPointer(b, slot, line, step),
                                 elements);
                 });
        return Values();
      });
}
