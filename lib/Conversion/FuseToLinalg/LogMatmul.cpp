//===- LogMatmul.cpp - log_matmul as a gemm of exponentials ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"
#include "Conversion/FuseToLinalg/RowBuilder.h"
#include "Conversion/FuseToLinalg/Rows.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fuse;

using arith::AtomicRMWKind;
using arith::CmpFPredicate;
using Operand = RowBuilder::Operand;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();

namespace {
/// Shifts each row of the left operand and each column of the right one by its
/// maximum, and multiplies their exponentials. Where the two maxima stand at
/// different k, a sum may underflow. The gemm marks those elements with NaN,
/// and loops after it compute them again, each with a shift of its own.
class LogMatmulBuilder {
public:
  LogMatmulBuilder(ImplicitLocOpBuilder &b, LogMatmulOp op)
      : b(b), op(op), space(*inferMatmulSpace(ShapeQuery(op))),
        sizes(
            SizeResolver(b).getLoopSizes(op->getOperands(), space.operandMaps)),
        depth(sizes.pop_back_val()),
        results(b, sizes, /*axis=*/-1, op.getType().getElementType()) {}

  Value create();

private:
  using Update = function_ref<Value(ValueRange indices, Value tensor)>;

  Value createEstimate();
  Value createEstimatedElement(Value sum, Value shift);
  Value createRepair(Value estimate);
  Value createExactElement(ValueRange indices, Value storage);
  Value createLine(unsigned operand, ValueRange indices);
  Value createLoops(ArrayRef<OpFoldResult> bounds, Value tensor, Update update);
  Value createIfNaN(Value scalar, Value tensor, function_ref<Value()> update);
  Value createIs(CmpFPredicate predicate, Value x, double value) {
    return arith::CmpFOp::create(b, predicate, x,
                                 results.createConstant(value));
  }

  ImplicitLocOpBuilder &b;
  LogMatmulOp op;
  IndexSpace space;
  /// The sizes of the result, and of the sum.
  SmallVector<OpFoldResult> sizes;
  OpFoldResult depth;
  RowBuilder results;
};
} // namespace

Value LogMatmulBuilder::create() {
  return results.map(op.getType().getElementType(),
                     results.whole(createRepair(createEstimate())));
}

Value LogMatmulBuilder::createEstimate() {
  Type type = results.getComputeType();
  int64_t rank = sizes.size();
  SmallVector<Value> powers, maxima;
  SmallVector<AffineMap> maps = space.operandMaps;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    RowBuilder lines(b, operand, /*axis=*/index == 0 ? -1 : -2);
    Operand x = lines.whole(operand);
    Operand maximum = lines.reduce(AtomicRMWKind::maximumf, x);
    powers.push_back(lines.map(type, {x, maximum}, [&](ValueRange v) -> Value {
      return math::ExpOp::create(b, arith::SubFOp::create(b, v[0], v[1]));
    }));
    maxima.push_back(maximum.tensor);
    maps.push_back(maximum.map.compose(space.operandMaps[index]));
  }
  maps.push_back(b.getMultiDimIdentityMap(rank + 1).getSliceMap(0, rank));

  Value init = tensor::EmptyOp::create(b, sizes, type);
  auto gemm = GemmOp::create(b, powers[0], powers[1], maxima, init, maps,
                             ArrayRef(rank),
                             /*lhsUnsigned=*/false, /*rhsUnsigned=*/false);
  OpBuilder::InsertionGuard guard(b);
  Block *body = b.createBlock(&gemm.getEpilogue(), {}, {type, type, type},
                              SmallVector<Location>(3, b.getLoc()));
  Value shift =
      arith::AddFOp::create(b, body->getArgument(1), body->getArgument(2));
  YieldOp::create(b, createEstimatedElement(body->getArgument(0), shift));
  return gemm.getResult(0);
}

Value LogMatmulBuilder::createEstimatedElement(Value sum, Value shift) {
  // A term that underflows is below the least normal number. Above this bound,
  // a million such terms are less than the sum's rounding error.
  const llvm::fltSemantics &format =
      cast<FloatType>(sum.getType()).getFloatSemantics();
  double bound = std::ldexp(
      1.0, APFloat::semanticsMinExponent(format) +
               static_cast<int>(APFloat::semanticsPrecision(format)) + 20);
  Value estimate = arith::AddFOp::create(b, math::LogOp::create(b, sum), shift);
  estimate = arith::SelectOp::create(
      b, createIs(CmpFPredicate::OGE, sum, bound), estimate,
      results.createConstant(std::numeric_limits<double>::quiet_NaN()));
  // A row or column that is all -Inf needs no repair.
  return arith::SelectOp::create(
      b, createIs(CmpFPredicate::OEQ, shift, -kInfinity), shift, estimate);
}

Value LogMatmulBuilder::createRepair(Value estimate) {
  // Without terms nothing underflows, and no slice of an operand would verify.
  if (llvm::is_contained(space.sizes, 0))
    return estimate;
  // The sum of a row is NaN if any of its elements is.
  Value rowSums =
      results.reduce(AtomicRMWKind::addf, results.whole(estimate)).tensor;
  Value storage = tensor::EmptyOp::create(b, ArrayRef<int64_t>{1},
                                          results.getComputeType());
  Value zero = arith::ConstantIndexOp::create(b, 0);
  return createLoops(
      ArrayRef(sizes).drop_back(), estimate, [&](ValueRange row, Value tensor) {
        SmallVector<Value> indices = row;
        indices.push_back(zero);
        auto repairElement = [&](ValueRange column, Value tensor) {
          indices.back() = column.front();
          return createIfNaN(tensor::ExtractOp::create(b, tensor, indices),
                             tensor, [&]() -> Value {
                               return tensor::InsertOp::create(
                                   b, createExactElement(indices, storage),
                                   tensor, indices);
                             });
        };
        return createIfNaN(
            tensor::ExtractOp::create(b, rowSums, indices), tensor,
            [&] { return createLoops(sizes.back(), tensor, repairElement); });
      });
}

Value LogMatmulBuilder::createExactElement(ValueRange indices, Value storage) {
  RowBuilder line(b, depth, /*axis=*/0, results.getComputeType());
  line.setRowStorage(storage);
  Operand terms[] = {line.whole(createLine(0, indices)),
                     line.whole(createLine(1, indices))};
  auto reduce = [&](AtomicRMWKind kind,
                    function_ref<Value(Value)> body) -> Value {
    Operand total = line.reduce(kind, terms, [&](ValueRange v) {
      return body(arith::AddFOp::create(b, v[0], v[1]));
    });
    return tensor::ExtractOp::create(
        b, total.tensor, arith::ConstantIndexOp::create(b, 0).getResult());
  };
  Value shift =
      reduce(AtomicRMWKind::maximumf, [](Value term) { return term; });
  Value sum = reduce(AtomicRMWKind::addf, [&](Value term) -> Value {
    return math::ExpOp::create(b, arith::SubFOp::create(b, term, shift));
  });
  Value isInfinite =
      createIs(CmpFPredicate::OEQ, math::AbsFOp::create(b, shift), kInfinity);
  return arith::SelectOp::create(
      b, isInfinite, shift,
      arith::AddFOp::create(b, math::LogOp::create(b, sum), shift));
}

/// The row or column of an operand that the result's element at `indices`
/// reads.
Value LogMatmulBuilder::createLine(unsigned operand, ValueRange indices) {
  Value source = op->getOperand(operand);
  AffineMap map = space.operandMaps[operand];
  SmallVector<OpFoldResult> offsets(map.getNumResults(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(map.getNumResults(), b.getIndexAttr(1));
  SmallVector<OpFoldResult> lengths = strides;
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (loop && loop.getPosition() == indices.size())
      lengths[dim] = depth;
    else if (loop)
      offsets[dim] = indices[loop.getPosition()];
  }
  auto type = RankedTensorType::get(
      getConstantIntValue(depth).value_or(ShapedType::kDynamic),
      getElementTypeOrSelf(source));
  return tensor::ExtractSliceOp::create(b, type, source, offsets, lengths,
                                        strides);
}

/// Applies `update` to `tensor` at each index below `bounds`.
Value LogMatmulBuilder::createLoops(ArrayRef<OpFoldResult> bounds, Value tensor,
                                    Update update) {
  SmallVector<Value> starts(bounds.size(),
                            arith::ConstantIndexOp::create(b, 0));
  SmallVector<Value> steps(bounds.size(), arith::ConstantIndexOp::create(b, 1));
  return scf::buildLoopNest(
             b, b.getLoc(), starts,
             getValueOrCreateConstantIndexOp(b, b.getLoc(), bounds), steps,
             tensor,
             [&](OpBuilder &, Location, ValueRange indices,
                 ValueRange carried) {
               return scf::ValueVector{update(indices, carried.front())};
             })
      .results.front();
}

/// The result of `update` if `scalar` is NaN, and else `tensor`.
Value LogMatmulBuilder::createIfNaN(Value scalar, Value tensor,
                                    function_ref<Value()> update) {
  Value isNaN = arith::CmpFOp::create(b, CmpFPredicate::UNO, scalar, scalar);
  return scf::IfOp::create(
             b, isNaN,
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, update()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, tensor); })
      .getResult(0);
}

Value fuse::createLogMatmul(ImplicitLocOpBuilder &builder, LogMatmulOp op) {
  return LogMatmulBuilder(builder, op).create();
}
