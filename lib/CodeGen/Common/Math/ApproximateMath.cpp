//===- ApproximateMath.cpp - Math functions without libm ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "Support/Rewriting.h"
#include "fuse/CodeGen/Math.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include <cmath>
#include <optional>

namespace mlir::fuse {

#define GEN_PASS_DEF_APPROXIMATEMATH
#include "fuse/CodeGen/Passes.h.inc"

/// The number in every lane of `x`, if that is a constant.
static std::optional<double> getConstant(Expr x) {
  APFloat number(0.0);
  if (matchPattern(x.getValue(), m_ConstantFloat(&number)))
    return number.convertToDouble();
  APInt integer;
  if (matchPattern(x.getValue(), m_ConstantInt(&integer)))
    return integer.signedRoundToDouble();
  return std::nullopt;
}

static Expr expandPower(ArrayRef<Expr> operands) {
  Expr base = operands[0];
  Expr exponent = operands[1];
  std::optional<double> constant = getConstant(exponent);
  if (constant && approx::isSmallExponent(*constant))
    return approx::powByMultiplying(base, static_cast<int>(*constant));
  return exponent.isFloat() ? approx::pow(base, exponent)
                            : approx::powInteger(base, exponent);
}

static Expr expandFma(ArrayRef<Expr> operands) {
  return operands[0] * operands[1] + operands[2];
}

/// x86's max is `a > b ? a : b`, and its min likewise. That keeps a NaN in `b`,
/// so only one in `a` needs more work. Of two zeros it gives `b`.
template <bool IsMaximum>
static Expr expandX86Extremum(ArrayRef<Expr> operands) {
  // Folding has moved a constant to the right.
  Expr a = operands[1];
  Expr b = operands[0];
  Expr result = select(IsMaximum ? a > b : a < b, a, b);
  std::optional<double> constant = getConstant(a);
  if (constant && !std::isnan(*constant))
    return result;
  // Were this to select `a` itself, LLVM would merge the two selects.
  return select(isNaN(a), approx::kNaN, result);
}

template <Expr (*Function)(Expr)>
static Expr expandUnary(ArrayRef<Expr> operands) {
  return Function(operands.front());
}

using Formula = Expr (*)(ArrayRef<Expr>);

/// The functions that no target has an instruction for.
constexpr std::pair<StringLiteral, Formula> kFunctions[] = {
    {math::ExpOp::getOperationName(), expandUnary<approx::exp>},
    {math::Exp2Op::getOperationName(), expandUnary<approx::exp2>},
    {math::ExpM1Op::getOperationName(), expandUnary<approx::expm1>},
    {math::LogOp::getOperationName(), expandUnary<approx::log>},
    {math::Log2Op::getOperationName(), expandUnary<approx::log2>},
    {math::Log10Op::getOperationName(), expandUnary<approx::log10>},
    {math::Log1pOp::getOperationName(), expandUnary<approx::log1p>},
    {math::TanhOp::getOperationName(), expandUnary<approx::tanh>},
    {math::ErfOp::getOperationName(), expandUnary<approx::erf>},
    {math::RsqrtOp::getOperationName(), expandUnary<approx::rsqrt>},
    {math::SinOp::getOperationName(), expandUnary<approx::sin>},
    {math::CosOp::getOperationName(), expandUnary<approx::cos>},
    {math::PowFOp::getOperationName(), expandPower},
    {math::FPowIOp::getOperationName(), expandPower},
};

bool isApproximated(Operation *op) {
  return llvm::is_contained(llvm::make_first_range(kFunctions),
                            op->getName().getStringRef());
}

/// Replaces `op` with a formula of its operands.
static LogicalResult expandToFormula(Operation *op, PatternRewriter &rewriter,
                                     Formula formula, bool hasFma,
                                     const ControlMathFn &control) {
  if (control && !control(op))
    return rewriter.notifyMatchFailure(op, "vetoed by the caller");
  Type type = op->getResult(0).getType();
  if (isNarrowFloat(type)) {
    computeInF32(op, rewriter);
    return success();
  }
  if (!isWideFloat(type))
    return rewriter.notifyMatchFailure(
        op, "not a scalar or vector of f16, bf16, f32 or f64");

  generalizeParent(op, rewriter);
  ExprContext context{rewriter, op->getLoc(), hasFma};
  SmallVector<Expr> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(context, operand);
  rewriter.replaceOp(op, formula(operands).getValue());
  return success();
}

namespace {

///   %y = math.exp %x
///
/// becomes
///
///   %n = <x / ln 2, rounded>
///   %y = <a polynomial of x - n * ln 2, scaled by 2^n>
struct ApproximateMathPass : impl::ApproximateMathBase<ApproximateMathPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateApproximateMathPatterns(patterns, {fma, round, x86MinMax});
    if (failed(expandGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

void populateApproximateMathPatterns(RewritePatternSet &patterns,
                                     const ApproximateMathOptions &options,
                                     const ControlMathFn &control) {
  auto add = [&](StringRef opName, Formula formula) {
    patterns.add<FunctionPattern>(
        patterns.getContext(), opName,
        [=](Operation *op, PatternRewriter &rewriter) {
          return expandToFormula(op, rewriter, formula, options.fma, control);
        });
  };
  for (auto [opName, formula] : kFunctions)
    add(opName, formula);
  if (!options.fma)
    add(math::FmaOp::getOperationName(), expandFma);
  if (!options.round) {
    add(math::RoundEvenOp::getOperationName(), expandUnary<approx::roundEven>);
    add(math::RoundOp::getOperationName(), expandUnary<approx::round>);
    add(math::FloorOp::getOperationName(), expandUnary<approx::floor>);
    add(math::CeilOp::getOperationName(), expandUnary<approx::ceil>);
    add(math::TruncOp::getOperationName(), expandUnary<approx::trunc>);
  }
  if (options.x86MinMax) {
    add(arith::MaximumFOp::getOperationName(), expandX86Extremum<true>);
    add(arith::MinimumFOp::getOperationName(), expandX86Extremum<false>);
  }
}

} // namespace mlir::fuse
