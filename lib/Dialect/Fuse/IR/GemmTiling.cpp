//===- GemmTiling.cpp - The TilingInterface of fuse.gemm ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The iteration domain has the parallel loops alone, in order. Each tile sums
// over all of the reduction loops, so that no epilogue sees a partial sum.

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A box of loop iterations, or of the elements of an operand.
struct Tile {
  SmallVector<OpFoldResult> offsets;
  SmallVector<OpFoldResult> sizes;
};
} // namespace

static SmallVector<unsigned> getParallelLoops(GemmOp op) {
  return llvm::filter_to_vector(
      llvm::seq(op.getNumLoops()),
      [&](unsigned loop) { return !op.isReductionLoop(loop); });
}

static Tile createWholeLoops(OpBuilder &builder, GemmOp op) {
  return {SmallVector<OpFoldResult>(op.getNumLoops(), builder.getIndexAttr(0)),
          op.createLoopRanges(builder)};
}

/// Extends a tile of the iteration domain to all loops.
static Tile createLoopTile(OpBuilder &builder, GemmOp op,
                           ArrayRef<OpFoldResult> offsets,
                           ArrayRef<OpFoldResult> sizes) {
  Tile tile = createWholeLoops(builder, op);
  for (auto [loop, offset, size] :
       llvm::zip_equal(getParallelLoops(op), offsets, sizes)) {
    // An init may omit a loop only while its size is known to be 1.
    if (isOneInteger(tile.sizes[loop]))
      continue;
    tile.offsets[loop] = offset;
    tile.sizes[loop] = size;
  }
  return tile;
}

/// The elements that `map` reaches from the iterations in `loops`.
static Tile applyMap(Builder &builder, AffineMap map, const Tile &loops) {
  Tile tile;
  for (AffineExpr expr : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    tile.offsets.push_back(loop ? loops.offsets[loop.getPosition()]
                                : builder.getIndexAttr(0));
    tile.sizes.push_back(loop ? loops.sizes[loop.getPosition()]
                              : builder.getIndexAttr(1));
  }
  return tile;
}

static Operation *createSlice(OpBuilder &builder, Location loc, Value source,
                              const Tile &tile) {
  SmallVector<OpFoldResult> strides(tile.sizes.size(), builder.getIndexAttr(1));
  if (isa<TensorType>(source.getType()))
    return tensor::ExtractSliceOp::create(builder, loc, source, tile.offsets,
                                          tile.sizes, strides);
  return memref::SubViewOp::create(builder, loc, source, tile.offsets,
                                   tile.sizes, strides);
}

SmallVector<utils::IteratorType> GemmOp::getLoopIteratorTypes() {
  return SmallVector<utils::IteratorType>(getParallelLoops(*this).size(),
                                          utils::IteratorType::parallel);
}

SmallVector<Range> GemmOp::getIterationDomain(OpBuilder &builder) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(*this);
  Tile whole = createWholeLoops(builder, *this);
  return llvm::map_to_vector(getParallelLoops(*this), [&](unsigned loop) {
    return Range{whole.offsets[loop], whole.sizes[loop],
                 builder.getIndexAttr(1)};
  });
}

FailureOr<TilingResult>
GemmOp::getTiledImplementation(OpBuilder &builder,
                               ArrayRef<OpFoldResult> offsets,
                               ArrayRef<OpFoldResult> sizes) {
  Tile loops = createLoopTile(builder, *this, offsets, sizes);
  SmallVector<Operation *> slices;
  SmallVector<Value> operands;
  SmallVector<Type> resultTypes;
  for (OpOperand &operand : getOperation()->getOpOperands()) {
    Tile tile = applyMap(builder, getMatchingIndexingMap(&operand), loops);
    slices.push_back(createSlice(builder, getLoc(), operand.get(), tile));
    operands.push_back(slices.back()->getResult(0));
    if (isDpsInit(&operand) && hasPureTensorSemantics())
      resultTypes.push_back(operands.back().getType());
  }
  Operation *tiled = mlir::clone(builder, *this, resultTypes, operands);
  return TilingResult{{tiled}, tiled->getResults(), slices};
}

LogicalResult GemmOp::getResultTilePosition(
    OpBuilder &builder, unsigned resultNumber, ArrayRef<OpFoldResult> offsets,
    ArrayRef<OpFoldResult> sizes, SmallVector<OpFoldResult> &resultOffsets,
    SmallVector<OpFoldResult> &resultSizes) {
  Tile tile = applyMap(builder,
                       getMatchingIndexingMap(&getInitsMutable()[resultNumber]),
                       createLoopTile(builder, *this, offsets, sizes));
  resultOffsets = std::move(tile.offsets);
  resultSizes = std::move(tile.sizes);
  return success();
}

LogicalResult GemmOp::getIterationDomainTileFromResultTile(
    OpBuilder &builder, unsigned resultNumber, ArrayRef<OpFoldResult> offsets,
    ArrayRef<OpFoldResult> sizes, SmallVectorImpl<OpFoldResult> &domainOffsets,
    SmallVectorImpl<OpFoldResult> &domainSizes) {
  AffineMap map = getMatchingIndexingMap(&getInitsMutable()[resultNumber]);
  for (unsigned loop : getParallelLoops(*this)) {
    // A loop that the result omits has size 1.
    std::optional<unsigned> dim =
        map.getResultPosition(builder.getAffineDimExpr(loop));
    domainOffsets.push_back(dim ? offsets[*dim] : builder.getIndexAttr(0));
    domainSizes.push_back(dim ? sizes[*dim] : builder.getIndexAttr(1));
  }
  return success();
}

FailureOr<TilingResult>
GemmOp::generateResultTileValue(OpBuilder &builder, unsigned resultNumber,
                                ArrayRef<OpFoldResult> offsets,
                                ArrayRef<OpFoldResult> sizes) {
  Tile domain;
  if (failed(getIterationDomainTileFromResultTile(
          builder, resultNumber, offsets, sizes, domain.offsets, domain.sizes)))
    return failure();
  FailureOr<TilingResult> result =
      getTiledImplementation(builder, domain.offsets, domain.sizes);
  if (succeeded(result))
    result->tiledValues = {result->tiledValues[resultNumber]};
  return result;
}
