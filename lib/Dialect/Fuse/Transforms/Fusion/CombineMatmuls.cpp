//===- CombineMatmuls.cpp - Combines matmuls with one left operand --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/CombineMatmuls.h"

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

/// A gemm reads its left operand at no cost once its columns fill a register
/// tile, so only narrower ones gain from sharing that read.
static constexpr int64_t kMaxColumns = 8;
static constexpr int64_t kMaxCombinedColumns = 64;
/// Searching the block, not the operand's users, keeps the time linear.
static constexpr unsigned kSearchDistance = 64;

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

static bool areSameTensor(Value a, Value b) {
  if (a == b)
    return true;
  if (a.getType() != b.getType() || skipReshapes(a) != skipReshapes(b))
    return false;
  std::optional<ShapeMatch> match = matchShapes(a, b);
  return match && match->isOneToOne();
}

SmallVector<Kernel> fuse::findSiblingGemms(const Kernel &gemm) {
  SmallVector<Kernel> siblings;
  Operation *op = gemm->getNextNode();
  for (unsigned distance = 0; op && distance < kSearchDistance;
       ++distance, op = op->getNextNode())
    if (isa<GemmOp>(op) &&
        areSameTensor(op->getOperand(0), gemm->getOperand(0)))
      if (FailureOr<Kernel> sibling = Kernel::get(op); succeeded(sibling))
        siblings.push_back(*sibling);
  return siblings;
}

/// The last parallel loop that the right operand has and the left one lacks.
static std::optional<unsigned> getColumnLoop(const Kernel &gemm) {
  AffineMap lhs = gemm.getMap(gemm.getFactors().front());
  AffineMap rhs = gemm.getMap(gemm.getFactors()[1]);
  AffineMap result = gemm.getMap(gemm.getInits().front());
  for (unsigned loop : llvm::reverse(llvm::seq(gemm.getNumLoops())))
    if (rhs.isFunctionOfDim(loop) && result.isFunctionOfDim(loop) &&
        !lhs.isFunctionOfDim(loop))
      return loop;
  return std::nullopt;
}

static int64_t countColumns(const Kernel &gemm) {
  return gemm.getLoopSizes()[*getColumnLoop(gemm)];
}

/// The dimension of `operand` that holds the columns, if it has one.
static std::optional<unsigned> getColumnDim(const Kernel &gemm,
                                            OpOperand &operand) {
  return gemm.getMap(operand).getResultPosition(
      getAffineDimExpr(*getColumnLoop(gemm), gemm->getContext()));
}

static LogicalResult checkCandidate(const Kernel &gemm, Decline decline) {
  if (gemm->getNumResults() != 1 || !getColumnLoop(gemm))
    return decline("one has several results, or no columns");
  if (cast<GemmOp>(gemm.getOp()).getScheduleAttr())
    return decline("one has a schedule of its own");
  if (!cast<GemmOp>(gemm.getOp()).getDecoders().empty())
    return decline("one decodes a factor");
  for (OpOperand &operand : gemm.getReads())
    if (getColumnDim(gemm, operand) &&
        (!ConstantData::get(operand.get()) ||
         ShapedType::isDynamicShape(getShapeOf(operand.get())) ||
         getElementTypeOrSelf(operand.get()).getIntOrFloatBitWidth() % 8 != 0))
      return decline("a weight or another operand with columns is not a "
                     "constant of whole bytes");
  if (countColumns(gemm) == 0 || countColumns(gemm) > kMaxColumns)
    return decline("with " + Twine(countColumns(gemm)) +
                   " columns, a matmul is as fast on its own");
  return success();
}

static bool areSameScalar(Value a, Value b) {
  Attribute first, second;
  return a == b || (matchPattern(a, m_Constant(&first)) &&
                    matchPattern(b, m_Constant(&second)) && first == second);
}

static bool haveSameEpilogue(const Kernel &a, const Kernel &b) {
  IRMapping counterparts;
  return OperationEquivalence::isRegionEquivalentTo(
      &a->getRegion(0), &b->getRegion(0),
      [&](Value x, Value y) {
        return success(areSameScalar(counterparts.lookupOrDefault(x), y));
      },
      [&](Value x, Value y) { counterparts.map(x, y); },
      OperationEquivalence::IgnoreLocations);
}

/// True if the operands of gemms with equal maps differ only in their columns.
static bool differOnlyInColumns(const Kernel &a, const Kernel &b) {
  for (auto [x, y] : llvm::zip_equal(a->getOpOperands(), b->getOpOperands())) {
    std::optional<unsigned> dim = getColumnDim(a, x);
    if (!dim) {
      if (!areSameTensor(x.get(), y.get()))
        return false;
      continue;
    }
    auto type = cast<RankedTensorType>(x.get().getType());
    SmallVector<int64_t> shape(type.getShape());
    shape[*dim] = countColumns(b);
    if (type.clone(shape) != y.get().getType())
      return false;
  }
  return true;
}

LogicalResult fuse::checkCombinable(ArrayRef<Kernel> group,
                                    const Kernel &sibling, Decline decline) {
  const Kernel &first = group.front();
  if (failed(checkCandidate(first, decline)) ||
      failed(checkCandidate(sibling, decline)))
    return failure();
  if (first->getAttrDictionary() != sibling->getAttrDictionary() ||
      !differOnlyInColumns(first, sibling))
    return decline("their layouts, types or extra operands differ");
  if (!haveSameEpilogue(first, sibling))
    return decline("their epilogues differ");
  int64_t columns = countColumns(sibling);
  for (const Kernel &member : group)
    columns += countColumns(member);
  if (columns > kMaxCombinedColumns)
    return decline("together they have more than " +
                   Twine(kMaxCombinedColumns) + " columns");
  return success();
}

//===----------------------------------------------------------------------===//
// The rewrite
//===----------------------------------------------------------------------===//

/// Appends the `index`th run of `length` elements of the constant `value`.
static void appendRun(SmallVectorImpl<char> &bytes, Value value, int64_t index,
                      int64_t length) {
  std::optional<ConstantData> data = ConstantData::get(value);
  if (data->isSplat()) {
    for (int64_t element = 0; element < length; ++element)
      llvm::append_range(bytes, data->getBytes());
    return;
  }
  size_t size =
      length * ConstantData::getElementSize(getElementTypeOrSelf(value));
  llvm::append_range(bytes, data->getBytes().slice(index * size, size));
}

static Value concatenateConstants(OpBuilder &builder, Location loc,
                                  ArrayRef<Value> parts, unsigned dim) {
  RankedTensorType type =
      tensor::ConcatOp::inferResultType(dim, ValueRange(parts).getTypes());
  SmallVector<char> bytes;
  int64_t numRuns = ShapedType::getNumElements(type.getShape().take_front(dim));
  for (int64_t run = 0; run < numRuns; ++run)
    for (Value part : parts)
      appendRun(bytes, part, run,
                ShapedType::getNumElements(getShapeOf(part).drop_front(dim)));
  return arith::ConstantOp::create(
      builder, loc, DenseElementsAttr::getFromRawBuffer(type, bytes));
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
    columns += countColumns(member);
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
    sizes[dim] = rewriter.getIndexAttr(countColumns(member));
    slices.push_back(tensor::ExtractSliceOp::create(
        rewriter, member->getLoc(),
        cast<RankedTensorType>(member->getResult(0).getType()), combined,
        offsets, sizes, strides));
    offset += countColumns(member);
  }
  for (auto [member, slice] : llvm::zip_equal(group, slices))
    rewriter.replaceOp(member.getOp(), slice);
}

/// Makes one gemm of narrow ones that share their left operand.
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
/// Lowers: the number of kernels.
static LogicalResult combineSiblingGemms(const Kernel &kernel,
                                         PatternRewriter &rewriter,
                                         Decline decline,
                                         const ControlOpFn &control) {
  if (!kernel.isGemm())
    return decline("it is no matmul");
  if (failed(checkCandidate(kernel, decline)))
    return failure();
  SmallVector<Kernel> group = {kernel};
  for (const Kernel &sibling : findSiblingGemms(kernel))
    if ((!control || control(sibling.getOp())) &&
        succeeded(checkCombinable(group, sibling, decline)))
      group.push_back(sibling);
  if (group.size() == 1)
    return decline("no other matmul can join it");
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
