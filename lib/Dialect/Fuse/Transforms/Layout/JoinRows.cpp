//===- JoinRows.cpp - One product for rows that share a factor ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/JoinRows.h"

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "Dialect/Fuse/Transforms/Layout/Seams.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

/// A tensor with a dimension for each of `loops`, in that order.
static IndexedValue createEmpty(OpBuilder &builder, const Kernel &kernel,
                                ArrayRef<unsigned> loops, Type element) {
  Sizes sizes = llvm::map_to_vector<4>(
      loops, [&](unsigned loop) { return kernel.getLoopSize(loop); });
  Location loc = kernel->getLoc();
  return {tensor::EmptyOp::create(
              builder, loc, materializeSizes(builder, loc, sizes), element),
          AffineMap::getMultiDimMapWithTargets(kernel.getNumLoops(), loops,
                                               builder.getContext())};
}

static bool isInRow(ArrayRef<unsigned> loops, ArrayRef<unsigned> pair) {
  return std::search(loops.begin(), loops.end(), pair.begin(), pair.end()) !=
         loops.end();
}

/// The order in which `operand` has to take its loops for `pair` to merge, or
/// none if it does.
static std::optional<SmallVector<unsigned>>
findJoinedOrder(const Kernel &kernel, OpOperand &operand,
                ArrayRef<unsigned> pair) {
  SmallVector<unsigned> loops = kernel.getVaryingLoops(kernel.getMap(operand));
  if (!llvm::any_of(
          pair,
          [&](unsigned loop) { return llvm::is_contained(loops, loop); }) ||
      (isInRow(loops, pair) && !mayHaveGaps(operand.get())))
    return std::nullopt;
  // As the rows' own factor has them, and then the columns.
  SmallVector<unsigned> order;
  for (OpOperand &factor : kernel.getFactors())
    if (SmallVector<unsigned> own =
            kernel.getVaryingLoops(kernel.getMap(factor));
        llvm::is_contained(own, pair.front()))
      order = llvm::filter_to_vector(own, [&](unsigned loop) {
        return llvm::is_contained(loops, loop) ||
               llvm::is_contained(pair, loop);
      });
  for (unsigned loop : loops)
    if (!llvm::is_contained(order, loop))
      order.push_back(loop);
  return order;
}

/// Makes one loop of a group of heads and their positions, so that a single
/// position still gives the product several rows.
///
///   %y = fuse.gemm ins(%q[h, g, s, d], %k[h, t, d]) extras(%limits[s])
///
/// becomes
///
///   %all = <%limits, repeated for each g>
///   %y = fuse.gemm ins(%q[h, g * s, d], %k[h, t, d]) extras(%all[g * s])
///
/// Lowers: the number of loops.
static LogicalResult joinRows(const Kernel &kernel, PatternRewriter &rewriter,
                              Decline decline) {
  auto gemm = dyn_cast<GemmOp>(kernel.getOp());
  if (!gemm || !gemm.getDecoders().empty() || gemm.getScheduleAttr())
    return decline("it is no plain product");
  AffineMap rowMap = kernel.getMaps()[0], columnMap = kernel.getMaps()[1];
  SmallVector<unsigned> pair = llvm::filter_to_vector(
      kernel.getVaryingLoops(rowMap),
      [&](unsigned loop) { return !columnMap.isFunctionOfDim(loop); });
  ArrayRef<int64_t> sizes = kernel.getLoopSizes();
  if (pair.size() != 2 || ShapedType::isDynamic(sizes[pair[0]]) ||
      llvm::is_contained(sizes, 0) ||
      llvm::any_of(pair,
                   [&](unsigned loop) { return gemm.isReductionLoop(loop); }) ||
      !isInRow(kernel.getVaryingLoops(rowMap), pair) ||
      skipReshapes(gemm.getLhs()).getDefiningOp<WindowOp>() ||
      llvm::any_of(gemm->getUsers(), llvm::IsaPred<tensor::PadOp>))
    return decline("its rows are no group of blocks that lie end to end");
  if (ShapedType::isStaticShape(llvm::map_to_vector(
          kernel.getVaryingLoops(columnMap), [&](unsigned loop) {
            return rowMap.isFunctionOfDim(loop) && !gemm.isReductionLoop(loop)
                       ? 1
                       : sizes[loop];
          })))
    return decline("the shared factor does not grow");
  for (OpOperand &operand : kernel->getOpOperands())
    if (std::optional<SmallVector<unsigned>> order =
            findJoinedOrder(kernel, operand, pair);
        order &&
        (!rowMap.isFunctionOfDim(order->back()) ||
         gemm.isReductionLoop(order->back())) &&
        ShapedType::isDynamic(sizes[order->back()]))
      return decline("it would have to copy a matrix of dynamic width");
  if (ShapedType::isDynamic(getShapeOf(gemm.getLhs()).back()) &&
      isSeamNeededBySoftmax(
          gemm->getOpOperand(0),
          *rowMap.getResultPosition(rewriter.getAffineDimExpr(pair[1]))))
    return decline("the product before its softmax keeps its heads apart");

  bool hasChanged = false;
  for (OpOperand &operand : gemm->getOpOperands()) {
    Kernel current = *Kernel::get(gemm);
    std::optional<SmallVector<unsigned>> order =
        findJoinedOrder(current, operand, pair);
    if (!order)
      continue;
    hasChanged = true;
    rewriter.setInsertionPoint(gemm);
    IndexedValue old = current.getAccess(operand),
                 joined = createEmpty(rewriter, current, *order,
                                      getElementTypeOrSelf(old.value));
    if (!gemm.isDpsInit(&operand)) {
      current.setAccess(
          rewriter, operand,
          {createCopy(rewriter, gemm->getLoc(), old, joined), joined.map});
      continue;
    }
    Value result = gemm.getTiedOpResult(&operand);
    result.setType(joined.value.getType());
    rewriter.setInsertionPointAfter(gemm);
    Value copy =
        createCopy(rewriter, gemm->getLoc(), {result, joined.map}, old);
    rewriter.replaceAllUsesExcept(result, copy, copy.getDefiningOp());
    current.setAccess(rewriter, operand, joined);
  }
  if (Kernel joined = *Kernel::get(gemm);
      succeeded(checkContiguous(joined, pair, decline))) {
    mergeLoops(rewriter, joined, pair);
    hasChanged = true;
  }
  return success(hasChanged);
}

void fuse::populateJoinRowPatterns(RewritePatternSet &patterns,
                                   const ControlOpFn &control) {
  addPattern(patterns, "joinRows", joinRows, kRelayoutBenefit, control);
}
