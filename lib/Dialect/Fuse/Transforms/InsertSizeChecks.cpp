//===- InsertSizeChecks.cpp - Assert that dynamic sizes fit ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/AffineIndex.h"
#include "Analysis/SizeProduct.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_INSERTSIZECHECKS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

using arith::CmpIPredicate;

namespace {
/// Visits ops in program order, and remembers what it has asserted.
///
///   %part = tensor.extract_slice %x[2] [4] [1] : tensor<?xf32> to ...
///
/// gets in front of it
///
///   %skipped = arith.minui %size, %c2
///   %room = arith.subi %size, %skipped
///   %fits = arith.cmpi ule, %c4, %room
///   cf.assert %fits, "a slice does not fit dimension 0"
class SizeChecker : public OpBuilder::Listener {
public:
  explicit SizeChecker(MLIRContext *context)
      : b(UnknownLoc::get(context), context, this), resolver(b) {}

  LogicalResult visit(Operation *op);

private:
  /// Resolving the size of a padded or joined tensor asks for further sizes.
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      unresolved.push_back(dim);
  }

  void resolveDims();
  void checkLoops(Operation *op, ArrayRef<AffineMap> maps);
  void checkCast(tensor::CastOp op);
  void checkPieces(tensor::ConcatOp op);
  void checkPadding(tensor::PadOp op);
  void checkGroups(tensor::ExpandShapeOp op);
  void checkWindows(WindowOp op);
  void checkSlice(OffsetSizeAndStrideOpInterface op, Value whole);
  template <typename OpT>
  void checkInsertion(OpT op);
  void checkElement(Value tensor, ValueRange indices);

  void checkRange(const AffineIndex &index, ArrayRef<OpFoldResult> counts,
                  OpFoldResult size);
  void checkSize(OpOperand &operand, int64_t dim, OpFoldResult wanted);
  void checkResultSize(int64_t dim, ArrayRef<OpFoldResult> terms);
  void require(CmpIPredicate predicate, OpFoldResult lhs, OpFoldResult rhs,
               const Twine &message);

  Value getValue(OpFoldResult index) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(),
                                           resolver.resolve(index));
  }
  template <typename OpT, typename... Ts>
  Value fold(Ts... operands) {
    return b.createOrFold<OpT>(operands...);
  }

  ImplicitLocOpBuilder b;
  SizeResolver resolver;
  Operation *current = nullptr;
  bool hasFailed = false;
  SmallVector<tensor::DimOp> unresolved;
  /// Sizes that are known to be equal in a block, since it has asserted so.
  llvm::EquivalenceClasses<std::pair<Block *, void *>> equalSizes;
};
} // namespace

LogicalResult SizeChecker::visit(Operation *op) {
  if (!op->getBlock())
    return success();
  current = op;
  b.setLoc(op->getLoc());
  // The terminator of an `scf.forall` holds nothing but insertions.
  b.setInsertionPoint(isa<tensor::ParallelInsertSliceOp>(op) ? op->getParentOp()
                                                             : op);
  llvm::TypeSwitch<Operation *>(op)
      .Case<GemmOp, linalg::LinalgOp>([&](auto kernel) {
        if (kernel.hasPureTensorSemantics())
          checkLoops(op, kernel.getIndexingMapsArray());
      })
      .Case([&](tensor::CastOp cast) { checkCast(cast); })
      .Case([&](tensor::ConcatOp concat) { checkPieces(concat); })
      .Case([&](tensor::PadOp pad) { checkPadding(pad); })
      .Case([&](tensor::ExpandShapeOp expand) { checkGroups(expand); })
      .Case([&](WindowOp window) { checkWindows(window); })
      .Case([&](tensor::ExtractSliceOp slice) {
        checkSlice(slice, slice.getSource());
      })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto insertion) { checkInsertion(insertion); })
      .Case([&](tensor::ExtractOp read) {
        checkElement(read.getTensor(), read.getIndices());
      })
      .Case([&](tensor::InsertOp write) {
        checkElement(write.getDest(), write.getIndices());
      })
      .Case([&](tensor::DimOp dim) { unresolved.push_back(dim); });
  resolveDims();
  return failure(hasFailed);
}

void SizeChecker::resolveDims() {
  while (!unresolved.empty()) {
    tensor::DimOp dim = unresolved.pop_back_val();
    b.setInsertionPoint(dim);
    Value value = getValue(dim.getResult());
    if (value != dim)
      dim.replaceAllUsesWith(value);
  }
}

//===----------------------------------------------------------------------===//
// What each op requires
//===----------------------------------------------------------------------===//

void SizeChecker::checkLoops(Operation *op, ArrayRef<AffineMap> maps) {
  // The verifier has checked static sizes.
  if (hasOnlyStaticShapes(op))
    return;
  SmallVector<OpFoldResult> loopSizes =
      resolver.getLoopSizes(op->getOperands(), maps);
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps)) {
    for (int64_t dim : llvm::seq<int64_t>(map.getNumResults())) {
      AffineExpr expr = map.getResult(dim);
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        checkSize(operand, dim, loopSizes[loop.getPosition()]);
      else if (expr.isPureAffine())
        checkRange({expr, {}}, loopSizes, resolver.getSize(operand.get(), dim));
    }
  }
}

void SizeChecker::checkCast(tensor::CastOp op) {
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return;
  for (int64_t dim : llvm::seq(op.getType().getRank()))
    if (!op.getType().isDynamicDim(dim))
      checkSize(op.getSourceMutable(), dim,
                b.getIndexAttr(op.getType().getDimSize(dim)));
}

void SizeChecker::checkPieces(tensor::ConcatOp op) {
  auto axis = static_cast<int64_t>(op.getDim());
  for (int64_t dim : llvm::seq(op.getRank())) {
    if (dim == axis)
      continue;
    OpFoldResult size = resolver.getSize(op, dim);
    for (OpOperand &piece : op.getInputsMutable())
      checkSize(piece, dim, size);
  }
  checkResultSize(axis, llvm::map_to_vector(op.getInputs(), [&](Value piece) {
                    return resolver.getSize(piece, axis);
                  }));
}

void SizeChecker::checkPadding(tensor::PadOp op) {
  for (auto [dim, before, size, after] :
       llvm::enumerate(op.getMixedLowPad(), resolver.getSizes(op.getSource()),
                       op.getMixedHighPad())) {
    // With no more than this on either side, the sum cannot wrap.
    constexpr int64_t kMaxPadding = int64_t(1) << 60;
    for (OpFoldResult amount : {before, after})
      require(CmpIPredicate::ule, amount, b.getIndexAttr(kMaxPadding),
              "the padding of dimension " + Twine(dim) +
                  " is negative or too large");
    checkResultSize(static_cast<int64_t>(dim), {before, size, after});
  }
}

void SizeChecker::checkGroups(tensor::ExpandShapeOp op) {
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  for (auto [dim, group] : llvm::enumerate(op.getReassociationIndices())) {
    SmallVector<Product> pieces = llvm::map_to_vector(group, [&](int64_t part) {
      return Product::factorize(sizes[part], resolver);
    });
    OpFoldResult size =
        resolver.getSize(op.getSrc(), static_cast<int64_t>(dim));
    if (!(Product::multiply(pieces) == Product::factorize(size, resolver)))
      checkSize(op.getSrcMutable(), static_cast<int64_t>(dim),
                createCheckedCount(b, pieces));
  }
}

void SizeChecker::checkWindows(WindowOp op) {
  SmallVector<OpFoldResult> input = resolver.getSizes(op.getInput()),
                            result = resolver.getSizes(op);
  for (int64_t dim : llvm::seq<int64_t>(input.size()))
    if (!llvm::is_contained(op.getAxes(), dim))
      checkSize(op.getInputMutable(), dim, result[dim]);

  AffineExpr window, place;
  bindDims(op.getContext(), window, place);
  for (auto [index, axis] : llvm::enumerate(op.getAxes()))
    checkRange(
        {window * op.getStrides()[index] + place * op.getDilations()[index],
         {}},
        {result[axis], result[input.size() + index]}, input[axis]);
}

/// Counts the elements that there is room for, since the position of the last
/// one could wrap. As unsigned numbers, negative ones never fit.
void SizeChecker::checkSlice(OffsetSizeAndStrideOpInterface op, Value whole) {
  for (auto [dim, size, mixedOffset, mixedCount, mixedStride] :
       llvm::enumerate(resolver.getSizes(whole), op.getMixedOffsets(),
                       op.getMixedSizes(), op.getMixedStrides())) {
    Value length = getValue(size), offset = getValue(mixedOffset),
          count = getValue(mixedCount), stride = getValue(mixedStride);
    Value room =
        fold<arith::SubIOp>(length, fold<arith::MinUIOp>(length, offset));
    if (getConstantIntValue(stride).value_or(0) <= 0) {
      Value zero = getValue(b.getIndexAttr(0)),
            one = getValue(b.getIndexAttr(1));
      // Backwards, there is room from the offset down to 0.
      Value roomBefore = fold<arith::SelectOp>(
          fold<arith::CmpIOp>(CmpIPredicate::ult, offset, length),
          fold<arith::AddIOp>(offset, one), zero);
      room = fold<arith::SelectOp>(
          fold<arith::CmpIOp>(CmpIPredicate::slt, stride, zero), roomBefore,
          room);
      // A stride of 0 repeats one element.
      count = fold<arith::SelectOp>(
          fold<arith::CmpIOp>(CmpIPredicate::eq, stride, zero),
          fold<arith::MinSIOp>(count, one), count);
      stride = fold<arith::MaxSIOp>(
          fold<arith::MaxSIOp>(stride, fold<arith::SubIOp>(zero, stride)), one);
    }
    require(CmpIPredicate::ule, count, fold<arith::CeilDivUIOp>(room, stride),
            "a slice does not fit dimension " + Twine(dim));
  }
}

template <typename OpT>
void SizeChecker::checkInsertion(OpT op) {
  checkSlice(op, op.getDest());
  llvm::SmallBitVector isDropped = op.getDroppedDims();
  int64_t sourceDim = 0;
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
    if (!isDropped.test(dim))
      checkSize(op.getSourceMutable(), sourceDim++, resolver.resolve(size));
}

/// An assertion in a kernel would keep it from fusing. So there, an affine
/// index is checked before the kernel, and any other is left to the model.
void SizeChecker::checkElement(Value tensor, ValueRange indices) {
  SmallVector<OpFoldResult> sizes = resolver.getSizes(tensor);
  auto kernel = current->getParentOfType<linalg::LinalgOp>();
  if (!kernel) {
    for (auto [dim, index, size] : llvm::enumerate(indices, sizes))
      require(CmpIPredicate::ult, index, size,
              "an index lies outside dimension " + Twine(dim));
    return;
  }
  if (kernel != current->getParentOp() || !kernel.hasPureTensorSemantics() ||
      tensor.getParentBlock() == current->getBlock())
    return;
  b.setInsertionPoint(kernel);
  SmallVector<OpFoldResult> counts = resolver.getLoopSizes(
      kernel->getOperands(), kernel.getIndexingMapsArray());
  for (auto [index, size] : llvm::zip_equal(indices, sizes))
    if (std::optional<AffineIndex> affine = AffineIndex::match(index, kernel))
      checkRange(*affine, counts, size);
}

//===----------------------------------------------------------------------===//
// Assertions
//===----------------------------------------------------------------------===//

/// Asserts that `index` stays within `size` in loops of `counts` trips.
void SizeChecker::checkRange(const AffineIndex &index,
                             ArrayRef<OpFoldResult> counts, OpFoldResult size) {
  SmallVector<OpFoldResult> operands(counts);
  for (Value symbol : index.symbols)
    operands.push_back(
        symbol.getType().isIndex()
            ? symbol
            : fold<arith::IndexCastOp>(b.getIndexType(), symbol));
  operands.push_back(size);
  AffineExpr last = b.getAffineSymbolExpr(index.symbols.size()) - 1;

  // One tight bound suffices, and so does a loop with no trip. Returns whether
  // it takes an assertion.
  auto requireNoExcess = [&](AffineIndex::End end, auto getExcess) {
    SmallVector<AffineExpr> excesses =
        llvm::to_vector(llvm::map_range(index.getBounds(end), getExcess));
    llvm::append_range(excesses,
                       b.getMultiDimIdentityMap(counts.size()).getResults());
    AffineMap map = AffineMap::get(counts.size(), index.symbols.size() + 1,
                                   excesses, b.getContext());
    auto isMet = [&](unsigned result) {
      return getConstantIntValue(
                 affine::makeComposedFoldedAffineApply(
                     b, b.getLoc(), map.getSubMap(result), operands))
                 .value_or(1) <= 0;
    };
    if (llvm::any_of(llvm::seq(map.getNumResults()), isMet))
      return false;
    require(CmpIPredicate::sle,
            affine::makeComposedFoldedAffineMin(b, b.getLoc(), map, operands),
            b.getIndexAttr(0), "the loops index past the end of a tensor");
    return true;
  };
  auto pastLast = [&](AffineExpr bound) { return bound - last; };
  requireNoExcess(AffineIndex::End::Greatest, pastLast);
  // If the least value may be near the largest integer, the greatest may wrap.
  if (requireNoExcess(AffineIndex::End::Least, std::negate<AffineExpr>()) &&
      !index.symbols.empty())
    requireNoExcess(AffineIndex::End::Least, pastLast);
}

void SizeChecker::checkSize(OpOperand &operand, int64_t dim,
                            OpFoldResult wanted) {
  OpFoldResult size = resolver.getSize(operand.get(), dim);
  if (isEqualConstantIntOrValue(size, wanted))
    return;
  std::optional<int64_t> knownSize = getConstantIntValue(size);
  std::optional<int64_t> knownWanted = getConstantIntValue(wanted);
  if (knownSize && knownWanted) {
    current->emitError() << "dimension " << dim << " of operand #"
                         << operand.getOperandNumber() << " has size "
                         << *knownSize << ", but must have size "
                         << *knownWanted;
    hasFailed = true;
    return;
  }

  std::pair first(b.getBlock(), size.getOpaqueValue());
  std::pair second(b.getBlock(), wanted.getOpaqueValue());
  if (equalSizes.isEquivalent(first, second))
    return;
  equalSizes.unionSets(first, second);
  require(CmpIPredicate::eq, size, wanted,
          "dimension " + Twine(dim) + " of operand #" +
              Twine(operand.getOperandNumber()) + " has the wrong size");
}

/// Asserts that a static size of the result is the sum of `terms`.
void SizeChecker::checkResultSize(int64_t dim, ArrayRef<OpFoldResult> terms) {
  auto type = cast<ShapedType>(current->getResult(0).getType());
  if (type.isDynamicDim(dim))
    return;
  Value sum = getValue(terms.front());
  for (OpFoldResult term : terms.drop_front())
    sum = fold<arith::AddIOp>(sum, getValue(term));
  require(CmpIPredicate::eq, sum, b.getIndexAttr(type.getDimSize(dim)),
          "dimension " + Twine(dim) + " of the result has the wrong size");
}

void SizeChecker::require(CmpIPredicate predicate, OpFoldResult lhs,
                          OpFoldResult rhs, const Twine &message) {
  Value left = getValue(lhs), right = getValue(rhs);
  Value holds = fold<arith::CmpIOp>(predicate, left, right);
  if (matchPattern(holds, m_One()))
    return;
  // In a loop or a branch, it may never be reached.
  if (matchPattern(holds, m_Zero()) && b.getBlock()->isEntryBlock() &&
      isa<FunctionOpInterface>(b.getBlock()->getParentOp())) {
    current->emitError(message);
    hasFailed = true;
    return;
  }
  cf::AssertOp::create(b, holds, b.getStringAttr(message));
}

namespace {
struct InsertSizeChecksPass
    : fuse::impl::InsertSizeChecksBase<InsertSizeChecksPass> {
  void runOnOperation() override {
    SizeChecker checker(&getContext());
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) { return WalkResult(checker.visit(op)); });
    if (result.wasInterrupted())
      return signalPassFailure();

    // Even an unused `tensor.dim` would count as a user of a kernel's result.
    getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (op->getNumResults() == 1 &&
              op->getResult(0).getType().isIntOrIndex() &&
              isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace
