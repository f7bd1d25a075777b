//===- Masks.cpp - Compute a mask wherever it is read ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Masks.h"

#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fuse;

/// With the same guess at each dynamic size, whatever the hints say.
static double countElements(Value tensor) {
  double count = 1;
  for (int64_t size : getShapeOf(tensor))
    count *= static_cast<double>(
        ShapedType::isDynamic(size) ? SizeRange::kLikely : size);
  return count;
}

/// A mask is a matrix of dynamic size that a few integer ops and selects make
/// from far smaller tensors.
static FailureOr<Kernel> matchMask(Value tensor) {
  constexpr unsigned kMaxOps = 24;
  constexpr double kMinGrowth = 16;
  FailureOr<Kernel> kernel = Kernel::get(tensor.getDefiningOp());
  if (failed(kernel) || !kernel->isElementwise() ||
      kernel->getInits().size() != 1 || kernel->getMovedOperand() ||
      ShapedType::isStaticShape(getShapeOf(tensor)) ||
      kernel->getVaryingLoops(kernel->getIdentityMap()).size() < 2)
    return failure();
  auto isCheap = [](Operation &op) {
    return isa<linalg::IndexOp>(op) ||
           (isa<arith::ArithDialect>(op.getDialect()) && isPure(&op) &&
            !isa<arith::DivFOp, arith::RemFOp>(op));
  };
  auto isSmall = [&](OpOperand &input) {
    return countElements(input.get()) * kMinGrowth <= countElements(tensor);
  };
  Block &body = kernel->getBody();
  if (body.getOperations().size() > kMaxOps ||
      !llvm::all_of(body.without_terminator(), isCheap) ||
      !llvm::all_of(kernel->getInputs(), isSmall))
    return failure();
  return kernel;
}

///   %visible = linalg.generic ins(%rows[i], %columns[j]) { %column <= %row }
///   %y = linalg.generic ins(%visible[i, j], %x[h, i, j]) { select ... }
///
/// becomes
///
///   %y = linalg.generic ins(%rows[i], %columns[j], %x[h, i, j]) { ... }
///
/// Lowers: the number of paths from a mask to a kernel that is none.
static LogicalResult inlineMask(const Kernel &consumer, OpOperand &operand,
                                PatternRewriter &rewriter, Decline decline) {
  FailureOr<Kernel> mask = matchMask(operand.get());
  if (failed(mask) || !consumer.isElementwise())
    return decline("it is no mask that an elementwise kernel reads");
  AffineMap loops = mapLoopsThroughTensor(consumer.getMap(operand),
                                          mask->getResultMap(operand.get()));
  KernelBuilder builder(consumer);
  SmallVector<Value> scalars;
  for (OpOperand &input : mask->getInputs())
    scalars.push_back(
        builder.read({input.get(), mask->getMap(input).compose(loops)}));
  Value element = builder.inlineBody(*mask, scalars, loops).front();

  scalars.clear();
  for (OpOperand &input : consumer.getInputs())
    scalars.push_back(
        &input == &operand ? element : builder.read(consumer.getAccess(input)));
  for (auto [scalar, init] : llvm::zip_equal(
           builder.inlineBody(consumer, scalars, consumer.getIdentityMap()),
           consumer.getInits()))
    builder.write(scalar, consumer.getAccess(init));
  rewriter.replaceOp(consumer.getOp(),
                     builder.create(rewriter, consumer->getLoc()));
  return success();
}

void fuse::populateInlineMaskPatterns(RewritePatternSet &patterns,
                                      const ControlOperandFn &control) {
  addPattern(patterns, "inlineMask", inlineMask, kElementwiseBenefit, control);
  populateFoldReshapePatterns(patterns, [=](OpOperand *operand) {
    return succeeded(matchMask(skipReshapes(operand->get()))) &&
           (!control || control(operand));
  });
}
