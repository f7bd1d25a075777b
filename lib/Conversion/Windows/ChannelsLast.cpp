//===- ChannelsLast.cpp - Pools and concatenates with channels last -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/Windows/Windows.h"
#include "fuse/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_MOVECHANNELSLAST
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Fewer channels would leave most of a vector unused.
static constexpr int64_t kMinChannels = 8;

/// The order that moves `dim` to the end.
static SmallVector<int64_t> moveLast(int64_t rank, int64_t dim) {
  auto order = llvm::to_vector(llvm::seq(rank));
  std::rotate(order.begin() + dim, order.begin() + dim + 1, order.end());
  return order;
}

/// Erases `op` if it is unused, so that it does not count as a reader.
static void eraseIfDead(Operation *op) {
  if (op && isOpTriviallyDead(op))
    op->erase();
}

/// Transposes `tensor`, before any padding and instead of any fill.
static Value permute(ImplicitLocOpBuilder &b, SizeResolver &resolver,
                     Value tensor, ArrayRef<int64_t> order) {
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(
               b, fill.value(), createPermutedEmpty(b, resolver, tensor, order))
        .getResult(0);
  auto pad = tensor.getDefiningOp<tensor::PadOp>();
  Value value = getPadValue(b, pad);
  if (!value)
    return createTranspose(b, resolver, tensor, order);
  RankedTensorType type = pad.getType();
  return tensor::PadOp::create(
      b, type.clone(applyPermutation(type.getShape(), order)),
      createTranspose(b, resolver, pad.getSource(), order),
      applyPermutation(pad.getMixedLowPad(), order),
      applyPermutation(pad.getMixedHighPad(), order), value);
}

/// If `op` slides a window along the last dimensions of its first input, the
/// loop of the dimension before those, provided that it holds enough channels.
static std::optional<AffineDimExpr> findChannelLoop(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumReductionLoops() == 0 ||
      op.getNumDpsInputs() == 0)
    return std::nullopt;
  OpOperand *image = op.getDpsInputOperand(0);
  ArrayRef<AffineExpr> indices = op.getMatchingIndexingMap(image).getResults();
  auto isSlide = [](AffineExpr index) {
    return index.getKind() == AffineExprKind::Add;
  };
  size_t dim = llvm::find_if(indices, isSlide) - indices.begin();
  if (dim == 0 || dim == indices.size() || !isSlide(indices.back()))
    return std::nullopt;
  auto loop = dyn_cast<AffineDimExpr>(indices[dim - 1]);
  int64_t channels = op.getShape(image)[dim - 1];
  if (!loop || (ShapedType::isStatic(channels) && channels < kMinChannels) ||
      !llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
        return op.getMatchingIndexingMap(&init)
            .getResultPosition(loop)
            .has_value();
      }))
    return std::nullopt;
  return loop;
}

static void poolChannelsLast(linalg::LinalgOp op) {
  std::optional<AffineDimExpr> loop = findChannelLoop(op);
  if (!loop)
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SizeResolver resolver(b);
  SmallVector<Value> operands(op->getOperands());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<SmallVector<int64_t>> orders(operands.size());
  llvm::SetVector<Operation *> replaced;
  for (auto [operand, map, order] : llvm::zip_equal(operands, maps, orders)) {
    std::optional<unsigned> dim = map.getResultPosition(*loop);
    if (!dim)
      continue;
    order = moveLast(map.getNumResults(), *dim);
    if (isa_and_present<tensor::PadOp, linalg::FillOp>(operand.getDefiningOp()))
      replaced.insert(operand.getDefiningOp());
    operand = permute(b, resolver, operand, order);
    map = map.getSubMap(llvm::to_vector_of<unsigned>(order));
  }

  size_t numInputs = op.getNumDpsInputs();
  ValueRange inits = ValueRange(operands).drop_front(numInputs);
  auto pool = linalg::GenericOp::create(
      b, inits.getTypes(), ValueRange(operands).take_front(numInputs), inits,
      maps, op.getIteratorTypesArray());
  pool.getRegion().takeBody(op->getRegion(0));
  for (auto [from, to, order] :
       llvm::zip_equal(op->getResults(), pool.getResults(),
                       ArrayRef(orders).drop_front(numInputs)))
    from.replaceAllUsesWith(
        createTranspose(b, resolver, to, invertPermutationVector(order)));
  op->erase();
  llvm::for_each(replaced, eraseIfDead);
}

/// The axis along which `insert` fills a whole slab of a static tensor.
static std::optional<int64_t> findSlabAxis(tensor::InsertSliceOp insert) {
  ArrayRef<int64_t> whole = insert.getType().getShape(),
                    part = insert.getSourceType().getShape();
  if (!insert.getType().hasStaticShape() || !insert.hasUnitStride() ||
      !insert.getOffsets().empty() || !insert.getSizes().empty() ||
      part.size() != whole.size())
    return std::nullopt;
  SmallVector<size_t> axes =
      llvm::filter_to_vector(llvm::seq(whole.size()), [&](size_t dim) {
        return part[dim] != whole[dim];
      });
  return axes.size() == 1 ? std::optional<int64_t>(axes.front()) : std::nullopt;
}

/// Replaces insertions that fill a tensor from start to end, of which `last` is
/// the last, by a `tensor.concat`.
static void raiseToConcat(tensor::InsertSliceOp last) {
  std::optional<int64_t> axis = findSlabAxis(last);
  if (!axis)
    return;
  SmallVector<tensor::InsertSliceOp> chain;
  SmallVector<Value> pieces;
  tensor::InsertSliceOp insert = last;
  for (int64_t end = last.getType().getDimSize(*axis); end > 0;
       insert = insert.getDest().getDefiningOp<tensor::InsertSliceOp>()) {
    if (!insert || findSlabAxis(insert) != axis ||
        insert.getStaticOffset(*axis) + insert.getStaticSize(*axis) != end)
      return;
    end = insert.getStaticOffset(*axis);
    chain.push_back(insert);
    pieces.push_back(insert.getSource());
  }
  std::reverse(pieces.begin(), pieces.end());
  ImplicitLocOpBuilder b(last.getLoc(), last);
  last.replaceAllUsesWith(
      tensor::ConcatOp::create(b, last.getType(), *axis, pieces).getResult());
  llvm::for_each(chain, eraseIfDead);
}

/// Transposes the pieces of an image instead of the whole, which their
/// producers can do as they write them.
static void concatenateChannelsLast(tensor::ConcatOp concat) {
  int64_t rank = concat.getRank();
  if (rank < 4 || concat->use_empty())
    return;
  SmallVector<int64_t> order = moveLast(rank, 1);
  if (!llvm::all_of(concat->getUses(), [&](OpOperand &use) {
        auto transpose = dyn_cast<linalg::TransposeOp>(use.getOwner());
        return transpose && transpose.isDpsInput(&use) &&
               transpose.getPermutation() == ArrayRef(order);
      }))
    return;
  ImplicitLocOpBuilder b(concat.getLoc(), concat);
  SizeResolver resolver(b);
  SmallVector<Value> pieces =
      llvm::map_to_vector(concat.getInputs(), [&](Value piece) {
        return createTranspose(b, resolver, piece, order);
      });
  Value whole = tensor::ConcatOp::create(
      b, concat->user_begin()->getResult(0).getType(),
      invertPermutationVector(order)[concat.getDim()], pieces);
  for (Operation *transpose : llvm::make_early_inc_range(concat->getUsers())) {
    transpose->replaceAllUsesWith(ValueRange(whole));
    transpose->erase();
  }
  concat.erase();
}

namespace {
///   %y = linalg.pooling_nchw_max ins(%x, %window)
///
/// becomes
///
///   %t = <the same pooling in NHWC> ins(transpose %x, %window)
///   %y = transpose %t
struct MoveChannelsLastPass
    : fuse::impl::MoveChannelsLastBase<MoveChannelsLastPass> {
  void runOnOperation() override {
    getOperation()->walk(poolChannelsLast);
    getOperation()->walk(raiseToConcat);
    // Backwards, since one concatenation may be a piece of another.
    SmallVector<tensor::ConcatOp> concats;
    getOperation()->walk([&](tensor::ConcatOp op) { concats.push_back(op); });
    llvm::for_each(llvm::reverse(concats), concatenateChannelsLast);
  }
};
} // namespace
