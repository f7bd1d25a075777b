//===- GraphForms.cpp - Graph ops for linalg, TOSA and gemms --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/ConvForms.h"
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

/// A sum or a maximum along one dimension. Its first result may have a second
/// beside it, as torch-mlir finds the maximum's place too.
static Value createReduction(ImplicitLocOpBuilder &b, linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  Operation *step = body.getTerminator()->getOperand(0).getDefiningOp();
  if (op.getNumReductionLoops() != 1 ||
      !isa_and_present<arith::AddFOp, arith::MaximumFOp>(step) ||
      !llvm::is_contained(step->getOperands(), body.getArgument(0)) ||
      !llvm::is_contained(step->getOperands(), body.getArgument(1)))
    return nullptr;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  std::optional<double> start =
      getNumber(skipMovement({op->getOperand(1), maps[1]}).value);
  bool isSum = isa<arith::AddFOp>(step);
  // As in TOSA, the lowest finite number may stand for minus infinity.
  auto element = cast<FloatType>(step->getResult(0).getType());
  double lowest =
      APFloat::getLargest(element.getFloatSemantics(), /*Negative=*/true)
          .convertToDouble();
  if (!start || (isSum ? *start != 0 : *start > lowest) ||
      !maps[0].isPermutation() ||
      !maps[1].isProjectedPermutation(/*allowZeroInResults=*/true))
    return nullptr;

  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  int64_t axis =
      *maps[0].getResultPosition(b.getAffineDimExpr(reduced.front()));
  if (maps[0].dropResult(axis) != maps[1].dropZeroResults())
    return nullptr;
  Value input = op->getOperand(0);
  SmallVector<int64_t> shape(getShapeOf(input));
  shape[axis] = 1;
  Type type = RankedTensorType::get(shape, element);
  Value result = isSum ? Value(ReduceSumOp::create(b, type, input, axis))
                       : ReduceMaxOp::create(b, type, input, axis);
  return reshapeTo(b, result, getShapeOf(op->getResult(0)));
}

static Value createForKernel(ImplicitLocOpBuilder &b,
                             const KernelView &kernel) {
  AffineMap written = kernel.getMaps().back();
  auto op = dyn_cast<linalg::LinalgOp>(kernel.getOp());
  if (!isMemoryEffectFree(kernel.getOp()))
    return nullptr;
  if (op && op.getNumReductionLoops() != 0 && op.getNumDpsInputs() == 1)
    return createReduction(b, op);
  if (!written.isProjectedPermutation() || kernel->getNumResults() != 1)
    return nullptr;
  auto read = [&](OpOperand &operand) {
    IndexedValue access = skipMovement({operand.get(), kernel.getMap(operand)});
    return isa<TensorType>(access.value.getType())
               ? arrange(b, access, written.getResults())
               : createScalarTensor(b, access.value);
  };
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  if (op && op.getNumReductionLoops() != 0) {
    Value sums =
        !isPlainSum(op) ? nullptr
        : op.getNumReductionLoops() > 1
            ? createConv(b, op)
            : createMatmul(b, kernel, getElementTypeOrSelf(op->getResult(0)));
    OpOperand &init = kernel.getInits().front();
    // A vector of zeros is still a bias.
    Value start = skipMovement({init.get(), written}).value;
    if (!sums || (isZero(start) && getShapeOf(start).size() != 1))
      return sums;
    Value bias = read(init);
    return bias ? AddOp::create(b, sums.getType(), sums, bias) : Value();
  }

  // Data movement is seen through by its readers.
  if (gemm ? gemm.getLhsUnsigned() || gemm.getRhsUnsigned() ||
                 !gemm.getDecoders().empty()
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

static Value createClamp(ImplicitLocOpBuilder &b, tosa::ClampOp op) {
  auto low = dyn_cast<FloatAttr>(op.getMinVal()),
       high = dyn_cast<FloatAttr>(op.getMaxVal());
  if (!low || !high)
    return nullptr;
  auto bound = [&](FloatAttr limit) {
    return createNumber(b, limit.getValueAsDouble(), limit.getType());
  };
  Value raised =
      low.getValue().isZero()
          ? createLike<ReluOp>(b, op, 1)
          : MaxOp::create(b, op.getType(), op.getInput(), bound(low));
  // torch-mlir writes the largest finite number for no upper bound.
  if (!high.getValue().isNegative() &&
      (high.getValue().isInfinity() || high.getValue().isLargest()))
    return raised;
  return MinOp::create(b, op.getType(), raised, bound(high));
}

Value fuse::createGraphOps(ImplicitLocOpBuilder &b, Operation *op) {
  if (KernelView::isKernel(op))
    return createForKernel(b, KernelView(op));
  auto nanMode = op->getAttrOfType<tosa::NanPropagationModeAttr>("nan_mode");
  if (nanMode && nanMode.getValue() != tosa::NanPropagationMode::PROPAGATE)
    return nullptr;
  Type type = op->getResult(0).getType();
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](linalg::SoftmaxOp softmax) {
        return SoftmaxOp::create(b, type, softmax.getInput(),
                                 softmax.getDimension());
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tosa::ReshapeOp>(
          [&](auto) { return createReshapedMatmul(b, op); })
      .Case([&](tosa::ClampOp clamp) { return createClamp(b, clamp); })
      .Case<tosa::Conv2DOp, tosa::DepthwiseConv2DOp>(
          [&](auto conv) { return createConv(b, conv); })
      .Case([&](tosa::TransposeOp moved) {
        return TransposeOp::create(
            b, type, moved.getInput1(),
            llvm::to_vector_of<int64_t>(moved.getPerms()));
      })
      .Case([&](tosa::ReduceSumOp sum) {
        return ReduceSumOp::create(b, type, sum.getInput(), sum.getAxis());
      })
      .Case([&](tosa::ReduceMaxOp max) {
        return ReduceMaxOp::create(b, type, max.getInput(), max.getAxis());
      })
      .Case([&](tosa::ReciprocalOp) {
        return createReciprocal(b, op->getOperand(0));
      })
      .Case([&](tosa::RsqrtOp) {
        return createReciprocal(b, createLike<SqrtOp>(b, op, 1));
      })
      // Zero points and shifts follow the operands.
      .Case([&](tosa::MatMulOp) { return createLike<MatmulOp>(b, op, 2); })
      .Case([&](tosa::AddOp) { return createLike<AddOp>(b, op, 2); })
      .Case([&](tosa::SubOp) { return createLike<SubOp>(b, op, 2); })
      .Case([&](tosa::MulOp) { return createLike<MulOp>(b, op, 2); })
      .Case([&](tosa::MaximumOp) { return createLike<MaxOp>(b, op, 2); })
      .Case([&](tosa::MinimumOp) { return createLike<MinOp>(b, op, 2); })
      .Case([&](tosa::PowOp) { return createLike<PowOp>(b, op, 2); })
      .Case([&](tosa::NegateOp) { return createLike<NegOp>(b, op, 1); })
      .Case([&](tosa::AbsOp) { return createLike<AbsOp>(b, op, 1); })
      .Case([&](tosa::ErfOp) { return createLike<ErfOp>(b, op, 1); })
      .Case([&](tosa::ExpOp) { return createLike<ExpOp>(b, op, 1); })
      .Case([&](tosa::LogOp) { return createLike<LogOp>(b, op, 1); })
      .Case([&](tosa::SigmoidOp) { return createLike<SigmoidOp>(b, op, 1); })
      .Case([&](tosa::TanhOp) { return createLike<TanhOp>(b, op, 1); })
      .Default(Value());
}
