//===- KeepChannelsLast.cpp - The layout of values between convolutions ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KeepChannelsLast.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

bool fuse::isImage(Value value) {
  return llvm::any_of(value.getUsers(), llvm::IsaPred<tensor::PadOp, WindowOp>);
}

namespace {

/// Reads a value from the copy that its kernel writes for a convolution, so
/// that it needs no second one in another layout.
struct ReadImageInstead : OperandPattern {
  using OperandPattern::OperandPattern;

  LogicalResult rewriteOperand(const Kernel &consumer, OpOperand &operand,
                               PatternRewriter &rewriter,
                               Decline decline) const override {
    FailureOr<Kernel> producer =
        Kernel::get(operand.get().getDefiningOp(), decline);
    if (failed(producer))
      return failure();
    if (!producer->isGemm() && !producer->isElementwise())
      return decline("the producer is a reduction");
    if (isImage(operand.get()))
      return decline("a convolution needs the value in this layout");
    ValueRange yielded = producer->getYielded();
    Value scalar = yielded[cast<OpResult>(operand.get()).getResultNumber()];
    for (auto [twin, other] :
         llvm::zip_equal((*producer)->getResults(), yielded)) {
      if (other != scalar || !isImage(twin))
        continue;
      AffineMap loops = mapLoopsThroughTensor(
          consumer.getMap(operand), producer->getResultMap(operand.get()));
      IndexedValue access{twin, producer->getResultMap(twin).compose(loops)};
      if (failed(consumer.checkAccess(operand, access, decline)))
        return failure();
      consumer.setAccess(rewriter, operand, access);
      // Puts the producer back on the worklist, to drop the unused result.
      rewriter.modifyOpInPlace(producer->getOp(), [] {});
      return success();
    }
    return decline("no convolution has a copy of the value");
  }
};

/// Where only gemms read a gemm's result, and one sums over its columns, makes
/// those its last dimension. Both then find them contiguous.
struct StoreColumnsLast : OperandPattern {
  using OperandPattern::OperandPattern;

  LogicalResult rewriteOperand(const Kernel &consumer, OpOperand &operand,
                               PatternRewriter &rewriter,
                               Decline decline) const override {
    Value value = operand.get();
    FailureOr<Kernel> producer =
        Kernel::get(value.getDefiningOp<GemmOp>(), decline);
    if (failed(producer))
      return failure();
    if (!consumer.isGemm() || operand.getOperandNumber() != 0 ||
        !llvm::all_of(value.getUses(), isReadByGemm))
      return decline("the value is not a left operand that only gemms read");
    if (!llvm::all_of(value.getUses(),
                      [&](OpOperand &use) { return isAllowed(use); }))
      return decline("the caller vetoed another of its readers");
    SmallVector<int64_t> summed = getSummedDims(consumer, operand);
    AffineMap written = producer->getResultMap(value);
    if (summed.size() != 1 ||
        llvm::any_of(value.getUses(), [&](OpOperand &use) {
          return use.getOperandNumber() == 0 &&
                 getSummedDims(*Kernel::get(use.getOwner()), use) != summed;
        }))
      return decline("its readers do not all sum over one dimension");
    std::optional<unsigned> loop =
        producer->getVaryingLoop(written.getResult(summed.front()));
    if (!loop || *loop == producer->getVaryingLoops(written).back() ||
        !producer->getMap(producer->getFactors().back()).isFunctionOfDim(*loop))
      return decline("the summed dimension is last already, or holds rows");

    auto order = llvm::to_vector(llvm::seq<int64_t>(written.getNumResults()));
    llvm::erase(order, summed.front());
    order.push_back(summed.front());
    permuteResult(rewriter, *producer, cast<OpResult>(value), order);
    return success();
  }

private:
  static bool isReadByGemm(OpOperand &use) {
    auto gemm = dyn_cast<GemmOp>(use.getOwner());
    return gemm && !gemm.isDpsInit(&use) && succeeded(Kernel::get(gemm));
  }

  static SmallVector<int64_t> getSummedDims(const Kernel &gemm,
                                            OpOperand &factor) {
    SmallVector<int64_t> dims;
    for (auto [dim, expr] : llvm::enumerate(gemm.getMap(factor).getResults()))
      if (std::optional<unsigned> loop = gemm.getVaryingLoop(expr);
          loop && gemm.getLoopKinds()[*loop] == utils::IteratorType::reduction)
        dims.push_back(dim);
    return dims;
  }

  static void permuteResult(RewriterBase &rewriter, const Kernel &gemm,
                            OpResult result, ArrayRef<int64_t> order) {
    Location loc = gemm->getLoc();
    AffineMap permutation =
        AffineMap::getPermutationMap(order, gemm->getContext());
    unsigned index = result.getResultNumber();
    rewriter.setInsertionPoint(gemm.getOp());
    Value empty = tensor::EmptyOp::create(
        rewriter, loc,
        applyPermutation(materializeSizes(rewriter, loc, getSizes(result)),
                         order),
        getElementTypeOrSelf(result));
    Kernel copy = *Kernel::get(rewriter.clone(*gemm.getOp()));
    copy.setAccess(rewriter, copy.getInits()[index],
                   {empty, permutation.compose(gemm.getResultMap(result))});
    Value permuted = copy->getResult(index);
    permuted.setType(empty.getType());
    for (auto [from, to] :
         llvm::zip_equal(gemm->getResults(), copy->getResults()))
      if (from != result)
        rewriter.replaceAllUsesWith(from, to);
    // The last of these erases the old gemm.
    for (OpOperand &use : llvm::make_early_inc_range(result.getUses())) {
      Kernel reader = *Kernel::get(use.getOwner());
      reader.setAccess(rewriter, use,
                       {permuted, permutation.compose(reader.getMap(use))});
    }
  }
};

} // namespace

void fuse::populateChannelsLastPatterns(RewritePatternSet &patterns,
                                        const ControlOperandFn &control) {
  patterns.add<ReadImageInstead, StoreColumnsLast>(patterns.getContext(),
                                                   kRelayoutBenefit, control);
}
