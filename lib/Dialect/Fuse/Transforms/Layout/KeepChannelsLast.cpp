//===- KeepChannelsLast.cpp - The layout of values between convolutions ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/KeepChannelsLast.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

bool fuse::isImage(Value value) {
  return llvm::any_of(value.getUsers(), llvm::IsaPred<tensor::PadOp, WindowOp>);
}

/// Reads a value from the copy that its kernel writes for a convolution, so
/// that it needs no second one in another layout.
///
///   %nchw, %nhwc = fuse.gemm ... { fuse.yield %v, %v }
///   linalg.generic ins(%nchw[n, c, h, w])
///
/// becomes
///
///   linalg.generic ins(%nhwc[n, h, w, c])
///
/// Lowers: the number of reads of results that no convolution needs.
static LogicalResult readImageInstead(const Kernel &consumer,
                                      OpOperand &operand,
                                      PatternRewriter &rewriter,
                                      Decline decline) {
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

/// Pads after a transpose instead of before it, so that the transpose can fold
/// into the kernel that computes the source.
///
///   %y = transpose (tensor.pad %x low[0, 0, 1, 1] ...)
///
/// becomes
///
///   %y = tensor.pad (transpose %x) low[0, 1, 1, 0] ...
///
/// Lowers: the number of ops between an operand and its source.
static LogicalResult transposeBeforePadding(const Kernel &transpose,
                                            OpOperand &operand,
                                            PatternRewriter &rewriter,
                                            Decline decline) {
  auto pad = operand.get().getDefiningOp<tensor::PadOp>();
  if (!pad || !pad->hasOneUse() || !pad.getConstantPaddingValue() ||
      transpose.getMovedOperand() != &operand)
    return decline("it does not just move a padded tensor");
  Value result = transpose->getResult(0);
  AffineMap read = transpose.getMap(operand),
            written = transpose.getResultMap(result);
  if (!read.isPermutation() || !written.isPermutation() || !isImage(result))
    return decline("it is no transpose before a convolution or pooling");

  AffineMap permutation = written.compose(inversePermutation(read));
  auto permute = [&](ArrayRef<OpFoldResult> values) {
    return applyPermutationMap(permutation, values);
  };
  ImplicitLocOpBuilder b(transpose->getLoc(), rewriter);
  Value filler = pad.getConstantPaddingValue();
  if (filler.getParentBlock() == pad.getBody())
    filler = b.clone(*filler.getDefiningOp())->getResult(0);
  Value source = pad.getSource();
  KernelBuilder builder(transpose);
  builder.write(
      builder.read({source, read}),
      {tensor::EmptyOp::create(
           b, permute(materializeSizes(b, b.getLoc(), getSizes(source))),
           filler.getType()),
       written});
  rewriter.replaceOpWithNewOp<tensor::PadOp>(
      transpose.getOp(), result.getType(),
      builder.create(b, b.getLoc())->getResult(0),
      permute(pad.getMixedLowPad()), permute(pad.getMixedHighPad()), filler);
  return success();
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

static SmallVector<int64_t> getSummedDims(const Kernel &gemm,
                                          OpOperand &factor) {
  SmallVector<int64_t> dims;
  for (auto [dim, expr] : llvm::enumerate(gemm.getMap(factor).getResults()))
    if (std::optional<unsigned> loop = gemm.getVaryingLoop(expr);
        loop && gemm.getLoopKinds()[*loop] == utils::IteratorType::reduction)
      dims.push_back(dim);
  return dims;
}

/// The dimension of columns that all readers sum over as their left operand.
/// If no gemm multiplies it, that of the producer's last loop.
static std::optional<unsigned> findColumns(const Kernel &producer,
                                           Value value) {
  SmallVector<SmallVector<int64_t>> summed;
  bool isFactor = false;
  for (OpOperand &use : value.getUses()) {
    Kernel reader = *Kernel::get(use.getOwner());
    isFactor |= reader.isFactor(use);
    if (reader.isGemm() && use.getOperandNumber() == 0)
      summed.push_back(getSummedDims(reader, use));
  }
  AffineMap written = producer.getResultMap(value);
  SmallVector<unsigned> loops = producer.getVaryingLoops(written);
  std::optional<unsigned> loop;
  if (!isFactor && !loops.empty())
    loop = *llvm::max_element(loops);
  else if (!summed.empty() && llvm::all_equal(summed) &&
           summed.front().size() == 1)
    loop = producer.getVaryingLoop(written.getResult(summed.front().front()));
  if (!loop ||
      !producer.getMap(producer.getFactors()[1]).isFunctionOfDim(*loop))
    return std::nullopt;
  return written.getResultPosition(getAffineDimExpr(*loop, value.getContext()));
}

static bool isReadThroughMap(OpOperand &use) {
  FailureOr<Kernel> reader = Kernel::get(use.getOwner());
  return succeeded(reader) && !reader->getMovedOperand() &&
         (reader->isFactor(use) || reader->isInput(use));
}

/// Where only kernels read a gemm's result, makes its columns the last
/// dimension, unless a gemm that reads it would lose by that.
///
///   %a = fuse.gemm ... outs([n, m])
///   linalg.generic ins(%a[i, j])
///
/// becomes
///
///   %a = fuse.gemm ... outs([m, n])
///   linalg.generic ins(%a[j, i])
///
/// Lowers: the number of results whose columns are not last.
static LogicalResult storeColumnsLast(const Kernel &consumer,
                                      OpOperand &operand,
                                      PatternRewriter &rewriter,
                                      Decline decline,
                                      const ControlOperandFn &control) {
  Value value = operand.get();
  FailureOr<Kernel> producer =
      Kernel::get(value.getDefiningOp<GemmOp>(), decline);
  if (failed(producer))
    return failure();
  if (!llvm::all_of(value.getUses(), isReadThroughMap))
    return decline("something needs the value in this layout");
  if (control &&
      !llvm::all_of(llvm::make_pointer_range(value.getUses()), control))
    return decline("the caller vetoed another of its readers");
  AffineMap written = producer->getResultMap(value);
  std::optional<unsigned> dim = findColumns(*producer, value);
  if (!dim || producer->getVaryingLoop(written.getResult(*dim)) ==
                  producer->getVaryingLoops(written).back())
    return decline("its columns are last already, or its readers differ");

  auto order = llvm::to_vector(llvm::seq<int64_t>(written.getNumResults()));
  llvm::erase(order, *dim);
  order.push_back(*dim);
  permuteResult(rewriter, *producer, cast<OpResult>(value), order);
  return success();
}

void fuse::populateChannelsLastPatterns(RewritePatternSet &patterns,
                                        const ControlOperandFn &control) {
  addPattern(patterns, "readImageInstead", readImageInstead, kRelayoutBenefit,
             control);
  addPattern(
      patterns, "storeColumnsLast",
      [=](const Kernel &consumer, OpOperand &operand, PatternRewriter &rewriter,
          Decline decline) {
        return storeColumnsLast(consumer, operand, rewriter, decline, control);
      },
      kRelayoutBenefit, control);
  addPattern(patterns, "transposeBeforePadding", transposeBeforePadding,
             kRelayoutBenefit, control);
}
