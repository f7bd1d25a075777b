//===- NarrowToSlices.cpp - Compute only the slice that is used -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"
#include "Analysis/SizeResolver.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_NARROWTOSLICES
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A range of one dimension or loop.
struct Cut {
  unsigned dim;
  OpFoldResult offset, size;

  Cut along(unsigned other) const { return {other, offset, size}; }
  bool operator==(const Cut &other) const {
    return dim == other.dim &&
           isEqualConstantIntOrValue(offset, other.offset) &&
           isEqualConstantIntOrValue(size, other.size);
  }
};

/// Moves a slice past one op, towards the inputs.
class Narrower {
public:
  explicit Narrower(MLIRContext *context)
      : b(UnknownLoc::get(context), context), resolver(b) {}

  void narrow(Operation *op);

private:
  std::optional<Cut> findCut(Operation *user);
  std::optional<Cut> findCommonCut(OpResult result, Operation *&firstUser);
  Value slice(Value tensor, Cut cut);
  Operation *narrowKernel(const KernelView &kernel, Cut cut);
  Operation *narrowReshape(Operation *op, Cut cut);

  ImplicitLocOpBuilder b;
  SizeResolver resolver;
};
} // namespace

/// Static tensors are cut only to one row, as slices of weights may be copies.
std::optional<Cut> Narrower::findCut(Operation *user) {
  auto extract = dyn_cast<tensor::ExtractSliceOp>(user);
  if (!extract || !extract.hasUnitStride() || extract.getDroppedDims().any())
    return std::nullopt;
  ArrayRef<int64_t> shape = getShapeOf(extract.getSource());
  std::optional<Cut> cut;
  for (auto [dim, offset, size] :
       llvm::enumerate(extract.getMixedOffsets(), extract.getMixedSizes())) {
    if (isZeroInteger(offset) &&
        isEqualConstantIntOrValue(
            resolver.resolve(size),
            resolver.getSize(extract.getSource(), static_cast<int64_t>(dim))))
      continue;
    if (cut || (ShapedType::isStatic(shape[dim]) &&
                (!isOneInteger(size) || dim + 1 == shape.size())))
      return std::nullopt;
    cut = {static_cast<unsigned>(dim), offset, size};
  }
  return cut;
}

/// Whether `user` is in a loop right after `op` that takes another slice of it
/// on each trip, and `op` loses nothing by moving there.
static bool canJoinLoop(Operation *op, Operation *user, Cut cut) {
  auto loop = dyn_cast<scf::ForOp>(user->getParentOp());
  if (!loop || loop->getBlock() != op->getBlock() ||
      cut.offset != OpFoldResult(loop.getInductionVar()) ||
      !isOneInteger(cut.size))
    return false;
  auto kernel = dyn_cast<linalg::LinalgOp>(op);
  if (!kernel)
    return !isa<GemmOp>(op);
  // Otherwise it will be an epilogue.
  return kernel.isAllParallelLoops() &&
         llvm::none_of(op->getOperands(), [](Value operand) {
           return skipReshapes(operand).getDefiningOp<GemmOp>();
         });
}

std::optional<Cut> Narrower::findCommonCut(OpResult result,
                                           Operation *&firstUser) {
  std::optional<Cut> common;
  for (Operation *user : result.getUsers()) {
    std::optional<Cut> cut = findCut(user);
    if (!cut || (common && !(*cut == *common)) ||
        (firstUser && user->getBlock() != firstUser->getBlock()) ||
        (user->getBlock() != result.getParentBlock() &&
         !canJoinLoop(result.getOwner(), user, *cut)))
      return std::nullopt;
    common = cut;
    if (!firstUser || user->isBeforeInBlock(firstUser))
      firstUser = user;
  }
  return common;
}

Value Narrower::slice(Value tensor, Cut cut) {
  SmallVector<OpFoldResult> sizes = resolver.getSizes(tensor),
                            offsets(sizes.size(), b.getIndexAttr(0)),
                            ones(sizes.size(), b.getIndexAttr(1));
  for (auto [size, known] : llvm::zip_equal(sizes, getShapeOf(tensor)))
    if (ShapedType::isDynamic(known))
      size = getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
  offsets[cut.dim] = cut.offset;
  sizes[cut.dim] = cut.size;
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return tensor::EmptyOp::create(b, sizes, getElementTypeOrSelf(tensor));
  return tensor::ExtractSliceOp::create(b, tensor, offsets, sizes, ones);
}

Operation *Narrower::narrowKernel(const KernelView &kernel, Cut cut) {
  if (kernel.getLoopKinds()[cut.dim] != utils::IteratorType::parallel ||
      !llvm::all_of(kernel.getMaps(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
      }))
    return nullptr;
  SmallVector<Value> operands;
  for (OpOperand &operand : kernel->getOpOperands()) {
    std::optional<unsigned> dim =
        kernel.getMap(operand).getResultPosition(b.getAffineDimExpr(cut.dim));
    operands.push_back(dim ? slice(operand.get(), cut.along(*dim))
                           : operand.get());
  }
  Operation *copy = b.clone(*kernel.getOp());
  copy->setOperands(operands);
  for (auto [result, init] :
       llvm::zip_equal(copy->getResults(),
                       ArrayRef(operands).take_back(copy->getNumResults())))
    result.setType(init.getType());
  b.setInsertionPoint(copy);
  Value offset = getValueOrCreateConstantIndexOp(b, b.getLoc(), cut.offset);
  copy->walk([&](linalg::IndexOp index) {
    if (index.getDim() != cut.dim)
      return;
    b.setInsertionPointAfter(index);
    auto sum = arith::AddIOp::create(b, index, offset);
    index.getResult().replaceAllUsesExcept(sum, sum);
  });
  return copy;
}

/// The dimension must pass the reshape whole.
Operation *Narrower::narrowReshape(Operation *op, Cut cut) {
  auto findOnlyLongDim =
      [](Value fine, ArrayRef<int64_t> group) -> std::optional<unsigned> {
    auto dims = llvm::filter_to_vector(
        group, [&](int64_t dim) { return getShapeOf(fine)[dim] != 1; });
    return dims.size() == 1 ? std::optional<unsigned>(dims.front())
                            : std::nullopt;
  };
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    SmallVector<ReassociationIndices> groups =
        collapse.getReassociationIndices();
    std::optional<unsigned> dim =
        findOnlyLongDim(collapse.getSrc(), groups[cut.dim]);
    return dim ? tensor::CollapseShapeOp::create(
                     b, slice(collapse.getSrc(), cut.along(*dim)), groups)
               : nullptr;
  }
  auto expand = cast<tensor::ExpandShapeOp>(op);
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  for (auto [dim, group] : llvm::enumerate(groups)) {
    if (findOnlyLongDim(expand, group) != cut.dim)
      continue;
    SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
    sizes[cut.dim] = cut.size;
    return tensor::ExpandShapeOp::create(
        b, expand.getType().clone(decomposeMixedValues(sizes).first),
        slice(expand.getSrc(), cut.along(dim)), groups, sizes);
  }
  return nullptr;
}

void Narrower::narrow(Operation *op) {
  bool isKernel = KernelView::isKernel(op);
  if ((!isKernel && !isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op)) ||
      !isMemoryEffectFree(op))
    return;
  std::optional<Cut> common;
  Operation *firstUser = nullptr;
  for (OpResult result : op->getResults()) {
    if (result.use_empty())
      continue;
    std::optional<Cut> cut = findCommonCut(result, firstUser);
    if (cut && isKernel) {
      KernelView kernel(op);
      auto loop = dyn_cast<AffineDimExpr>(
          kernel.getMap(kernel.getInits()[result.getResultNumber()])
              .getResult(cut->dim));
      cut = loop ? std::optional(cut->along(loop.getPosition())) : std::nullopt;
    }
    if (!cut || (common && !(*cut == *common)))
      return;
    common = cut;
  }
  if (!common)
    return;
  // The cut may be known no earlier.
  b.setInsertionPoint(firstUser);
  b.setLoc(op->getLoc());
  Operation *narrowed = isKernel ? narrowKernel(KernelView(op), *common)
                                 : narrowReshape(op, *common);
  if (!narrowed)
    return;
  b.setInsertionPointAfter(narrowed);
  SmallVector<Operation *> slices(op->getUsers());
  for (Operation *user : slices) {
    Value part = narrowed->getResult(
        cast<OpResult>(user->getOperand(0)).getResultNumber());
    user->getResult(0).replaceAllUsesWith(
        b.createOrFold<tensor::CastOp>(user->getResultTypes().front(), part));
  }
  for (Operation *user : slices)
    user->erase();
  op->erase();
}

namespace {
///   %y = fuse.gemm ins(%x: ?x8, %w: 8x4) -> ?x4
///   %last = tensor.extract_slice %y[%n, 0] [1, 4]
///
/// becomes
///
///   %row = tensor.extract_slice %x[%n, 0] [1, 8]
///   %last = fuse.gemm ins(%row: 1x8, %w: 8x4) -> 1x4
struct NarrowToSlicesPass : fuse::impl::NarrowToSlicesBase<NarrowToSlicesPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (!isa<tensor::ExtractSliceOp>(op) &&
          llvm::any_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
        ops.push_back(op);
    });
    for (Operation *op : llvm::reverse(ops))
      Narrower(&getContext()).narrow(op);
  }
};
} // namespace
