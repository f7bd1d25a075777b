//===- RaiseLogMatmul.cpp - Finds matmuls in log space --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/Arrange.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_RAISELOGMATMUL
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A scalar in the body of `op`. `loops` gives that op's loops from those of
/// the sum.
struct Scalar {
  /// The element of a tensor that this is, if any.
  std::optional<IndexedValue> getRead() const {
    linalg::LinalgOp kernel = op;
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument || argument.getOwner() != kernel.getBlock() ||
        argument.getArgNumber() >= kernel.getNumDpsInputs())
      return std::nullopt;
    OpOperand *operand = kernel.getMatchingOpOperand(argument);
    return skipMovement(
        {operand->get(),
         kernel.getMatchingIndexingMap(operand).compose(loops)});
  }

  /// The operands of the `OpT` that computes it, in this op or in the
  /// elementwise one that it reads. Empty if there is none.
  template <typename OpT>
  SmallVector<Scalar, 2> match() const {
    Scalar source = *this;
    std::optional<IndexedValue> read = getRead();
    auto producer =
        read ? read->value.getDefiningOp<linalg::LinalgOp>() : nullptr;
    if (producer && producer->getNumResults() == 1 &&
        isMemoryEffectFree(producer) &&
        producer.getIndexingMapsArray().back().isPermutation())
      source = {producer, producer.getBlock()->getTerminator()->getOperand(0),
                inversePermutation(producer.getIndexingMapsArray().back())
                    .compose(read->map)};
    SmallVector<Scalar, 2> operands;
    if (auto found = source.value.getDefiningOp<OpT>())
      for (Value operand : found->getOperands())
        operands.push_back({source.op, operand, source.loops});
    return operands;
  }

  linalg::LinalgOp op;
  Value value;
  AffineMap loops;
};
} // namespace

/// What `op` sums from zero over its one reduction loop, if that is all it
/// does.
static std::optional<Scalar> matchSum(linalg::LinalgOp op) {
  if (op->getNumResults() != 1 || op.getNumReductionLoops() != 1 ||
      !isMemoryEffectFree(op))
    return std::nullopt;
  AffineMap written = op.getIndexingMapsArray().back();
  Value total = op.getBlock()->getArguments().back();
  auto add = op.getBlock()
                 ->getTerminator()
                 ->getOperand(0)
                 .getDefiningOp<arith::AddFOp>();
  if (!add || !total.hasOneUse() ||
      !llvm::is_contained(add->getOperands(), total) ||
      !matchPattern(skipMovement({op.getDpsInits().front(), written}).value,
                    m_AnyZeroFloat()))
    return std::nullopt;
  return Scalar{
      op, add.getLhs() == total ? add.getRhs() : add.getLhs(),
      AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext())};
}

/// Collects the logarithms of the elements of `tensor`, if they have no other
/// use.
static bool findLogarithms(Value tensor,
                           SmallVectorImpl<math::LogOp> &logarithms) {
  return llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(use.getOwner()))
      return findLogarithms(use.getOwner()->getResult(0), logarithms);
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    // A reduction would be replaced while it waits for its own turn.
    if (!user || !user.isDpsInput(&use) || isa<linalg::ReduceOp>(user))
      return isa<tensor::DimOp>(use.getOwner());
    return llvm::all_of(
        user.getMatchingBlockArgument(&use).getUsers(), [&](Operation *op) {
          return logarithms.emplace_back(dyn_cast<math::LogOp>(op)) != nullptr;
        });
  });
}

///   %sums = linalg.generic ins(%a[m, k], %b[k, n]) { %sum + exp(%a + %b -
///   %shift) } %y = linalg.generic ins(%sums) { log(%in) }
///
/// becomes
///
///   %logs = fuse.sub (fuse.log_matmul %a, %b), %shift
///   %y = linalg.generic ins(%logs) { %in }
static void raiseLogMatmul(linalg::LinalgOp op) {
  std::optional<Scalar> term = matchSum(op);
  SmallVector<Scalar, 2> exponent, terms;
  if (!term || (exponent = term->match<math::ExpOp>()).empty())
    return;
  SmallVector<Scalar, 2> shifted = exponent[0].match<arith::SubFOp>();
  terms = (shifted.empty() ? exponent : shifted)[0].match<arith::AddFOp>();
  SmallVector<math::LogOp> logarithms;
  if (terms.empty() || !terms[0].getRead() || !terms[1].getRead() ||
      (!shifted.empty() && !shifted[1].getRead()) ||
      !findLogarithms(op->getResult(0), logarithms))
    return;

  // Loops of size 1, which a kept dimension has, play no part.
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<AffineExpr> loops;
  SmallVector<int64_t> shape;
  for (auto [expr, size] : llvm::zip_equal(
           op.getIndexingMapsArray().back().getResults(), type.getShape())) {
    if (size == 1)
      continue;
    loops.push_back(expr);
    shape.push_back(size);
  }
  SmallVector<unsigned> summed;
  op.getReductionDims(summed);
  AffineExpr k = b.getAffineDimExpr(summed.front());
  if (loops.size() < 2 || llvm::is_contained(loops, k))
    return;
  IndexedValue lhs = *terms[0].getRead(), rhs = *terms[1].getRead();
  if (lhs.map.getResultPosition(loops.back()))
    std::swap(lhs, rhs);
  SmallVector<AffineExpr> left = loops, right = loops;
  left.back() = right.end()[-2] = k;

  Block scratch;
  b.setInsertionPointToEnd(&scratch);
  Value rows = arrange(b, lhs, left), columns = arrange(b, rhs, right);
  Value shift =
      shifted.empty() ? nullptr : arrange(b, *shifted[1].getRead(), loops);
  if (!rows || !columns || (!shifted.empty() && !shift))
    return;
  Value result = LogMatmulOp::create(b, type.clone(shape), rows, columns);
  if (shift)
    result = SubOp::create(b, result.getType(), result, shift);
  result = reshapeTo(b, result, type.getShape());
  ScopedDiagnosticHandler silence(op.getContext(), [](Diagnostic &) {});
  if (llvm::any_of(scratch, [](Operation &made) {
        return failed(made.getName().verifyInvariants(&made));
      }))
    return;

  op->getBlock()->getOperations().splice(op->getIterator(),
                                         scratch.getOperations());
  op->getResult(0).replaceAllUsesWith(result);
  IRRewriter rewriter(op.getContext());
  llvm::SetVector<Operation *> readers;
  for (math::LogOp logarithm : logarithms) {
    readers.insert(logarithm->getParentOp());
    rewriter.replaceOp(logarithm, logarithm.getOperand());
  }
  // The name of an op implies its body.
  for (Operation *reader : readers) {
    rewriter.setInsertionPoint(reader);
    std::ignore =
        linalg::generalizeNamedOp(rewriter, cast<linalg::LinalgOp>(reader));
  }
}

namespace {
struct RaiseLogMatmulPass : fuse::impl::RaiseLogMatmulBase<RaiseLogMatmulPass> {
  void runOnOperation() override {
    SmallVector<linalg::LinalgOp> sums;
    getOperation()->walk([&](linalg::LinalgOp op) {
      if (isa<linalg::GenericOp, linalg::ReduceOp>(op) && matchSum(op))
        sums.push_back(op);
    });
    llvm::for_each(sums, raiseLogMatmul);
  }
};
} // namespace
