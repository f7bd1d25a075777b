//===- Halves.cpp - Reads a concatenation of slices in place --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Halves.h"

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A piece of a concatenation: a slice, in any shape, which may be negated.
struct Half {
  explicit Half(Value piece);

  /// The piece before its negation.
  Value read(OpBuilder &builder) const;

  Value piece;
  /// The tensor that it is a slice of, or null.
  Value whole;
  /// What is negated, or null.
  Value positive;
};
} // namespace

static Value getNegated(Value tensor) {
  FailureOr<Kernel> kernel = Kernel::get(tensor.getDefiningOp());
  if (failed(kernel) || !kernel->isElementwise() ||
      kernel->getMaps().size() != 2 || kernel->getInputs().size() != 1 ||
      !kernel->areEquivalent(kernel->getMaps()[0], kernel->getMaps()[1]))
    return nullptr;
  OpOperand &input = kernel->getInputs().front();
  auto negation = kernel->getYielded().front().getDefiningOp<arith::NegFOp>();
  return negation && negation.getOperand() == kernel->getArgument(input) &&
                 input.get().getType() == tensor.getType()
             ? input.get()
             : nullptr;
}

Half::Half(Value piece)
    : piece(piece), positive(getNegated(skipReshapes(piece))) {
  if (auto slice = skipReshapes(positive ? positive : piece)
                       .getDefiningOp<tensor::ExtractSliceOp>())
    whole = slice.getSource();
}

Value Half::read(OpBuilder &builder) const {
  if (!positive)
    return piece;
  IRMapping mapping;
  mapping.map(skipReshapes(piece), positive);
  SmallVector<Operation *> reshapes = getReshapeChain(piece);
  for (Operation *reshape : llvm::reverse(reshapes))
    builder.clone(*reshape, mapping);
  return mapping.lookup(piece);
}

static bool hasOneReader(Operation *op) {
  return llvm::count_if(op->getUsers(), [](Operation *user) {
           return !isa<tensor::DimOp>(user);
         }) == 1;
}

/// Gives the two halves a loop, and selects one by it. That is how exporters'
/// rotary embeddings become one kernel.
///
///   %minus = linalg.generic ins(%high[m, i]) { -high }
///   %y = tensor.concat dim(1) %minus, %low
///
/// becomes
///
///   %both = linalg.generic ins(%high[m, i], %low[m, i], [true, false][p])
///       outs(%empty[m, p, i]) { first ? -high : low }
///   %y = tensor.collapse_shape %both
///
/// Lowers: the number of concatenations.
static LogicalResult selectHalves(const Kernel &consumer, OpOperand &operand,
                                  PatternRewriter &rewriter, Decline decline) {
  auto concat = skipReshapes(operand.get()).getDefiningOp<tensor::ConcatOp>();
  if (!concat || concat.getInputs().size() != 2 ||
      !llvm::all_equal(concat.getInputs().getTypes()))
    return decline("it is no concatenation of two halves");
  if (!consumer.isElementwise() || consumer.getMovedOperand() ||
      !consumer.spansBodyLoops(consumer.getMap(operand)) ||
      !hasOneReader(concat) ||
      !llvm::all_of(getReshapeChain(operand.get()), hasOneReader))
    return decline("the halves would not fuse with all that read them");
  Half halves[] = {Half(concat.getInputs()[0]), Half(concat.getInputs()[1])};
  if (!halves[0].whole || halves[0].whole != halves[1].whole)
    return decline("the halves are no slices of one tensor");
  unsigned dim = concat.getDim(), rank = concat.getRank();
  SmallVector<int64_t> shape(getShapeOf(concat.getInputs().front()));
  if (ShapedType::isDynamic(shape[dim]) || llvm::is_contained(shape, 0))
    return decline("the halves are empty, or of an unknown length");

  Location loc = concat.getLoc();
  rewriter.setInsertionPoint(concat);
  Sizes sizes = getSizes(concat.getInputs().front());
  sizes.insert(sizes.begin() + dim, Size(2));
  Value empty = tensor::EmptyOp::create(rewriter, loc,
                                        materializeSizes(rewriter, loc, sizes),
                                        concat.getType().getElementType());
  Value isFirst = arith::ConstantOp::create(
      rewriter, loc,
      DenseElementsAttr::get(RankedTensorType::get({2}, rewriter.getI1Type()),
                             ArrayRef{true, false}));
  AffineMap all = rewriter.getMultiDimIdentityMap(rank + 1),
            piece = all.dropResult(dim);
  auto both = linalg::GenericOp::create(
      rewriter, loc, empty.getType(),
      ValueRange{halves[0].read(rewriter), halves[1].read(rewriter), isFirst},
      empty, {piece, piece, all.getSubMap(dim), all},
      SmallVector(rank + 1, utils::IteratorType::parallel),
      [&](OpBuilder &body, Location, ValueRange elements) {
        SmallVector<Value, 2> choices;
        for (auto [half, element] : llvm::zip(halves, elements))
          choices.push_back(half.positive
                                ? arith::NegFOp::create(body, loc, element)
                                : element);
        Value chosen = arith::SelectOp::create(body, loc, elements[2],
                                               choices[0], choices[1]);
        linalg::YieldOp::create(body, loc, chosen);
      });

  SmallVector<ReassociationIndices> groups(rank);
  for (unsigned fine : llvm::seq(rank + 1))
    groups[fine - (fine > dim)].push_back(fine);
  Value whole =
      tensor::CollapseShapeOp::create(rewriter, loc, both.getResult(0), groups);
  rewriter.replaceOp(concat, rewriter.createOrFold<tensor::CastOp>(
                                 loc, concat.getType(), whole));
  return success();
}

void fuse::populateSelectHalvesPatterns(RewritePatternSet &patterns,
                                        const ControlOperandFn &control) {
  addPattern(patterns, "selectHalves", selectHalves, kOperandBenefit, control);
}
