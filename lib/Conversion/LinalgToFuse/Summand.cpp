//===- Summand.cpp - What a linalg op adds to its init --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/LinalgToFuse/Summand.h"

#include "Analysis/Decoding.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;

/// `value`, and all that it is computed from in the body of `op`.
static SetVector<Value> getSlice(linalg::LinalgOp op, Value value) {
  SetVector<Value> slice;
  slice.insert(value);
  for (size_t next = 0; next < slice.size(); ++next)
    if (Operation *source = slice[next].getDefiningOp();
        source && source->getBlock() == op.getBlock())
      slice.insert_range(source->getOperands());
  return slice;
}

Value Term::clone(OpBuilder &builder, ValueRange elements) const {
  linalg::LinalgOp host = op;
  IRMapping mapping;
  for (OpOperand *input : host.getDpsInputOperands())
    mapping.map(host.getMatchingBlockArgument(input), input->get());
  for (auto [input, element] :
       llvm::zip(llvm::concat<OpOperand *const>(ArrayRef(operand), parameters),
                 elements))
    mapping.map(host.getMatchingBlockArgument(input), element);
  Value product = cloneScalar(builder, *host.getBlock(), value, mapping);
  for (Value scale : scales)
    product = ArithBuilder(builder, host.getLoc())
                  .mul(product,
                       cloneScalar(builder, *host.getBlock(), scale, mapping));
  return product;
}

/// Whether `operand` holds integers for which `parameter` may be a scale or a
/// zero point.
static bool isDecodedBy(linalg::LinalgOp op, OpOperand *operand,
                        OpOperand *parameter) {
  AffineMap map = op.getMatchingIndexingMap(operand);
  llvm::SmallBitVector own = ~getUnusedDimsBitVector({map}),
                       other = ~getUnusedDimsBitVector(
                           {op.getMatchingIndexingMap(parameter)});
  return getElementTypeOrSelf(operand->get()).isInteger() &&
         map.isProjectedPermutation() && own != other && !other.test(own);
}

static std::optional<Term> matchTerm(linalg::LinalgOp op, Value value) {
  Term term{op, value, nullptr};
  for (Value part : getSlice(op, value)) {
    if (part.getParentBlock() != op.getBlock())
      continue;
    if (Operation *source = part.getDefiningOp()) {
      if (source->getNumResults() != 1 ||
          !(source->hasTrait<OpTrait::Elementwise>() ||
            source->hasTrait<OpTrait::ConstantLike>()))
        return std::nullopt;
      continue;
    }
    OpOperand *operand = op.getMatchingOpOperand(cast<BlockArgument>(part));
    if (op.isScalar(operand))
      continue;
    if (op.isDpsInit(operand))
      return std::nullopt;
    if (!term.operand || isDecodedBy(op, operand, term.operand))
      std::swap(term.operand, operand);
    if (operand)
      term.parameters.push_back(operand);
  }
  if (!llvm::all_of(term.parameters, [&](OpOperand *parameter) {
        return isDecodedBy(op, term.operand, parameter);
      }))
    return std::nullopt;
  return term;
}

/// The values whose product the body adds to the init, if it does.
static SmallVector<Value> matchUpdate(linalg::LinalgOp op, bool &isNegated) {
  Value init = op.getBlock()->getArguments().back();
  Operation *update =
      op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  if (auto fma = dyn_cast_if_present<math::FmaOp>(update);
      fma && fma.getC() == init)
    return {fma.getA(), fma.getB()};
  isNegated = isa_and_present<arith::SubFOp, arith::SubIOp>(update);
  bool isSum = isa_and_present<arith::AddFOp, arith::AddIOp>(update);
  if ((isSum || isNegated) && update->getOperand(0) == init)
    return {update->getOperand(1)};
  if (isSum && update->getOperand(1) == init)
    return {update->getOperand(0)};
  return {};
}

static bool changesAlongSum(linalg::LinalgOp op, const Term &term) {
  SmallVector<unsigned> loops;
  op.getReductionDims(loops);
  return term.operand && llvm::any_of(loops, [&](unsigned loop) {
           return op.getMatchingIndexingMap(term.operand).isFunctionOfDim(loop);
         });
}

/// Makes one term of quantized elements and the scales of their blocks.
static void joinScales(linalg::LinalgOp op, SmallVectorImpl<Term> &factors) {
  for (size_t index = factors.size(); index-- > 0 && factors.size() > 2;) {
    const Term &scale = factors[index];
    Term *owner = llvm::find_if(factors, [&](const Term &factor) {
      return isDecodedBy(op, factor.operand, scale.operand);
    });
    if (owner == factors.end())
      continue;
    owner->scales.push_back(scale.value);
    owner->scales.append(scale.scales);
    owner->parameters.push_back(scale.operand);
    owner->parameters.append(scale.parameters);
    factors.erase(factors.begin() + index);
  }
}

std::optional<Summand> Summand::match(linalg::LinalgOp op) {
  // Repeated squaring would give exponentially many.
  constexpr size_t kMaxTerms = 8;
  Summand summand;
  SmallVector<Term> terms;
  SmallVector<Value> pending = matchUpdate(op, summand.isNegated);
  while (!pending.empty() && terms.size() + pending.size() <= kMaxTerms) {
    Value value = pending.pop_back_val();
    Operation *source = value.getDefiningOp();
    bool isInside = source && source->getBlock() == op.getBlock();
    if (isInside && isa<arith::MulFOp, arith::MulIOp, arith::NegFOp>(source)) {
      summand.isNegated ^= isa<arith::NegFOp>(source);
      llvm::append_range(pending, source->getOperands());
    } else if (std::optional<Term> term = matchTerm(op, value)) {
      terms.push_back(*term);
    } else {
      return std::nullopt;
    }
  }

  bool readsTwo =
      llvm::count_if(terms, [](const Term &term) { return term.operand; }) == 2;
  SmallVector<Term> factors;
  for (const Term &term : terms)
    ((readsTwo ? term.operand != nullptr : changesAlongSum(op, term))
         ? factors
         : summand.scales)
        .push_back(term);
  joinScales(op, factors);
  if (!pending.empty() || factors.size() != 2 ||
      factors[0].operand == factors[1].operand ||
      llvm::any_of(summand.scales,
                   [](const Term &scale) { return !scale.parameters.empty(); }))
    return std::nullopt;
  std::tie(summand.lhs, summand.rhs) =
      std::minmax(factors[0], factors[1], [](const Term &a, const Term &b) {
        return a.operand->getOperandNumber() < b.operand->getOperandNumber();
      });
  return summand;
}
