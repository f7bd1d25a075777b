//===- Seams.cpp - Keeps the kernels around a reduction in one shape ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/Seams.h"

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::fuse;

/// How many ops one search visits at most, so that flattening takes linear
/// time.
static constexpr unsigned kMaxVisits = 256;

namespace {
/// Follows a seam, the boundary between a dimension and the one outside it,
/// through kernels and reshapes. Dimensions of size 1 take no part.
class SeamSearch {
public:
  bool run(const Kernel &kernel, unsigned inner);
  bool runBefore(OpOperand &use, unsigned dim);

private:
  /// Visits all that the seams reach, but not `ignored`.
  void search(Operation *ignored = nullptr);
  void add(Value tensor, unsigned dim);
  void enterKernel(const Kernel &kernel, unsigned inner);
  /// Visits `op`, which reads or writes `tensor`; `use` is null if it writes.
  void visit(Operation *op, OpOperand *use, Value tensor, unsigned dim);
  void crossReshape(Value fine, Value coarse,
                    ArrayRef<ReassociationIndices> groups, Value from,
                    unsigned dim);

  /// Tensors, each with the dimension inside the seam.
  SetVector<std::pair<Value, unsigned>> seams;
  unsigned numVisits = 0;
  bool isNeeded = false;
  bool hasReduction = false;
  bool hasSoftmax = false;
};
} // namespace

bool SeamSearch::run(const Kernel &kernel, unsigned inner) {
  enterKernel(kernel, inner);
  search();
  // A gemm gives up longer rows only so that attention stores no scores.
  return isNeeded && (kernel.isGemm() ? hasSoftmax : hasReduction);
}

bool SeamSearch::runBefore(OpOperand &use, unsigned dim) {
  add(use.get(), dim);
  search(use.getOwner());
  return isNeeded && hasSoftmax;
}

void SeamSearch::search(Operation *ignored) {
  for (unsigned next = 0; next < seams.size() && numVisits <= kMaxVisits;
       ++next) {
    auto [tensor, dim] = seams[next];
    visit(tensor.getDefiningOp(), nullptr, tensor, dim);
    for (OpOperand &use : tensor.getUses()) {
      if (++numVisits > kMaxVisits)
        break;
      if (use.getOwner() != ignored)
        visit(use.getOwner(), &use, tensor, dim);
    }
  }
}

void SeamSearch::add(Value tensor, unsigned dim) {
  // Sharing an argument or a weight does not make two kernels a run.
  if (succeeded(Kernel::get(skipReshapes(tensor).getDefiningOp())))
    seams.insert({tensor, dim});
}

void SeamSearch::enterKernel(const Kernel &kernel, unsigned inner) {
  hasReduction |= kernel.isReduction();
  hasSoftmax |= kernel.sumsExponentials();
  auto addAccess = [&](Value tensor, AffineMap map) {
    if (std::optional<unsigned> dim =
            map.getResultPosition(getAffineDimExpr(inner, map.getContext())))
      add(tensor, *dim);
  };
  for (OpOperand &input : kernel.getReads())
    addAccess(input.get(), kernel.getMap(input));
  for (Value result : kernel->getResults())
    addAccess(result, kernel.getResultMap(result));
}

void SeamSearch::visit(Operation *op, OpOperand *use, Value tensor,
                       unsigned dim) {
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return crossReshape(expand, expand.getSrc(),
                        expand.getReassociationIndices(), tensor, dim);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    return crossReshape(collapse.getSrc(), collapse,
                        collapse.getReassociationIndices(), tensor, dim);
  FailureOr<Kernel> kernel = Kernel::get(op);
  if (failed(kernel))
    return;
  AffineMap map = use ? kernel->getMap(*use) : kernel->getResultMap(tensor);
  SmallVector<unsigned> loops =
      kernel->getVaryingLoops(map.getSliceMap(0, dim + 1));
  if (loops.size() < 2)
    return;
  if (failed(checkContiguous(*kernel, ArrayRef(loops).take_back(2),
                             ignoreReason))) {
    isNeeded = true;
    hasReduction |= kernel->isReduction();
    hasSoftmax |= kernel->sumsExponentials();
  } else if (!kernel->isGemm()) {
    enterKernel(*kernel, loops.back());
  }
}

void SeamSearch::crossReshape(Value fine, Value coarse,
                              ArrayRef<ReassociationIndices> groups, Value from,
                              unsigned dim) {
  // A seam inside a group has no counterpart in the coarser shape.
  for (auto [coarseDim, group] : llvm::enumerate(groups)) {
    const int64_t *first = llvm::find_if(
        group, [&](int64_t part) { return getShapeOf(fine)[part] != 1; });
    if (first == group.end())
      continue;
    if (from == fine && *first == dim)
      add(coarse, coarseDim);
    else if (from == coarse && coarseDim == dim)
      add(fine, *first);
  }
}

bool fuse::isSeamNeededNearby(const Kernel &kernel, unsigned inner) {
  bool hasWeights = llvm::any_of(kernel.getFactors(), [](OpOperand &factor) {
    return getConstantBehindReshapes(factor.get()) != nullptr;
  });
  return !hasWeights && SeamSearch().run(kernel, inner);
}

bool fuse::isSeamNeededBySoftmax(OpOperand &use, unsigned dim) {
  return SeamSearch().runBefore(use, dim);
}
