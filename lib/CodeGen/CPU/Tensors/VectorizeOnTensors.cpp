//===- VectorizeOnTensors.cpp - Tiled vector code, before bufferization ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/CPU/Tensors/VectorizeTile.h"
#include "CodeGen/Common/StridedView.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_VECTORIZEONTENSORS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// The loops that a register tile spans. Either may be `kUnitDim`.
struct MainLoops {
  unsigned m, n;
};
} // namespace

/// A vector's dimensions follow the order of the loops, and its last must be
/// the columns. Renumbers the loops so that it is.
static MainLoops orderMainLoops(GemmOp gemm) {
  GemmShape shape(gemm, gemm.getScheduleAttr());
  unsigned m = shape.m.main, n = shape.n.main;
  if (m == StridedView::kUnitDim || n == StridedView::kUnitDim || m < n)
    return {m, n};
  auto order = llvm::to_vector(llvm::seq(gemm.getNumLoops()));
  std::swap(order[m], order[n]);
  AffineMap exchange = AffineMap::getPermutationMap(order, gemm.getContext());
  SmallVector<AffineMap> maps = gemm.getIndexingMapsArray();
  for (AffineMap &map : maps)
    map = map.compose(exchange);
  gemm.setIndexingMapsAttr(Builder(gemm).getAffineMapArrayAttr(maps));
  return {n, m};
}

/// Replaces `gemm` with loops over tiles of `rows` by `columns`, and returns
/// the gemm of one tile. Other parallel loops take one step at a time.
static FailureOr<GemmOp> tile(RewriterBase &rewriter, GemmOp gemm,
                              MainLoops main, int64_t rows, int64_t columns) {
  SmallVector<OpFoldResult> sizes;
  for (auto [loop, range] : llvm::enumerate(gemm.getStaticLoopRanges())) {
    if (gemm.isReductionLoop(loop))
      continue;
    int64_t size = loop == main.m ? rows : loop == main.n ? columns : 1;
    sizes.push_back(rewriter.getIndexAttr(
        ShapedType::isStatic(range) ? std::min(size, range) : size));
  }
  rewriter.setInsertionPoint(gemm);
  FailureOr<scf::SCFTilingResult> tiled =
      scf::tileUsingSCF(rewriter, cast<TilingInterface>(gemm.getOperation()),
                        scf::SCFTilingOptions().setTileSizes(sizes));
  if (failed(tiled))
    return failure();
  rewriter.replaceOp(gemm, tiled->replacements);
  return cast<GemmOp>(tiled->tiledOps.front());
}

/// Rewrites `gemm`, which is all that `scope` computes.
static LogicalResult applySchedule(RewriterBase &rewriter, Operation *scope,
                                   GemmOp gemm) {
  // Upstream can neither slice nor vectorize a dimension of size 0.
  if (llvm::is_contained(gemm.getStaticLoopRanges(), 0)) {
    lowerToLinalg(scope);
    return success();
  }
  ScheduleAttr schedule = gemm.getScheduleAttr();
  MainLoops main = orderMainLoops(gemm);
  FailureOr<GemmOp> block =
      tile(rewriter, gemm, main, schedule.getBlockM(), schedule.getBlockN());
  if (failed(block))
    return failure();
  FailureOr<GemmOp> registers =
      tile(rewriter, *block, main, schedule.getTileM(), schedule.getTileN());
  if (failed(registers))
    return failure();

  SmallVector<int64_t> ranges = registers->getStaticLoopRanges(), shape;
  for (auto [loop, size] : {std::pair(main.m, schedule.getTileM()),
                            std::pair(main.n, schedule.getTileN())})
    if (loop != StridedView::kUnitDim && ranges[loop] != 1)
      shape.push_back(size);
  return vectorizeTile(rewriter, scope, shape);
}

/// Works in a region of its own, so that no cleanup reaches the host's ops.
static LogicalResult vectorizeGemm(GemmOp gemm) {
  IRRewriter rewriter(gemm);
  Location loc = gemm.getLoc();
  auto scope =
      scf::ExecuteRegionOp::create(rewriter, loc, gemm.getResultTypes());
  Block *body = rewriter.createBlock(&scope.getRegion());
  auto copy = cast<GemmOp>(rewriter.clone(*gemm));
  Operation *yield = scf::YieldOp::create(rewriter, loc, copy.getResults());
  if (failed(applySchedule(rewriter, scope, copy))) {
    rewriter.eraseOp(scope);
    return gemm.emitOpError("could not be tiled and vectorized on tensors");
  }
  rewriter.inlineBlockBefore(body, scope);
  rewriter.replaceOp(gemm, yield->getOperands());
  rewriter.eraseOp(yield);
  rewriter.eraseOp(scope);
  return success();
}

namespace {
///   %y = fuse.gemm ins(%a, %b) {schedule = ...}
///
/// becomes
///
///   %y = scf.for ... iter_args(%t = %empty) {
///     %sums = scf.for %k ... { vector.outerproduct ... }
///     vector.transfer_write %sums, %t[%m, %n]
///   }
struct VectorizeOnTensorsPass
    : fuse::impl::VectorizeOnTensorsBase<VectorizeOnTensorsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    VectorizeOnTensorsBase::getDependentDialects(registry);
    // A host need not know which of upstream's interfaces this relies on.
    affine::registerValueBoundsOpInterfaceExternalModels(registry);
    arith::registerValueBoundsOpInterfaceExternalModels(registry);
    linalg::registerTilingInterfaceExternalModels(registry);
    scf::registerValueBoundsOpInterfaceExternalModels(registry);
    tensor::registerInferTypeOpInterfaceExternalModels(registry);
    tensor::registerSubsetOpInterfaceExternalModels(registry);
    tensor::registerValueBoundsOpInterfaceExternalModels(registry);
    vector::registerSubsetOpInterfaceExternalModels(registry);
  }

  void runOnOperation() override {
    SmallVector<GemmOp> gemms;
    getOperation()->walk([&](GemmOp gemm) {
      if (gemm.getScheduleAttr() && gemm.hasPureTensorSemantics())
        gemms.push_back(gemm);
    });
    for (GemmOp gemm : gemms)
      if (failed(vectorizeGemm(gemm)))
        return signalPassFailure();
  }
};
} // namespace
