//===- GemmKernel.cpp - The kernels of one gemm ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/GemmKernel.h"

#include "Analysis/Decoding.h"
#include "CodeGen/Common/Widen.h"
#include "CodeGen/GPU/Kernels/BlockProduct.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

namespace {
/// A buffer for the first part of a gemm's sums.
struct Sums {
  Value memref;
  AffineMap map;
  /// The elements from one part to the next.
  Index distance;
};
} // namespace

/// Emits, after `gemm`, a generic that adds up `parts` buffers of sums in order
/// and runs the epilogue.
static Sums detachEpilogue(ImplicitLocOpBuilder &b, GemmOp gemm,
                           int64_t parts) {
  KernelView kernel(gemm);
  SmallVector<unsigned> parallel;
  for (unsigned loop : llvm::seq(kernel.getNumLoops()))
    if (!gemm.isReductionLoop(loop))
      parallel.push_back(loop);
  sortByStride(parallel, kernel, kernel.getInits().front());
  Axis all(b, kernel, parallel);
  AffineMap map = AffineMap::getMultiDimMapWithTargets(
      kernel.getNumLoops(), parallel, b.getContext());

  Values inputs;
  auto allocate = [&](ArrayRef<Index> sizes) {
    return memref::AllocOp::create(
        b,
        llvm::map_to_vector(sizes,
                            [&](Index size) { return size.getFoldResult(b); }),
        gemm.getAccumulatorType());
  };
  Value buffer = parts == 1 ? allocate(all.sizes) : allocate(all.size * parts);
  for (int64_t part : llvm::seq(parts)) {
    StridedView view = StridedView::contiguous(buffer, all.sizes);
    view.offset = all.size * part;
    inputs.push_back(parts == 1 ? buffer : view.materialize(b));
  }
  SmallVector<AffineMap> maps(parts, b.getMultiDimIdentityMap(parallel.size()));
  SmallVector<AffineExpr> renumbered(kernel.getNumLoops(),
                                     b.getAffineConstantExpr(0));
  for (auto [position, loop] : llvm::enumerate(parallel))
    renumbered[loop] = b.getAffineDimExpr(position);
  for (AffineMap own : kernel.getMaps().drop_front(kernel.getFactors().size()))
    maps.push_back(
        own.replaceDimsAndSymbols(renumbered, {}, parallel.size(), 0));
  for (OpOperand &extra : kernel.getInputs())
    inputs.push_back(extra.get());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfter(gemm);
  linalg::GenericOp::create(
      b, inputs, gemm.getInits(), maps,
      SmallVector(parallel.size(), utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange scalars) {
        Values elements(scalars.drop_front(parts - 1));
        elements.front() = scalars.front();
        for (Value part : scalars.slice(1, parts - 1))
          elements.front() = Combiner::getSum(part.getType())
                                 .combine(b, elements.front(), part);
        Point point;
        for (unsigned loop : llvm::seq(kernel.getNumLoops())) {
          auto own = dyn_cast<AffineDimExpr>(renumbered[loop]);
          bool isAsked =
              own && !gemm.getBody()->getOps<linalg::IndexOp>().empty();
          point.push_back(
              isAsked ? Index(b, linalg::IndexOp::create(b, own.getPosition())
                                     .getResult())
                      : 0);
        }
        linalg::YieldOp::create(b,
                                cloneBody(b, *gemm.getBody(), elements, point));
      });
  return {inputs.front(), map, all.size};
}

void cuda::spellOutDots(GemmOp gemm) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  KernelView kernel(gemm);
  Type type = gemm.getAccumulatorType();
  Sums sums = detachEpilogue(b, gemm, /*parts=*/1);
  linalg::FillOp::create(
      b, arith::ConstantOp::create(b, b.getZeroAttr(type)).getResult(),
      sums.memref);

  size_t count = kernel.getFactors().size();
  SmallVector<AffineMap> maps(kernel.getMaps().take_front(count));
  maps.push_back(sums.map);
  linalg::GenericOp::create(
      b, gemm->getOperands().take_front(count), sums.memref, maps,
      kernel.getLoopKinds(), [&](OpBuilder &, Location, ValueRange scalars) {
        auto decode = [&](unsigned factor) {
          Values elements = {scalars[factor]};
          for (OpOperand &parameter : gemm.getParameters(factor))
            elements.push_back(scalars[parameter.getOperandNumber()]);
          Block *decoder = gemm.getDecoder(factor);
          return widen(b,
                       decoder ? cloneDecoder(b, *decoder, elements)
                               : elements.front(),
                       type, gemm.isUnsigned(factor));
        };
        constexpr auto kContract = arith::FastMathFlags::contract;
        Value lhs = decode(0), rhs = decode(1);
        linalg::YieldOp::create(
            b,
            isa<FloatType>(type)
                ? Value(arith::AddFOp::create(
                      b, scalars.back(),
                      arith::MulFOp::create(b, lhs, rhs, kContract), kContract))
                : arith::AddIOp::create(b, scalars.back(),
                                        arith::MulIOp::create(b, lhs, rhs)));
      });
  gemm.erase();
}

/// Makes `gemm` store its bare sums.
static void storeSums(ImplicitLocOpBuilder &b, GemmOp gemm, const Sums &sums) {
  KernelView kernel(gemm);
  size_t count = kernel.getFactors().size();
  SmallVector<AffineMap> maps(kernel.getMaps().take_front(count));
  maps.push_back(sums.map);
  gemm.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  gemm.getExtrasMutable().assign(
      Values(gemm.getExtras().take_front(count - 2)));
  gemm.getInitsMutable().assign(sums.memref);

  Block &body = *gemm.getBody();
  body.clear();
  body.eraseArguments(1, body.getNumArguments() - 1);
  auto inBody = ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), &body);
  fuse::YieldOp::create(inBody, body.getArgument(0));
}

/// Blocks that run at the same time then share their factors in L2. Returns the
/// positions along the fast side, which is cut into strips, and the other.
static std::pair<Index, Index> walkByStrips(Index block, Index fast,
                                            Index slow) {
  constexpr int64_t kStrip = 8;
  if (fast.isConstant() && fast.getStatic() <= kStrip)
    return {block % fast, block / fast};
  Index first = block / (slow * kStrip) * kStrip,
        width = min(fast - first, kStrip), rest = block % (slow * kStrip);
  return {first + rest % width, rest / width};
}

void cuda::emitGemmKernel(GemmOp gemm, DeviceViews &views) {
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  ScheduleAttr schedule = gemm.getScheduleAttr();
  int64_t parts = schedule.getSplitK();
  Index distance = 0;
  if (parts != 1) {
    Sums sums = detachEpilogue(b, gemm, parts);
    storeSums(b, gemm, sums);
    distance = sums.distance;
  }

  GemmLoops loops(gemm, schedule.getSwap());
  BlockProduct product(b, views, loops);
  Index down = ceilDiv(product.m.size, schedule.getBlockM()),
        across = ceilDiv(product.n.size, schedule.getBlockN()),
        tiles = down * across, trips = product.countTrips(),
        share = ceilDiv(trips, parts);
  emitLaunch(
      b, tiles * parts * product.batch.size, countThreads(schedule),
      std::max(countStageBytes(gemm, schedule), countSumBytes(gemm, schedule)),
      [&](const Thread &thread) {
        Index row, column, tile = thread.block % tiles,
                           part = thread.block / tiles % parts;
        if (schedule.getOrder() == LoopOrder::ByColumns)
          std::tie(row, column) = walkByStrips(tile, down, across);
        else
          std::tie(column, row) = walkByStrips(tile, across, down);
        BlockProduct::Place place{
            product.batch.moveTo(Point(gemm.getNumLoops()),
                                 thread.block / tiles / parts),
            row * schedule.getBlockM(), column * schedule.getBlockN()};
        WarpTile warp(b, gemm, thread);
        Values sums = product.emitMainLoop(thread, warp, place, part * share,
                                           min((part + 1) * share, trips));
        product.emitEpilogue(thread, warp, place, sums, part * distance);
      });
  gemm.erase();
}
