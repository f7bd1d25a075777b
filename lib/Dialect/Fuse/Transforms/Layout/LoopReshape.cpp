//===- LoopReshape.cpp - Splits and merges the loops of a kernel ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"

#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// An operand as the reshaped loops see it.
struct OperandView {
  /// The loop, or 0, for each dimension of the reshaped operand.
  SmallVector<AffineExpr> exprs;
  /// The dimensions of the finer shape that make up each one of the coarser.
  SmallVector<ReassociationIndices> groups;
  /// The finer shape.
  Sizes fineSizes;

  bool isReshaped() const { return groups.size() != fineSizes.size(); }
};
} // namespace

static LogicalResult checkReshapable(const Kernel &kernel, Decline decline) {
  if (!kernel.isRebuildable())
    return decline(
        "a kernel that does not write each element once keeps its shape");
  if (kernel.usesLoopIndices())
    return decline("a kernel that uses the position of an element keeps its "
                   "shape");
  return success();
}

/// Expands `value` if it has the view's coarser shape, or else collapses it.
static Value reshape(OpBuilder &builder, Location loc, Value value,
                     const OperandView &view) {
  if (!view.isReshaped())
    return value;
  if (getShapeOf(value).size() == view.fineSizes.size())
    return tensor::CollapseShapeOp::create(builder, loc, value, view.groups);
  SmallVector<int64_t> shape = llvm::map_to_vector(
      view.fineSizes, [](Size size) { return size.getStatic(); });
  return tensor::ExpandShapeOp::create(
      builder, loc, RankedTensorType::get(shape, getElementTypeOrSelf(value)),
      value, view.groups, materializeSizes(builder, loc, view.fineSizes));
}

/// An init with the shape of `reshaped`, a view of `init`, that is no view
/// itself unless it must be.
static Value createInit(OpBuilder &builder, const Kernel &kernel,
                        OpOperand &init, Value reshaped) {
  Location loc = kernel->getLoc();
  if (reshaped == init.get())
    return reshaped;
  if (!kernel.getAccumulator(init))
    return createEmptyLike(builder, loc, reshaped);
  if (auto fill = init.get().getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(builder, loc, fill.value(),
                                  createEmptyLike(builder, loc, reshaped))
        .getResult(0);
  return reshaped;
}

/// Replaces `kernel` by one with the loops `kinds`, and a view of each operand.
static Operation *rebuild(RewriterBase &rewriter, const Kernel &kernel,
                          ArrayRef<utils::IteratorType> kinds,
                          ArrayRef<OperandView> views) {
  Location loc = kernel->getLoc();
  rewriter.setInsertionPoint(kernel.getOp());
  auto getAccess = [&](OpOperand &operand) {
    const OperandView &view = views[operand.getOperandNumber()];
    return IndexedValue{
        reshape(rewriter, loc, operand.get(), view),
        AffineMap::get(kinds.size(), 0, view.exprs, rewriter.getContext())};
  };

  KernelBuilder builder(kernel, kinds,
                        llvm::map_to_vector(kernel.getFactors(), getAccess));
  SmallVector<Value> scalars;
  for (OpOperand &input : kernel.getInputs())
    scalars.push_back(builder.read(getAccess(input)));
  SmallVector<Value> yielded = builder.inlineBody(kernel, scalars, AffineMap());
  for (auto [scalar, init] : llvm::zip_equal(yielded, kernel.getInits())) {
    IndexedValue access = getAccess(init);
    access.value = createInit(rewriter, kernel, init, access.value);
    builder.write(scalar, access, kernel.getAccumulator(init));
  }

  Operation *op = builder.create(rewriter, loc);
  SmallVector<Value> results;
  for (auto [result, view] :
       llvm::zip_equal(op->getResults(), views.take_back(op->getNumResults())))
    results.push_back(reshape(rewriter, loc, result, view));
  rewriter.replaceOp(kernel.getOp(), results);
  return op;
}

//===----------------------------------------------------------------------===//
// Splitting
//===----------------------------------------------------------------------===//

LogicalResult fuse::checkSplit(const Kernel &kernel, ArrayRef<Sizes> pieces,
                               Decline decline) {
  if (failed(checkReshapable(kernel, decline)))
    return failure();
  // A static size runs out of factors, but a dynamic one does not.
  constexpr unsigned kMaxLoops = 32;
  if (kernel.getNumLoops() >= kMaxLoops)
    return decline("the kernel would have more than " + Twine(kMaxLoops) +
                   " loops");
  for (OpOperand &operand : kernel->getOpOperands()) {
    for (auto [expr, size] : llvm::zip_equal(
             kernel.getMap(operand).getResults(), getShapeOf(operand.get()))) {
      std::optional<unsigned> loop = kernel.getVaryingLoop(expr);
      if (loop && pieces[*loop].size() > 1 &&
          ShapedType::isDynamic(size) != hasDynamicSize(pieces[*loop]))
        return decline("the loop to split is static in one operand and "
                       "dynamic in another");
    }
  }
  return success();
}

/// `newLoops` holds the successors of each loop.
static OperandView getSplitView(IndexedValue access, ArrayRef<Sizes> pieces,
                                ArrayRef<SmallVector<AffineExpr>> newLoops) {
  OperandView view;
  for (auto [expr, size] :
       llvm::zip_equal(access.map.getResults(), getSizes(access.value))) {
    int64_t begin = view.exprs.size();
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (loop)
      view.exprs.append(newLoops[loop.getPosition()]);
    else
      view.exprs.push_back(expr);
    int64_t end = view.exprs.size();
    if (end - begin > 1)
      view.fineSizes.append(pieces[loop.getPosition()]);
    else
      view.fineSizes.push_back(size);
    llvm::append_range(view.groups.emplace_back(), llvm::seq(begin, end));
  }
  return view;
}

Operation *fuse::splitLoops(RewriterBase &rewriter, const Kernel &kernel,
                            ArrayRef<Sizes> pieces) {
  assert(succeeded(checkSplit(kernel, pieces, ignoreReason)) && "cannot split");
  SmallVector<utils::IteratorType> kinds;
  SmallVector<SmallVector<AffineExpr>> newLoops(kernel.getNumLoops());
  for (auto [kind, sizes, successors] :
       llvm::zip_equal(kernel.getLoopKinds(), pieces, newLoops)) {
    do {
      successors.push_back(rewriter.getAffineDimExpr(kinds.size()));
      kinds.push_back(kind);
    } while (successors.size() < sizes.size());
  }
  SmallVector<OperandView> views;
  for (OpOperand &operand : kernel->getOpOperands())
    views.push_back(getSplitView(kernel.getAccess(operand), pieces, newLoops));
  return rebuild(rewriter, kernel, kinds, views);
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

static bool isPaddedResult(OpOperand &operand) {
  auto op = cast<DestinationStyleOpInterface>(operand.getOwner());
  return op.isDpsInit(&operand) &&
         llvm::any_of(op.getTiedOpResult(&operand).getUsers(),
                      llvm::IsaPred<tensor::PadOp>);
}

bool fuse::mayHaveGaps(Value tensor) {
  auto slice = skipReshapes(tensor).getDefiningOp<tensor::ExtractSliceOp>();
  // A reshape of a static slice that has gaps is a copy already.
  return slice && (slice.getResult() == tensor ||
                   !slice.getSourceType().hasStaticShape());
}

LogicalResult fuse::checkContiguous(const Kernel &kernel,
                                    ArrayRef<unsigned> loops, Decline decline) {
  if (failed(checkReshapable(kernel, decline)))
    return failure();
  if (!llvm::all_equal(llvm::map_range(
          loops, [&](unsigned loop) { return kernel.getLoopKinds()[loop]; })))
    return decline("only some of the loops are summed over");
  for (OpOperand &operand : kernel->getOpOperands()) {
    SmallVector<unsigned> used = kernel.getVaryingLoops(kernel.getMap(operand));
    auto *first = std::find_first_of(used.begin(), used.end(), loops.begin(),
                                     loops.end());
    if (first == used.end())
      continue;
    if (ArrayRef<unsigned>(first, used.end()).take_front(loops.size()) != loops)
      return decline("an operand is broadcast or transposed along the "
                     "dimensions that would merge");
    if (mayHaveGaps(operand.get()))
      return decline("an operand is a slice, which may have gaps");
    if (skipReshapes(operand.get()).getDefiningOp<WindowOp>())
      return decline("an operand is a view of windows, which may overlap");
    if (isPaddedResult(operand))
      return decline("a result is written between its padding");
  }
  return success();
}

/// The first of `loops` stands for them all. `KernelBuilder` drops the others.
static OperandView getMergedView(IndexedValue access,
                                 ArrayRef<unsigned> loops) {
  OperandView view;
  view.fineSizes = getSizes(access.value);
  bool isInsideGroup = false;
  for (auto [dim, expr] : llvm::enumerate(access.map.getResults())) {
    if (!isInsideGroup) {
      view.exprs.push_back(expr);
      view.groups.emplace_back();
    }
    view.groups.back().push_back(dim);
    if (expr.isFunctionOfDim(loops.front()) ||
        expr.isFunctionOfDim(loops.back()))
      isInsideGroup = !isInsideGroup;
  }
  return view;
}

void fuse::mergeLoops(RewriterBase &rewriter, const Kernel &kernel,
                      ArrayRef<unsigned> loops) {
  assert(loops.size() > 1 &&
         succeeded(checkContiguous(kernel, loops, ignoreReason)) &&
         "cannot merge");
  SmallVector<OperandView> views;
  for (OpOperand &operand : kernel->getOpOperands())
    views.push_back(getMergedView(kernel.getAccess(operand), loops));
  rebuild(rewriter, kernel, kernel.getLoopKinds(), views);
}
