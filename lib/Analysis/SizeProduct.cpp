//===- SizeProduct.cpp - Sizes as symbolic products -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeProduct.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::fuse;

Product Product::factorize(OpFoldResult size, SizeResolver &resolver) {
  // Repeated squaring would otherwise give exponentially many factors.
  constexpr unsigned kMaxDepth = 6;
  return factorize(size, resolver, kMaxDepth);
}

Product Product::factorize(OpFoldResult size, SizeResolver &resolver,
                           unsigned depth) {
  size = resolver.resolve(size);
  if (std::optional<int64_t> value = getConstantIntValue(size))
    return Product(*value);
  auto value = cast<Value>(size);
  if (auto mul = value.getDefiningOp<arith::MulIOp>(); mul && depth > 0) {
    std::optional<Product> product =
        multiply({factorize(mul.getLhs(), resolver, depth - 1),
                  factorize(mul.getRhs(), resolver, depth - 1)});
    if (product && product->constant >= 0)
      return *product;
  }
  Product opaque;
  opaque.factors.push_back(value);
  return opaque;
}

std::optional<Product> Product::multiply(ArrayRef<Product> sizes) {
  Product result;
  for (const Product &size : sizes) {
    if (llvm::MulOverflow(result.constant, size.constant, result.constant))
      return std::nullopt;
    llvm::append_range(result.factors, size.factors);
  }
  return result.constant == 0 ? Product(0) : result;
}

int64_t Product::getTypeSize() const {
  return isStatic() ? constant : ShapedType::kDynamic;
}

std::optional<Product> Product::divide(const Product &divisor) const {
  if (divisor.constant == 0 || constant % divisor.constant != 0)
    return std::nullopt;
  Product quotient = *this;
  quotient.constant /= divisor.constant;
  for (Value factor : divisor.factors) {
    auto *found = llvm::find(quotient.factors, factor);
    if (found == quotient.factors.end())
      return std::nullopt;
    quotient.factors.erase(found);
  }
  return quotient;
}

bool Product::operator==(const Product &other) const {
  return constant == other.constant &&
         std::is_permutation(factors.begin(), factors.end(),
                             other.factors.begin(), other.factors.end());
}

OpFoldResult Product::materialize(ImplicitLocOpBuilder &builder) const {
  OpFoldResult result = builder.getIndexAttr(constant);
  for (Value factor : factors)
    result = multiplySizes(builder, builder.getLoc(), factor, result);
  return result;
}

OpFoldResult fuse::createCheckedCount(ImplicitLocOpBuilder &builder,
                                      ArrayRef<Product> shape) {
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  Value total = arith::ConstantIndexOp::create(builder, 1);
  for (const Product &factor : shape) {
    OpFoldResult each = factor.materialize(builder);
    Value size =
        getValueOrCreateConstantIndexOp(builder, builder.getLoc(), each);
    if (isa<Value>(each))
      cf::AssertOp::create(
          builder,
          arith::CmpIOp::create(builder, arith::CmpIPredicate::sge, size, zero),
          "a size of a reshape is negative");
    SmallVector<Value, 2> halves;
    builder.createOrFold<arith::MulUIExtendedOp>(halves, size, total);
    if (!isZeroInteger(halves[1]))
      assertEqualSizes(builder, builder.getLoc(), halves[1], zero,
                       "the sizes of a reshape overflow");
    total = halves[0];
  }
  return total;
}
