//===- TilesToLinalg.cpp - Tiles and kernels as plain linalg --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/TileViews.h"
#include "CodeGen/Common/Widen.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_TILESTOLINALG
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

void fuse::detachEnds(TileOp tile) {
  IRRewriter rewriter(tile);
  if (Value first = tile.getFirst())
    linalg::FillOp::create(rewriter, tile.getLoc(), first, tile.getSums());
  tile.getFirstMutable().clear();
  if (!tile.getEpilogue().empty())
    rewriter.inlineBlockBefore(tile.getBody(), tile->getBlock(),
                               std::next(tile->getIterator()));
}

///   fuse.tile ins(%rows, %columns) outs(%sums) from(%zero) epilogue { ... }
///
/// becomes
///
///   linalg.fill ins(%zero) outs(%sums)
///   linalg.generic ins(%rows, %columns) outs(%sums) { %sum + %row * %column }
///   ...
void fuse::convertToLinalg(TileOp tile) {
  detachEnds(tile);
  tile.getPrefetchMutable().clear();
  SmallVector<AffineMap> maps = tile.getIndexingMapsArray();
  SmallVector<utils::IteratorType> kinds(2, utils::IteratorType::parallel);
  kinds.resize(maps.front().getNumDims(), utils::IteratorType::reduction);
  ImplicitLocOpBuilder b(tile.getLoc(), tile);
  linalg::GenericOp::create(
      b, tile.getOperands().take_front(2), tile.getSums(), maps, kinds,
      [&](OpBuilder &, Location loc, ValueRange elements) {
        Type type = elements[2].getType();
        Value row = widen(b, elements[0], type, tile.getRowsUnsigned());
        Value column = widen(b, elements[1], type, tile.getColumnsUnsigned());
        ArithBuilder arith(b, loc);
        linalg::YieldOp::create(b,
                                arith.add(elements[2], arith.mul(row, column)));
      });
  tile.erase();
}

namespace {
/// Applies `convertToLinalg`, and makes each kernel an `scf.execute_region`.
struct TilesToLinalgPass : fuse::impl::TilesToLinalgBase<TilesToLinalgPass> {
  void runOnOperation() override {
    getOperation()->walk(convertToLinalg);
    getOperation()->walk([](KernelOp kernel) {
      ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
      Region &body = scf::ExecuteRegionOp::create(b, TypeRange()).getRegion();
      body.takeBody(kernel.getRegion());
      b.setInsertionPointToEnd(&body.front());
      scf::YieldOp::create(b);
      kernel.erase();
    });
  }
};
} // namespace
