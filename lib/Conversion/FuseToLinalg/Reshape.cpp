//===- Reshape.cpp - Reshapes as expansions and collapses -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/Reshape.h"

#include "Analysis/SizeProduct.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

using Shape = SmallVector<Product, 4>;
using Groups = SmallVector<ReassociationIndices>;

static SmallVector<int64_t> getTypeShape(ArrayRef<Product> shape) {
  return llvm::map_to_vector(
      shape, [](const Product &size) { return size.getTypeSize(); });
}

static SmallVector<OpFoldResult> materialize(ImplicitLocOpBuilder &builder,
                                             ArrayRef<Product> shape) {
  return llvm::map_to_vector(
      shape, [&](const Product &size) { return size.materialize(builder); });
}

/// The number of elements of `shape`, which is part of a shape whose number of
/// elements is known not to overflow.
static Product count(ArrayRef<Product> shape) {
  std::optional<Product> product = Product::multiply(shape);
  if (!product)
    llvm_unreachable("the whole shape was checked for overflow");
  return *product;
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

/// The sizes of the result of `op`, whose input has `total` elements.
static Shape getTargetShape(ImplicitLocOpBuilder &builder, ReshapeOp op,
                            const Product &total, SizeResolver &resolver) {
  ArrayRef<int64_t> typeShape = op.getType().getShape();
  auto inferSize = [&] {
    // The verifier keeps this from being 0.
    int64_t rest = getStaticProduct(typeShape);
    if (std::optional<Product> quotient = total.divide(Product(rest)))
      return *quotient;
    Value dividend = getValueOrCreateConstantIndexOp(
        builder, op.getLoc(), total.materialize(builder));
    Value quotient = arith::DivUIOp::create(
        builder, dividend, arith::ConstantIndexOp::create(builder, rest));
    return Product::factorize(quotient, resolver);
  };

  Shape shape;
  unsigned next = 0;
  for (int64_t size : typeShape) {
    if (ShapedType::isStatic(size))
      shape.emplace_back(size);
    else if (op.getSizes().empty())
      shape.push_back(inferSize());
    else
      shape.push_back(Product::factorize(op.getSizes()[next++], resolver));
  }
  return shape;
}

/// Replaces the dynamic sizes of `shape` that follow from its having `total`
/// elements. Returns whether it could replace them all.
static bool solveSizes(Shape &shape, const Product &total) {
  SmallVector<int64_t> typeShape = getTypeShape(shape);
  std::optional<Product> quotient =
      total.divide(Product(getStaticProduct(typeShape)));
  auto numDynamic = llvm::count_if(typeShape, ShapedType::isDynamic);
  if (!quotient || numDynamic == 0 || (numDynamic > 1 && !quotient->is(1)))
    return false;
  for (Product &size : shape)
    if (!size.isStatic())
      size = *quotient;
  return true;
}

/// Asserts that both shapes have as many elements, unless that is evident, and
/// then expresses one by the other if it can.
static LogicalResult reconcileShapes(ImplicitLocOpBuilder &builder,
                                     ReshapeOp op, Shape &source,
                                     Shape &target) {
  Product sourceCount = count(source);
  std::optional<Product> targetCount = Product::multiply(target);
  bool isNegative = llvm::any_of(
      target, [](const Product &size) { return size.getConstant() < 0; });
  if (!targetCount || isNegative ||
      (sourceCount.isStatic() && targetCount->isStatic() &&
       !(sourceCount == *targetCount)))
    return op.emitOpError()
           << "cannot reshape " << formatShape(getTypeShape(source)) << " to "
           << formatShape(getTypeShape(target));
  // A count of 0 says nothing about the sizes beside the 0.
  if (sourceCount == *targetCount && !sourceCount.is(0))
    return success();

  OpFoldResult wanted = op.getSizes().empty()
                            ? targetCount->materialize(builder)
                            : createCheckedCount(builder, target);
  if (!(sourceCount == *targetCount))
    assertEqualSizes(builder, op.getLoc(), sourceCount.materialize(builder),
                     wanted, "a reshape changes the number of elements");
  if (!solveSizes(source, *targetCount))
    solveSizes(target, sourceCount);
  return success();
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

Value fuse::createShapeCast(ImplicitLocOpBuilder &builder, Value tensor,
                            ArrayRef<int64_t> shape) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.getShape() == shape)
    return tensor;
  return tensor::CastOp::create(builder, type.clone(shape), tensor);
}

static Value createExpand(ImplicitLocOpBuilder &builder, Value tensor,
                          ArrayRef<ReassociationIndices> groups,
                          ArrayRef<Product> shape) {
  if (groups.size() == shape.size())
    return tensor;
  auto type = cast<RankedTensorType>(tensor.getType());
  return tensor::ExpandShapeOp::create(builder, type.clone(getTypeShape(shape)),
                                       tensor, groups,
                                       materialize(builder, shape));
}

static Value createCollapse(ImplicitLocOpBuilder &builder, Value tensor,
                            ArrayRef<ReassociationIndices> groups) {
  if (llvm::size(cast<ShapedType>(tensor.getType()).getShape()) ==
      llvm::size(groups))
    return tensor;
  return tensor::CollapseShapeOp::create(builder, tensor, groups);
}

/// Expands to the coarsest shape that refines both `source` and `target`, and
/// collapses that. Returns null if there is no such shape.
static Value expandThenCollapse(ImplicitLocOpBuilder &builder, Value input,
                                Shape source, Shape target) {
  Shape pieces;
  Groups sourceGroups(source.size());
  Groups targetGroups(target.size());
  // Sizes of 1 that outlast the other shape join its last group.
  auto addToGroup = [&](Groups &groups, size_t dim) {
    if (!groups.empty())
      groups[std::min(dim, groups.size() - 1)].push_back(llvm::size(pieces));
  };
  for (size_t i = 0, j = 0; i < source.size() || j < target.size();) {
    Product from = i < source.size() ? source[i] : Product(1);
    Product to = j < target.size() ? target[j] : Product(1);
    addToGroup(sourceGroups, i);
    addToGroup(targetGroups, j);
    if (from == to) {
      pieces.push_back(from);
      ++i;
      ++j;
    } else if (i >= source.size() || j >= target.size()) {
      return {};
    } else if (std::optional<Product> rest = to.divide(from)) {
      pieces.push_back(source[i++]);
      target[j] = *rest;
    } else if (std::optional<Product> rest = from.divide(to)) {
      pieces.push_back(target[j++]);
      source[i] = *rest;
    } else {
      return {};
    }
  }
  return createCollapse(builder,
                        createExpand(builder, input, sourceGroups, pieces),
                        targetGroups);
}

/// Whether the first `i` dimensions of `source` hold as many elements as the
/// first `j` of `target`, and likewise the others. One equality implies the
/// other only if it is between constants, which cannot be 0.
static bool canCut(ArrayRef<Product> source, size_t i, ArrayRef<Product> target,
                   size_t j) {
  Product front = count(source.take_front(i));
  Product back = count(source.drop_front(i));
  bool frontsAgree = front == count(target.take_front(j));
  bool backsAgree = back == count(target.drop_front(j));
  return (frontsAgree && (backsAgree || front.isStatic())) ||
         (backsAgree && back.isStatic());
}

/// Collapses the smallest groups of dimensions that stay together, and expands
/// each of them.
static Value collapseThenExpand(ImplicitLocOpBuilder &builder, Value input,
                                ArrayRef<Product> source,
                                ArrayRef<Product> target) {
  Groups sourceGroups;
  Groups targetGroups;
  SmallVector<int64_t> middle;
  size_t sourceStart = 0;
  size_t targetStart = 0;
  auto cut = [&](size_t i, size_t j) {
    sourceGroups.push_back(
        llvm::to_vector<2>(llvm::seq<int64_t>(sourceStart, i)));
    targetGroups.push_back(
        llvm::to_vector<2>(llvm::seq<int64_t>(targetStart, j)));
    middle.push_back(
        count(target.slice(targetStart, j - targetStart)).getTypeSize());
    sourceStart = i;
    targetStart = j;
  };
  for (size_t i = 1; i < source.size(); ++i)
    for (size_t j = targetStart + 1; j < target.size() && sourceStart < i; ++j)
      if (canCut(source, i, target, j))
        cut(i, j);
  cut(source.size(), target.size());

  Value collapsed = createCollapse(builder, input, sourceGroups);
  return createExpand(builder, createShapeCast(builder, collapsed, middle),
                      targetGroups, target);
}

FailureOr<Value> fuse::createReshape(ImplicitLocOpBuilder &builder,
                                     ReshapeOp op, Value input) {
  SizeResolver resolver(builder);
  Shape source;
  for (OpFoldResult size : resolver.getSizes(input))
    source.push_back(Product::factorize(size, resolver));
  if (!Product::multiply(source))
    return op.emitOpError("has an input whose number of elements overflows");
  Shape target = getTargetShape(builder, op, count(source), resolver);
  if (failed(reconcileShapes(builder, op, source, target)))
    return failure();

  if (count(source).is(0) || count(target).is(0))
    return Value(tensor::EmptyOp::create(builder, materialize(builder, target),
                                         getElementTypeOrSelf(input)));
  input = createShapeCast(builder, input, getTypeShape(source));
  if (Value result = expandThenCollapse(builder, input, source, target))
    return result;
  return collapseThenExpand(builder, input, source, target);
}
