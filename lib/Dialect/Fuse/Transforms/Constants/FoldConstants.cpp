//===- FoldConstants.cpp - Evaluate kernels at compile time ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantBox.h"
#include "Dialect/Fuse/Transforms/Constants/ConstantKernel.h"
#include "Dialect/Fuse/Transforms/Constants/TiedWeights.h"
#include "Dialect/Fuse/Transforms/Kernel.h"
#include "Support/Rewriting.h"
#include "Support/SubBytes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_FOLDCONSTANTS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// How many times more bytes than its inputs a result may have, unless it is
/// small.
constexpr uint64_t kMaxGrowth = 2;
/// The most terms that folding one gemm or reduction may combine, unless it
/// only reads each element once.
constexpr uint64_t kMaxTerms = uint64_t(1) << 26;

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

static bool isReduction(Operation *op) {
  FailureOr<Kernel> kernel = Kernel::get(op);
  return succeeded(kernel) && kernel->isReduction() &&
         !llvm::is_contained(kernel->getLoopSizes(), 0);
}

static bool isKernel(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.hasPureTensorSemantics() &&
           (linalgOp.isAllParallelLoops() || isReduction(op));
  auto gemm = dyn_cast<GemmOp>(op);
  return gemm && op->getNumResults() != 0 && gemm.getDecoders().empty();
}

static uint64_t countPoints(ArrayRef<int64_t> sizes) {
  uint64_t count = 1;
  for (uint64_t size : sizes)
    count = llvm::SaturatingMultiply(count, size);
  return count;
}

static std::optional<ElementView> matchView(Value value, AffineMap map) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || !type.hasStaticShape() || !fitsInBatch(type.getElementType()))
    return std::nullopt;
  ElementView view{type.getElementType(),
                   SmallVector<int64_t>(map.getNumDims())};
  for (auto [expr, size, stride] :
       llvm::zip_equal(map.getResults(), type.getShape(),
                       computeStrides(type.getShape()))) {
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      view.strides[loop.getPosition()] += stride;
    else if (!(expr == 0) || size == 0)
      return std::nullopt;
  }
  return view;
}

/// The data of the fill that a reduction starts from.
static std::optional<ConstantData> matchFill(Value value) {
  auto fill = value.getDefiningOp<linalg::FillOp>();
  auto type = cast<ShapedType>(value.getType());
  TypedAttr element;
  if (!fill || !matchPattern(fill.value(), m_Constant(&element)) ||
      element.getType() != type.getElementType())
    return std::nullopt;
  return ConstantData::get(DenseElementsAttr::get(type, Attribute(element)));
}

static LogicalResult appendInput(SmallVectorImpl<ConstantInput> &inputs,
                                 Value value, AffineMap map,
                                 bool isUnsigned = false,
                                 bool mayBeFill = false) {
  std::optional<ElementView> view = matchView(value, map);
  std::optional<ConstantData> data = ConstantData::get(value);
  if (view && !data && mayBeFill)
    data = matchFill(value);
  if (!view || !data)
    return failure();
  if (data->isSplat())
    llvm::fill(view->strides, 0);
  inputs.push_back({std::move(*view), std::move(data), isUnsigned});
  return success();
}

/// Adds the output `init`, if the parallel loops write each element just once.
static LogicalResult appendOutput(ConstantKernel &kernel, Value init,
                                  AffineMap map) {
  std::optional<ElementView> view = matchView(init, map);
  if (!view || !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return failure();
  for (auto [expr, size] : llvm::zip_equal(
           map.getResults(), cast<ShapedType>(init.getType()).getShape()))
    if (expr == 0 && size != 1)
      return failure();
  for (auto [loop, size] : llvm::enumerate(kernel.parallelSizes))
    if (size != 1 && !map.isFunctionOfDim(loop))
      return failure();
  kernel.outputs.push_back(std::move(*view));
  return success();
}

template <typename OpT>
static void matchLoops(OpT op, ConstantKernel &kernel) {
  kernel.parallelSizes = op.getStaticLoopRanges();
  kernel.reductionSizes.assign(op.getNumLoops(), 1);
  for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray()))
    if (kind == utils::IteratorType::reduction)
      std::swap(kernel.parallelSizes[loop], kernel.reductionSizes[loop]);
}

/// Whether the body only adds floats to `init`, along all reduction loops.
static bool isFloatSum(linalg::LinalgOp op, OpOperand &init) {
  Value sum = op.getMatchingBlockArgument(&init);
  auto add =
      op.getMatchingYieldValue(&init)->get().getDefiningOp<arith::AddFOp>();
  return add && add->hasOneUse() && sum.hasOneUse() &&
         *sum.user_begin() == add &&
         llvm::none_of(llvm::seq(op.getNumLoops()), [&](unsigned loop) {
           return op.getIteratorTypesArray()[loop] ==
                      utils::IteratorType::reduction &&
                  op.getMatchingIndexingMap(&init).isFunctionOfDim(loop);
         });
}

/// Fills `kernel` from `op`, and lists the scalars that its inputs stand for.
static LogicalResult matchLinalg(linalg::LinalgOp op, ConstantKernel &kernel,
                                 SmallVectorImpl<Value> &scalars) {
  matchLoops(op, kernel);
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (op.isDpsInit(&operand) &&
        failed(appendOutput(kernel, operand.get(), map)))
      return failure();
    if (!op.payloadUsesValueFromOperand(&operand))
      continue;
    if (failed(appendInput(kernel.inputs, operand.get(), map,
                           /*isUnsigned=*/false,
                           /*mayBeFill=*/op.isDpsInit(&operand))))
      return failure();
    if (op.isDpsInit(&operand)) {
      kernel.inputs.back().carriedFrom = kernel.outputs.size() - 1;
      kernel.inputs.back().isSum = isFloatSum(op, operand);
    }
    scalars.push_back(op.getMatchingBlockArgument(&operand));
  }
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>()) {
    ElementView view{index.getType(), SmallVector<int64_t>(op.getNumLoops())};
    view.strides[index.getDim()] = 1;
    kernel.inputs.push_back({std::move(view), std::nullopt});
    scalars.push_back(index);
  }
  return success();
}

static LogicalResult matchGemm(GemmOp op, ConstantKernel &kernel,
                               SmallVectorImpl<Value> &scalars) {
  matchLoops(op, kernel);
  kernel.sumType = op.getAccumulatorType();
  llvm::append_range(scalars, op.getBody()->getArguments());

  bool isUnsigned[] = {op.getLhsUnsigned(), op.getRhsUnsigned()};
  return success(llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    unsigned index = operand.getOperandNumber();
    if (index < 2)
      return succeeded(
          appendInput(kernel.factors, operand.get(), map, isUnsigned[index]));
    return succeeded(op.isDpsInit(&operand)
                         ? appendOutput(kernel, operand.get(), map)
                         : appendInput(kernel.inputs, operand.get(), map));
  }));
}

static auto getAllInputs(const ConstantKernel &kernel) {
  return llvm::concat<const ConstantInput>(kernel.factors, kernel.inputs);
}

/// Whether all elements of each result are the same.
static bool isUniform(const ConstantKernel &kernel) {
  return countPoints(kernel.parallelSizes) != 0 &&
         (kernel.sumType || countPoints(kernel.reductionSizes) == 1) &&
         llvm::all_of(getAllInputs(kernel), [](const ConstantInput &input) {
           return input.data && input.data->isSplat();
         });
}

static uint64_t countElements(Type type) {
  return countPoints(cast<ShapedType>(type).getShape());
}

static uint64_t countBits(Type type) {
  Type element = getElementTypeOrSelf(type);
  return llvm::SaturatingMultiply<uint64_t>(
      countElements(type), isSubByte(element)
                               ? element.getIntOrFloatBitWidth()
                               : 8 * ConstantData::getElementSize(element));
}

/// The operands that the results replace. A splat stands for all its elements
/// only if the result is a splat too.
static SmallVector<Type> getReplacedTypes(Operation *op,
                                          const ConstantKernel &kernel) {
  SmallVector<Type> types;
  for (Value operand : op->getOperands()) {
    std::optional<ConstantData> data = ConstantData::get(operand);
    auto type = dyn_cast<ShapedType>(operand.getType());
    if (data && type && type.hasStaticShape() &&
        (!data->isSplat() || isUniform(kernel)))
      types.push_back(type);
  }
  return types;
}

/// Whether a result would be much larger than the constants that it replaces,
/// or would widen quantized weights at all.
static bool growsTooMuch(Operation *op, ArrayRef<Type> replaced,
                         bool isUniform) {
  uint64_t bits = 0, elements = 0;
  for (Type type : replaced) {
    bits = llvm::SaturatingAdd(bits, countBits(type));
    elements = llvm::SaturatingAdd(elements, countElements(type));
  }
  return llvm::any_of(op->getResultTypes(), [&](Type result) {
    auto isWidened = [&](Type type) {
      Type element = getElementTypeOrSelf(type);
      return element.isInteger() && element.getIntOrFloatBitWidth() <= 16 &&
             countElements(type) == countElements(result) &&
             countBits(type) < countBits(result) && countBits(result) > bits;
    };
    if (countElements(result) <= kSmallElements)
      return false;
    if (isUniform)
      return countElements(result) >
             llvm::SaturatingMultiply(elements, kMaxGrowth);
    return countBits(result) > llvm::SaturatingMultiply(bits, kMaxGrowth) ||
           llvm::any_of(replaced, isWidened);
  });
}

//===----------------------------------------------------------------------===//
// Folding
//===----------------------------------------------------------------------===//

static SmallVector<TypedAttr> evaluate(const ConstantKernel &kernel,
                                       ScalarProgram &body, TypeRange types) {
  auto counts = llvm::map_to_vector(types, [&](Type type) {
    return isUniform(kernel) ? 1 : countElements(type);
  });
  std::vector<AsmResourceBlob> blobs;
  SmallVector<char *> buffers;
  for (auto [output, count] : llvm::zip_equal(kernel.outputs, counts)) {
    size_t size = ConstantData::getElementSize(output.elementType);
    blobs.push_back(HeapAsmResourceBlob::allocate(count * size, size));
    buffers.push_back(blobs.back().getMutableData().data());
  }
  kernel.evaluate(body, buffers);

  SmallVector<TypedAttr> results;
  for (auto [type, blob] : llvm::zip_equal(types, blobs))
    results.push_back(
        createConstant(cast<ShapedType>(type), std::move(blob), "folded"));
  return results;
}

/// Replaces the kernel `op` by constants, which it returns.
static FailureOr<SmallVector<Value>> foldKernel(Operation *op,
                                                RewriterBase &rewriter) {
  ConstantKernel kernel;
  SmallVector<Value> scalars;
  auto gemm = dyn_cast<GemmOp>(op);
  if (failed(gemm ? matchGemm(gemm, kernel, scalars)
                  : matchLinalg(cast<linalg::LinalgOp>(op), kernel, scalars)))
    return rewriter.notifyMatchFailure(
        op, "an operand is not a constant with data and a plain map");
  SmallVector<Type> replaced = getReplacedTypes(op, kernel);
  if (growsTooMuch(op, replaced, isUniform(kernel)))
    return rewriter.notifyMatchFailure(
        op, "the result is much larger than the constants that it replaces");
  if (isUniform(kernel))
    llvm::fill(kernel.parallelSizes, 1);
  uint64_t terms = llvm::SaturatingMultiply(countPoints(kernel.parallelSizes),
                                            countPoints(kernel.reductionSizes));
  if ((gemm || isReduction(op)) && terms > kMaxTerms &&
      (gemm || llvm::none_of(replaced, [&](Type type) {
         return countElements(type) == terms;
       })))
    return rewriter.notifyMatchFailure(op, "it would take too long to compute");
  std::optional<ScalarProgram> body =
      ScalarProgram::compile(op->getRegion(0).front(), scalars);
  if (!body)
    return rewriter.notifyMatchFailure(
        op, "the body has a scalar that is unknown at compile time");

  rewriter.setInsertionPoint(op);
  SmallVector<Value> constants;
  for (TypedAttr value : evaluate(kernel, *body, op->getResultTypes()))
    constants.push_back(
        arith::ConstantOp::create(rewriter, op->getLoc(), value));
  rewriter.replaceOp(op, constants);
  return constants;
}

/// Evaluates a kernel whose operands are constant.
///
///   %c = arith.constant dense<[1, 2]>
///   %y = linalg.generic ins(%c) { arith.muli %in, %in }
///
/// becomes
///
///   %y = arith.constant dense<[1, 4]>
///
/// Lowers: the number of kernels.
static LogicalResult
foldConstantKernel(Operation *op, PatternRewriter &rewriter,
                   const std::function<bool(Operation *)> &control) {
  if (!isKernel(op))
    return rewriter.notifyMatchFailure(
        op, "not elementwise, a reduction or a gemm");
  if (control && !control(op))
    return rewriter.notifyMatchFailure(op, "vetoed by the caller");
  return foldKernel(op, rewriter);
}

void fuse::populateFoldConstantsPatterns(
    RewritePatternSet &patterns,
    const std::function<bool(Operation *)> &control) {
  addRewrite(patterns, nullptr, foldConstantKernel, control);
  addRewrite<tensor::ExtractSliceOp, tensor::PadOp>(
      patterns, control, [](Operation *op, PatternRewriter &rewriter) {
        return LogicalResult(foldConstantBox(op, rewriter));
      });
}

/// Frees the data of `constant`, if it is a resource.
static void releaseResource(arith::ConstantOp constant) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant.getValue()))
    resource.getRawHandle().getResource()->setBlob(AsmResourceBlob());
}

/// Erases those of `candidates` and their producers that are unused. Only the
/// data of `folded` constants is freed: another module may share any other.
static void eraseUnused(SetVector<Operation *> candidates,
                        DenseSet<Operation *> &folded) {
  while (!candidates.empty()) {
    Operation *op = candidates.pop_back_val();
    if (!op || !isOpTriviallyDead(op))
      continue;
    for (Value operand : op->getOperands())
      candidates.insert(operand.getDefiningOp());
    if (folded.erase(op))
      releaseResource(cast<arith::ConstantOp>(op));
    op->erase();
  }
}

namespace {
struct FoldConstantsPass : fuse::impl::FoldConstantsBase<FoldConstantsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    DenseSet<Operation *> folded;
    getOperation()->walk([&](Operation *op) {
      bool isBox = isa<tensor::ExtractSliceOp, tensor::PadOp>(op);
      if (!isBox && !isKernel(op))
        return;
      SetVector<Operation *> candidates;
      for (Value operand : op->getOperands())
        candidates.insert(operand.getDefiningOp());
      FailureOr<SmallVector<Value>> constants =
          isBox ? foldConstantBox(op, rewriter) : foldKernel(op, rewriter);
      if (failed(constants))
        return;
      for (Value constant : *constants) {
        folded.insert(constant.getDefiningOp());
        candidates.insert(constant.getDefiningOp());
      }
      eraseUnused(std::move(candidates), folded);
    });
    tieWeights(getOperation(), rewriter);
  }
};
} // namespace
