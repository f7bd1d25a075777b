//===- GraphForms.cpp - Graph ops for linalg, TOSA and gemms --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"
#include "Dialect/Fuse/Transforms/Composites/ScalarForms.h"
#include "Dialect/Fuse/Transforms/Layout/Arrange.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

/// Whether `op` adds to its init nothing but the product of its two inputs,
/// which may widen with their sign.
static bool isPlainSum(linalg::LinalgOp op) {
  return op.getNumDpsInputs() == 2 &&
         llvm::all_of(
             op.getBlock()->without_terminator(),
             llvm::IsaPred<arith::AddFOp, arith::AddIOp, arith::MulFOp,
                           arith::MulIOp, arith::ExtFOp, arith::ExtSIOp>) &&
         linalg::detail::isContractionBody(
             *op.getBlock(), [](Operation *product, Operation *sum) {
               return isa<arith::MulFOp, arith::MulIOp>(product) &&
                      isa<arith::AddFOp, arith::AddIOp>(sum);
             });
}

/// The sums of `kernel`, if it has one loop of K, and its result ends in a loop
/// of each factor.
static Value createMatmul(ImplicitLocOpBuilder &b, const KernelView &kernel,
                          Type sumType) {
  ArrayRef<utils::IteratorType> kinds = kernel.getLoopKinds();
  ArrayRef<AffineExpr> loops = kernel.getMaps().back().getResults();
  if (llvm::count(kinds, utils::IteratorType::reduction) != 1 ||
      loops.size() < 2)
    return nullptr;
  AffineExpr k = b.getAffineDimExpr(
      llvm::find(kinds, utils::IteratorType::reduction) - kinds.begin());
  IndexedValue lhs{kernel->getOperand(0), kernel.getMaps()[0]},
      rhs{kernel->getOperand(1), kernel.getMaps()[1]};
  if (lhs.map.getResultPosition(loops.back()))
    std::swap(lhs, rhs);
  SmallVector<AffineExpr> left(loops), right(loops);
  left.back() = right.end()[-2] = k;
  Value rows = arrange(b, lhs, left), columns = arrange(b, rhs, right);
  if (!rows || !columns || getShapeOf(rows).size() < 2 ||
      getShapeOf(columns).size() < 2)
    return nullptr;
  return MatmulOp::create(
      b, cast<ShapedType>(kernel->getResult(0).getType()).clone(sumType), rows,
      columns);
}

static Value createConv(ImplicitLocOpBuilder &b, linalg::Conv2DNchwFchwOp op) {
  Value image = op.image();
  SmallVector<int64_t> padding(4, 0);
  if (auto pad = image.getDefiningOp<tensor::PadOp>();
      pad && pad.getConstantPaddingValue() &&
      isZero(pad.getConstantPaddingValue())) {
    std::optional<SmallVector<int64_t>> low = getConstantIntValues(
                                            pad.getMixedLowPad()),
                                        high = getConstantIntValues(
                                            pad.getMixedHighPad());
    if (low && high &&
        llvm::all_equal(
            {(*low)[0], (*low)[1], (*high)[0], (*high)[1], int64_t(0)})) {
      padding = {(*low)[2], (*low)[3], (*high)[2], (*high)[3]};
      image = pad.getSource();
    }
  }
  auto conv =
      Conv2DOp::create(b, op.getResultTypes(), ValueRange{image, op.filter()});
  conv.setStrides(llvm::to_vector(op.getStrides().getValues<int64_t>()));
  conv.setDilations(llvm::to_vector(op.getDilations().getValues<int64_t>()));
  conv.setPadding(padding);
  return conv;
}

static Value createForKernel(ImplicitLocOpBuilder &b,
                             const KernelView &kernel) {
  AffineMap written = kernel.getMaps().back();
  if (!written.isProjectedPermutation() || !isMemoryEffectFree(kernel.getOp()))
    return nullptr;
  auto read = [&](OpOperand &operand) {
    IndexedValue access = skipMovement({operand.get(), kernel.getMap(operand)});
    return isa<TensorType>(access.value.getType())
               ? arrange(b, access, written.getResults())
               : createScalarTensor(b, access.value);
  };
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  auto op = dyn_cast<linalg::LinalgOp>(kernel.getOp());
  if (op && op.getNumReductionLoops() != 0) {
    auto conv = dyn_cast<linalg::Conv2DNchwFchwOp>(*op);
    Value sums = !isPlainSum(op) ? nullptr
                 : conv ? createConv(b, conv)
                        : createMatmul(b, kernel,
                                       getElementTypeOrSelf(op->getResult(0)));
    OpOperand &init = kernel.getInits().front();
    // A vector of zeros is still a bias.
    Value start = skipMovement({init.get(), written}).value;
    if (!sums || (isZero(start) && getShapeOf(start).size() != 1))
      return sums;
    Value bias = read(init);
    return bias ? AddOp::create(b, sums.getType(), sums, bias) : Value();
  }

  // Data movement is seen through by its readers.
  if (gemm ? gemm.getLhsUnsigned() || gemm.getRhsUnsigned()
           : llvm::hasSingleElement(kernel.getBody()) ||
                 !written.isPermutation())
    return nullptr;
  return createForBody(
      b, kernel.getBody(), [&](BlockArgument argument) -> Value {
        unsigned index = argument.getArgNumber();
        if (gemm && index == 0)
          return createMatmul(b, kernel, argument.getType());
        return read(kernel->getOpOperand(index + kernel.isGemm()));
      });
}

/// TOSA's matmul has exactly one batch dimension, so it stands between
/// reshapes. This moves the one behind it to its factors.
static Value createReshapedMatmul(ImplicitLocOpBuilder &b, Operation *op) {
  auto product = op->getOperand(0).getDefiningOp<MatmulOp>();
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (!product || !type.hasStaticShape() ||
      ShapedType::isDynamicShape(getShapeOf(product.getLhs())) ||
      type.getRank() < 2)
    return nullptr;
  ArrayRef<int64_t> weights = getShapeOf(product.getRhs());
  if (weights.size() < 2 || ShapedType::isDynamicShape(weights) ||
      weights.back() != type.getShape().back() ||
      llvm::any_of(weights.drop_back(2),
                   [](int64_t size) { return size != 1; }))
    return nullptr;
  SmallVector<int64_t> rows(type.getShape());
  rows.back() = weights.end()[-2];
  Value lhs = reshapeTo(b, product.getLhs(), rows);
  return MatmulOp::create(b, type, lhs,
                          reshapeTo(b, product.getRhs(), weights.take_back(2)));
}

template <typename GraphOp>
static Value createLike(ImplicitLocOpBuilder &b, Operation *op,
                        unsigned numOperands) {
  if (!llvm::all_of(op->getOperands().drop_front(numOperands), isZero))
    return nullptr;
  return GraphOp::create(b, op->getResultTypes(),
                         op->getOperands().take_front(numOperands));
}

static bool isRelu(tosa::ClampOp op) {
  auto low = dyn_cast<FloatAttr>(op.getMinVal()),
       high = dyn_cast<FloatAttr>(op.getMaxVal());
  // torch-mlir writes the largest finite number for no upper bound.
  return low && high && low.getValue().isZero() &&
         !high.getValue().isNegative() &&
         (high.getValue().isInfinity() || high.getValue().isLargest()) &&
         op.getNanMode() == tosa::NanPropagationMode::PROPAGATE;
}

Value fuse::createGraphOps(ImplicitLocOpBuilder &b, Operation *op) {
  if (KernelView::isKernel(op))
    return createForKernel(b, KernelView(op));
  Type type = op->getResult(0).getType();
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](linalg::SoftmaxOp softmax) {
        return SoftmaxOp::create(b, type, softmax.getInput(),
                                 softmax.getDimension());
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tosa::ReshapeOp>(
          [&](auto) { return createReshapedMatmul(b, op); })
      .Case([&](tosa::ClampOp clamp) {
        return isRelu(clamp) ? createLike<ReluOp>(b, op, 1) : nullptr;
      })
      // Zero points and shifts follow the operands.
      .Case([&](tosa::MatMulOp) { return createLike<MatmulOp>(b, op, 2); })
      .Case([&](tosa::AddOp) { return createLike<AddOp>(b, op, 2); })
      .Case([&](tosa::SubOp) { return createLike<SubOp>(b, op, 2); })
      .Case([&](tosa::MulOp) { return createLike<MulOp>(b, op, 2); })
      .Case([&](tosa::ErfOp) { return createLike<ErfOp>(b, op, 1); })
      .Case([&](tosa::ExpOp) { return createLike<ExpOp>(b, op, 1); })
      .Case([&](tosa::LogOp) { return createLike<LogOp>(b, op, 1); })
      .Case([&](tosa::SigmoidOp) { return createLike<SigmoidOp>(b, op, 1); })
      .Case([&](tosa::TanhOp) { return createLike<TanhOp>(b, op, 1); })
      .Default(Value());
}
