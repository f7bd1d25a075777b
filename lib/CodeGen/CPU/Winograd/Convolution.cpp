//===- Convolution.cpp - A 3x3 convolution in Winograd's form -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Winograd/Convolution.h"

#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Tile/FactorPlan.h"
#include "CodeGen/CPU/Tile/ViewOps.h"
#include "CodeGen/Common/Kernels.h"
#include "fuse/CodeGen/Runtime.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
class WinogradEmitter {
public:
  WinogradEmitter(GemmOp gemm, const ConvLoops &loops,
                  const WinogradForm &form);

  void createFilters(ArrayRef<char> bytes, GlobalPool &globals);
  void emitBlocks(const WinogradPlan &plan, Threads threads);

private:
  void emitBlock(Span rows, Value inputs, Value sums, Threads threads);
  void transformImage(Index row, const StridedView &tiles, Value scratch);
  void transformSums(Index row, const StridedView &tiles, Value scratch);
  /// Multiplies the first dimension of `from` by `matrix`, into that of `to`.
  void transform(ArrayRef<double> matrix, ArrayRef<StridedView> from,
                 const StridedView &to);
  static SmallVector<StridedView> unstack(const StridedView &view);

  GemmOp gemm;
  const WinogradForm &form;
  ImplicitLocOpBuilder b;
  /// The outputs and the products along a tile's side.
  int64_t step, side;
  /// [batch, y, x, channel], with its border; [filter, channel, y, x]; and
  /// each [batch, y, x, filter].
  StridedView image, weights;
  SmallVector<StridedView> epilogueOperands;
  Index height, width, channels, filters, tilesDown, tilesAcross;
  Value transformed;
};
} // namespace

WinogradEmitter::WinogradEmitter(GemmOp gemm, const ConvLoops &loops,
                                 const WinogradForm &form)
    : gemm(gemm), form(form), b(gemm.getLoc(), gemm), step(form.outputs),
      side(form.countProducts()) {
  SmallVector<StridedView> views =
      llvm::map_to_vector(gemm.getOperands(), [&](Value operand) {
        return StridedView::of(b, operand);
      });
  SmallVector<AffineMap> maps = gemm.getIndexingMapsArray();
  SmallVector<Index> sizes = getLoopSizes(views, maps);
  for (auto [view, map] : llvm::zip_equal(views, maps))
    view = view.alongLoops(map, sizes);
  height = sizes[loops.y];
  width = sizes[loops.x];
  channels = sizes[loops.channel];
  filters = sizes[loops.filter];
  // An image without columns has no row to read.
  tilesDown = ceilDiv(height, step) * min(width, 1);
  tilesAcross = ceilDiv(width, step);
  image = views[0]
              .select({loops.batch, loops.y, loops.x, loops.channel})
              .slice(2, 0, width + 2);
  weights =
      views[1].select({loops.filter, loops.channel, loops.tapY, loops.tapX});
  for (const StridedView &view : llvm::drop_begin(views, 2))
    epilogueOperands.push_back(
        view.select({loops.batch, loops.y, loops.x, loops.filter}));
}

void WinogradEmitter::createFilters(ArrayRef<char> bytes, GlobalPool &globals) {
  int64_t numFilters = filters.getStatic(), numChannels = channels.getStatic(),
          plane = numFilters * numChannels;
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      side * side * plane * sizeof(float), kWorkspaceAlignment);
  auto *out = reinterpret_cast<float *>(blob.getMutableData().data());
  SmallVector<int64_t> strides =
      llvm::map_to_vector(weights.dims, [](const StridedView::Dim &dim) {
        return dim.stride.getStatic();
      });
  for (int64_t index = 0; index < plane; ++index) {
    int64_t start =
        index % numFilters * strides[0] + index / numFilters * strides[1];
    double taps[3][3];
    for (int64_t tap = 0; tap < 9; ++tap) {
      float value = 0;
      std::memcpy(&value,
                  &bytes[(start + tap / 3 * strides[2] + tap % 3 * strides[3]) *
                         sizeof value],
                  sizeof value);
      taps[tap / 3][tap % 3] = value;
    }
    form.transformFilter(taps, [&](int64_t product, float value) {
      out[product * plane + index] = value;
    });
  }
  transformed = globals.createView(
      b, globals.add("winograd", std::move(blob), b.getLoc()),
      MemRefType::get({side * side, numChannels, numFilters}, b.getF32Type()));
}

SmallVector<StridedView> WinogradEmitter::unstack(const StridedView &view) {
  return llvm::map_to_vector(
      llvm::seq(view.dims.front().size.getStatic()),
      [&](int64_t index) { return view.at(Index(index)); });
}

void WinogradEmitter::transform(ArrayRef<double> matrix,
                                ArrayRef<StridedView> from,
                                const StridedView &to) {
  emitElementwise(b, from, unstack(to), [&](ValueRange elements) {
    return emitProduct(b, matrix, elements);
  });
}

/// `tiles` is [product down, product across, tile, channel].
void WinogradEmitter::transformImage(Index row, const StridedView &tiles,
                                     Value scratch) {
  // The last tiles may overhang. What they read there reaches no output.
  SmallVector<StridedView> rows;
  for (int64_t index : llvm::seq(side))
    rows.push_back(image.at(
        {row / tilesDown, min(row % tilesDown * step + index, height + 1)}));
  Index length = tilesAcross * step + 2;
  StridedView half = StridedView::contiguous(scratch, {side, length, channels});
  transform(form.image, rows, half.slice(1, 0, width + 2));
  emitIfLess(b, width + 2, length, [&] {
    emitZeroFill(b, half.slice(1, width + 2, length - width - 2));
  });

  half.dims.insert(half.dims.begin(), {side, channels});
  half.dims[2] = {tilesAcross, channels * step};
  transform(form.image, unstack(half), tiles.select({1, 0, 2, 3}));
}

/// `tiles` is [product down, product across, tile, filter].
void WinogradEmitter::transformSums(Index row, const StridedView &tiles,
                                    Value scratch) {
  StridedView half =
      StridedView::contiguous(scratch, {step, side, tilesAcross, filters});
  transform(form.result, unstack(tiles), half);
  StridedView sums =
      StridedView::contiguous(scratch, {step, tilesAcross * step, filters});
  sums.offset = tilesAcross * filters * (step * side);
  transform(form.result, unstack(half.select({1, 0, 2, 3})),
            sums.split(1, step).select({2, 0, 1, 3}));

  Index top = row % tilesDown * step,
        count = (height % step).is(0) ? step : min(height - top, step);
  SmallVector<StridedView> views = {sums.slice(0, 0, count).slice(1, 0, width)};
  for (const StridedView &operand : epilogueOperands)
    views.push_back(operand.at(row / tilesDown).slice(0, top, count));
  emitEpilogueOn(b, *gemm.getBody(), views);
}

void WinogradEmitter::emitBlock(Span rows, Value inputs, Value sums,
                                Threads threads) {
  auto view = [&](Value buffer, Index depth) {
    return StridedView::contiguous(
        buffer, {side * side, rows.size * tilesAcross, depth});
  };
  auto forEachRow = [&](Value buffer, Index depth, Index scratchLength,
                        auto transformRow) {
    emitParts(b, threads, rows.size * tilesAcross * depth * (side * side / 2),
              [&](Part part) {
                Value scratch =
                    allocate(b, scratchLength * depth, b.getF32Type());
                OpBuilder::InsertionGuard guard(b);
                beginKernel(b);
                forEachBox(b, part, Axis{rows.size}, [&](ArrayRef<Span> box) {
                  forEachPoint(b, box, [&](ArrayRef<Index> row) {
                    (this->*transformRow)(
                        rows.begin + row.front(),
                        view(buffer, depth)
                            .slice(1, row.front() * tilesAcross, tilesAcross)
                            .split(0, side),
                        scratch);
                  });
                });
              });
  };
  forEachRow(inputs, channels, (tilesAcross * step + 2) * side,
             &WinogradEmitter::transformImage);

  auto getMap = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(4, loops, b.getContext());
  };
  Value factor = view(inputs, channels).materialize(b),
        init = view(sums, filters).materialize(b);
  auto products = GemmOp::create(
      b, factor, transformed, ValueRange(), init,
      ArrayRef{getMap({0, 1, 3}), getMap({0, 3, 2}), getMap({0, 1, 2})},
      ArrayRef<int64_t>{3});
  {
    OpBuilder::InsertionGuard guard(b);
    Block *epilogue =
        b.createBlock(&products.getEpilogue(), {}, b.getF32Type(), b.getLoc());
    fuse::YieldOp::create(b, epilogue->getArguments());
  }
  forEachRow(sums, filters, tilesAcross * (step * (side + step)),
             &WinogradEmitter::transformSums);
}

void WinogradEmitter::emitBlocks(const WinogradPlan &plan, Threads threads) {
  Index rows = image.dims.front().size * tilesDown,
        room = min(rows, plan.blockRows) * tilesAcross * (side * side);
  constexpr int64_t kProductsPerCycle = 16;
  emitParts(b, plan.dividesBlocks ? threads : Threads(),
            rows * tilesAcross *
                (channels * filters * (side * side) / kProductsPerCycle),
            [&](Part part) {
              Value inputs = allocate(b, room * channels, b.getF32Type()),
                    sums = allocate(b, room * filters, b.getF32Type());
              forEachBox(b, part, Axis{rows}, [&](ArrayRef<Span> box) {
                forEachBlock(b, box.front(), plan.blockRows, [&](Span block) {
                  emitBlock(block, inputs, sums,
                            plan.dividesBlocks ? Threads() : threads);
                });
              });
            });
}

void fuse::emitWinograd(GemmOp gemm, const ConvLoops &loops,
                        const WinogradPlan &plan, ArrayRef<char> weights,
                        Threads threads, GlobalPool &globals) {
  WinogradEmitter emitter(gemm, loops, *plan.form);
  emitter.createFilters(weights, globals);
  emitter.emitBlocks(plan, threads);
  gemm.erase();
}
