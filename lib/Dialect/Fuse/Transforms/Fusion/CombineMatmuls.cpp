//===- CombineMatmuls.cpp - Combines matmuls with one left operand --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/Fusion/Siblings.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Folds.h"
#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::siblings;

static Value concatenateConstants(OpBuilder &builder, Location loc,
                                  ArrayRef<Value> parts, unsigned dim) {
  RankedTensorType type =
      tensor::ConcatOp::inferResultType(dim, ValueRange(parts).getTypes());
  size_t size = ConstantData::getElementSize(type.getElementType());
  auto countRunBytes = [&](ArrayRef<int64_t> shape) {
    return size * ShapedType::getNumElements(shape.drop_front(dim));
  };
  AsmResourceBlob whole =
      HeapAsmResourceBlob::allocate(size * type.getNumElements(), size);
  size_t start = 0, pitch = countRunBytes(type.getShape());
  for (Value part : parts) {
    ConstantData data = *ConstantData::get(part);
    ArrayRef<char> bytes = data.getBytes();
    size_t length = countRunBytes(getShapeOf(part)),
           step = data.isSplat() ? size : length;
    for (size_t run : llvm::seq(whole.getData().size() / pitch))
      for (size_t done = 0; done < length; done += step)
        llvm::copy(bytes.slice(data.isSplat() ? 0 : run * length, step),
                   &whole.getMutableData()[run * pitch + start + done]);
    start += length;
  }
  return arith::ConstantOp::create(
      builder, loc, createConstant(type, std::move(whole), "combined"));
}

/// Creates the gemm that computes the columns of all of `group`, as `init`.
static Value createCombinedGemm(OpBuilder &rewriter, Location loc,
                                ArrayRef<Kernel> group, Value init) {
  const Kernel &first = group.front();
  auto getAccess = [&](OpOperand &operand) {
    IndexedValue access = first.getAccess(operand);
    if (std::optional<unsigned> dim = getColumnDim(first, operand)) {
      SmallVector<Value> parts;
      for (const Kernel &member : group)
        parts.push_back(member->getOperand(operand.getOperandNumber()));
      access.value = concatenateConstants(rewriter, loc, parts, *dim);
    }
    return access;
  };
  KernelBuilder builder(first, first.getLoopKinds(),
                        llvm::map_to_vector(first.getFactors(), getAccess));
  SmallVector<Value> scalars;
  for (OpOperand &input : first.getInputs())
    scalars.push_back(builder.read(getAccess(input)));
  builder.write(builder.inlineBody(first, scalars, AffineMap()).front(),
                {init, first.getMap(first.getInits().front())});
  return builder.create(rewriter, loc)->getResult(0);
}

/// Replaces the gemms of `group` by slices of one, at the place of the first.
static void combine(RewriterBase &rewriter, ArrayRef<Kernel> group) {
  SmallVector<Location> locations;
  int64_t columns = 0;
  for (const Kernel &member : group) {
    locations.push_back(member->getLoc());
    columns += getWidth(member);
  }
  Location loc = fuseLocations(locations);

  OpOperand &init = group.front().getInits().front();
  unsigned dim = *getColumnDim(group.front(), init);
  rewriter.setInsertionPoint(group.front().getOp());
  SmallVector<OpFoldResult> sizes =
      materializeSizes(rewriter, loc, getSizes(init.get()));
  sizes[dim] = rewriter.getIndexAttr(columns);
  Value combined = createCombinedGemm(
      rewriter, loc, group,
      tensor::EmptyOp::create(rewriter, loc, sizes,
                              getElementTypeOrSelf(init.get())));

  SmallVector<OpFoldResult> offsets(sizes.size(), rewriter.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(sizes.size(), rewriter.getIndexAttr(1));
  SmallVector<Value> slices;
  int64_t offset = 0;
  for (const Kernel &member : group) {
    offsets[dim] = rewriter.getIndexAttr(offset);
    sizes[dim] = rewriter.getIndexAttr(getWidth(member));
    slices.push_back(tensor::ExtractSliceOp::create(
        rewriter, member->getLoc(), combined, offsets, sizes, strides));
    offset += getWidth(member);
  }
  AffineMap layout = group.front().getMap(init);
  for (auto [member, slice] : llvm::zip_equal(group, slices)) {
    IndexedValue result = member.getAccess(member.getInits().front());
    rewriter.setInsertionPoint(member.getOp());
    rewriter.replaceOp(
        member.getOp(),
        result.map == layout
            ? rewriter.createOrFold<tensor::CastOp>(
                  member->getLoc(), result.value.getType(), slice)
            : createCopy(rewriter, member->getLoc(), {slice, layout}, result));
  }
}

/// Gives one of `gemms` the heads that another has, so that their loops agree.
static LogicalResult splitIntoHeads(RewriterBase &rewriter,
                                    ArrayRef<Kernel> gemms) {
  const Kernel *model = llvm::find_if(gemms, [](const Kernel &gemm) {
    return getOwnLoops(gemm, 1).size() == 2;
  });
  if (model == gemms.end())
    return failure();
  int64_t depth = model->getLoopSizes()[getOwnLoops(*model, 1).back()];
  for (const Kernel &gemm : gemms) {
    if (getOwnLoops(gemm, 1).size() != 1 || getWidth(gemm) % depth != 0)
      continue;
    SmallVector<Sizes> pieces(gemm.getNumLoops());
    pieces[getColumnLoop(gemm)] = {Size(getWidth(gemm) / depth), Size(depth)};
    if (failed(checkSplit(gemm, pieces, ignoreReason)))
      continue;
    splitLoops(rewriter, gemm, pieces);
    return success();
  }
  return failure();
}

/// The one use of the result of `op`, behind any reshapes; or null.
static OpOperand *findOnlyUse(Operation *op) {
  if (!op->hasOneUse())
    return nullptr;
  OpOperand &use = *op->use_begin();
  return isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(use.getOwner())
             ? findOnlyUse(use.getOwner())
             : &use;
}

/// Takes a step towards fusing the reader of each of `group` into its epilogue,
/// if they all do the same with constants, as with a bias. No epilogue could
/// take them later.
static LogicalResult absorbLikeReaders(RewriterBase &rewriter,
                                       ArrayRef<Kernel> group) {
  SmallVector<Merge, 0> merges;
  SmallVector<ReshapeFold, 0> folds;
  Operation *first = nullptr;
  for (const Kernel &member : group) {
    OpOperand *use = findOnlyUse(member.getOp());
    FailureOr<Kernel> reader = Kernel::get(use ? use->getOwner() : nullptr);
    if (failed(reader) || !reader->isElementwise() || !reader->isInput(*use) ||
        reader->getInputs().size() < 2 || reader->getInits().size() != 1)
      return failure();
    first = first ? first : reader->getOp();
    auto isConstant = [&](OpOperand &input) {
      return &input == use || getConstantBehindReshapes(input.get());
    };
    if (!llvm::all_of(reader->getInputs(), isConstant) ||
        !haveSameRegions(first, reader->getOp()))
      return failure();
    if (FailureOr<Merge> merge = Merge::plan(*reader, *use, ignoreReason);
        succeeded(merge))
      merges.push_back(*merge);
    else if (FailureOr<ReshapeFold> fold =
                 ReshapeFold::plan(*reader, *use, ignoreReason);
             succeeded(fold))
      folds.push_back(*fold);
    else
      return failure();
  }
  for (const ReshapeFold &fold : folds)
    fold.apply(rewriter);
  if (folds.empty())
    for (const Merge &merge : merges)
      merge.apply(rewriter);
  return success();
}

/// Makes one gemm of those that share their left operand.
///
///   %a = fuse.gemm ins(%x, %u) -> tensor<?x4xf32>
///   %b = fuse.gemm ins(%x, %v) -> tensor<?x2xf32>
///
/// becomes
///
///   %both = fuse.gemm ins(%x, %uv) -> tensor<?x6xf32>
///   %a = tensor.extract_slice %both[0, 0] [%m, 4]
///   %b = tensor.extract_slice %both[0, 4] [%m, 2]
///
/// Lowers: the number of kernels, or first the distance between their shapes.
static LogicalResult combineSiblingGemms(const Kernel &kernel,
                                         PatternRewriter &rewriter,
                                         Decline decline,
                                         const ControlOpFn &control) {
  if (!kernel.isGemm())
    return decline("it is no matmul");
  if (failed(checkCandidate(kernel, decline)))
    return failure();
  SmallVector<Kernel> candidates = findFamily(kernel);
  llvm::erase_if(candidates, [&](const Kernel &sibling) {
    return (control && !control(sibling.getOp())) ||
           failed(checkCandidate(sibling, decline));
  });
  bool areProjections = llvm::all_of(candidates, isProjection);
  if (areProjections && succeeded(splitIntoHeads(rewriter, candidates)))
    return success();
  SmallVector<Kernel> group;
  for (const Kernel &sibling : candidates)
    if (succeeded(checkCombinable(group.empty() ? kernel : ArrayRef(group),
                                  sibling, decline)))
      group.push_back(sibling);
  if (group.size() < 2)
    return decline("no other matmul can join it");
  if (!areProjections || failed(absorbLikeReaders(rewriter, group)))
    combine(rewriter, group);
  return success();
}

void fuse::populateCombineMatmulPatterns(RewritePatternSet &patterns,
                                         const ControlOpFn &control) {
  addPattern(
      patterns, "combineSiblingGemms",
      [=](const Kernel &kernel, PatternRewriter &rewriter, Decline decline) {
        return combineSiblingGemms(kernel, rewriter, decline, control);
      },
      kRelayoutBenefit, control);
}
