//===- NarrowWeights.cpp - Stores constant factors in fewer bits ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/CPU/Weights/Blocks.h"
#include "CodeGen/CPU/Weights/WeightValues.h"
#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/Transforms/Kernel.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"
#include "Support/Errors.h"
#include "Support/Reindex.h"
#include "Target/Architecture.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Weights.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_NARROWWEIGHTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// With more rows than this, arithmetic hides the reading of the weights.
static constexpr int64_t kMaxStreamingRows = 16;

llvm::Expected<WeightType> fuse::parseWeightType(StringRef name) {
  if (auto type = llvm::StringSwitch<std::optional<WeightType>>(name)
                      .Case("auto", WeightType::Auto)
                      .Case("f32", WeightType::F32)
                      .Case("f16", WeightType::F16)
                      .Case("bf16", WeightType::BF16)
                      .Case("int8", WeightType::Int8)
                      .Case("int4", WeightType::Int4)
                      .Default(std::nullopt))
    return *type;
  return makeError(
      "weights can be auto, f32, f16, bf16, int8 or int4, but not '{0}'", name);
}

namespace {
/// The constant factor of a gemm.
struct Weights {
  GemmOp gemm;
  OpOperand *operand;
  RankedTensorType type;
  WeightValues values;

  int64_t countBytes() const {
    return type.getNumElements() * getElementBytes(type.getElementType());
  }
};

class Narrower {
public:
  Narrower(WeightType request, const TargetAnalysis &analysis, bool explain,
           int64_t totalBytes)
      : request(request), machine(analysis),
        widensF16(
            machine.target.has(Architecture::of(machine.target).halfFeature)),
        explain(explain), totalBytes(totalBytes) {}

  void narrow(Weights &weights);
  void narrowScales(GemmOp gemm);

private:
  LogicalResult checkFaster(Weights &weights, Decline decline) const;
  FailureOr<Type> chooseExactType(Weights &weights, Decline decline) const;
  FailureOr<Type> chooseType(Weights &weights) const;
  void replace(Weights &weights, Type narrow);

  WeightType request;
  Machine machine;
  bool widensF16, explain;
  /// Of all weights, which share the cache.
  int64_t totalBytes;
  /// By the source, the new type, and the dimensions that have scales.
  DenseMap<std::tuple<Attribute, Type, Attribute>, NarrowConstant> converted;
};
} // namespace

/// The larger of the factors that are constants of floats.
static std::optional<Weights> findWeights(GemmOp gemm) {
  std::optional<Weights> found;
  for (OpOperand *operand : {&gemm.getRhsMutable(), &gemm.getLhsMutable()}) {
    auto type = dyn_cast<RankedTensorType>(operand->get().getType());
    if (!type || !type.hasStaticShape() ||
        gemm.getDecoder(operand->getOperandNumber()) ||
        !isa<FloatType>(type.getElementType()) ||
        type.getNumElements() <= (found ? found->type.getNumElements() : 0))
      continue;
    if (std::optional<ConstantData> data = ConstantData::get(operand->get()))
      found = Weights{gemm, operand, type, {std::move(*data), type}};
  }
  return found;
}

/// The gemm, with its weights as the columns.
static GemmShape getShape(Weights &weights) {
  return {weights.gemm,
          /*swap=*/weights.operand == &weights.gemm.getLhsMutable(),
          /*hasLanes=*/false};
}

LogicalResult Narrower::checkFaster(Weights &weights, Decline decline) const {
  if (weights.gemm.getScheduleAttr())
    return decline("the gemm already has a schedule");
  if (totalBytes <= machine.l2Bytes)
    return decline("all weights together fit in L2");

  // A dynamic M may well be 1, but not the size of a convolution's image.
  GemmShape shape = getShape(weights);
  KernelView view(weights.gemm);
  bool isKnown = shape.m.range.isKnown() &&
                 llvm::all_of(shape.m.outer, [&](unsigned loop) {
                   return view.getLoopRange(loop).isKnown();
                 });
  if (shape.m.repeats * shape.m.range.fewest > kMaxStreamingRows ||
      (!isKnown && !shape.k.outer.empty()))
    return decline(
        "so many rows use them that reading them takes no time of its own");
  if (const SumArray *array = machine.findSumArray(shape.getProducts());
      array && !shape.isTooNarrowFor(*array))
    return decline("the matrix unit would wait for their widening");
  return success();
}

FailureOr<Type> Narrower::chooseExactType(Weights &weights,
                                          Decline decline) const {
  if (weights.values.isSplat())
    return decline("they are all one value");
  if (failed(checkFaster(weights, decline)))
    return failure();
  Builder b(weights.gemm);
  std::optional<float> notBF16 = weights.values.findInexact(b.getBF16Type());
  // Two factors of one narrow type could go to an instruction that rounds in
  // its own way.
  Type other = getShape(weights).rows.elementType;
  if (!notBF16 && !other.isBF16())
    return Type(b.getBF16Type());
  std::optional<float> notF16 = weights.values.findInexact(b.getF16Type());
  if (!notF16 && !other.isF16() && widensF16)
    return Type(b.getF16Type());
  if (notBF16 && notF16)
    return decline(llvm::formatv("bf16 cannot hold {0:e8}, nor f16 {1:e8}",
                                 *notBF16, *notF16));
  return decline(
      !notF16 && !widensF16
          ? "the target has no instruction that widens f16"
          : "the other factor's type would change how products round");
}

FailureOr<Type> Narrower::chooseType(Weights &weights) const {
  Type element = weights.type.getElementType();
  auto report = [&](InFlightDiagnostic diagnostic, const Twine &reason) {
    diagnostic << "weights stay in " << element << ": " << reason;
    return failure();
  };
  auto decline = [&](const Twine &reason) {
    return explain ? report(emitRemark(weights.gemm.getLoc()), reason)
                   : failure();
  };
  // What was asked for and would help, but cannot be done, is worth a warning.
  auto refuse = [&](StringRef narrow, float value) {
    return report(emitWarning(weights.gemm.getLoc()),
                  llvm::formatv("{0} cannot hold {1:e8}", narrow, value));
  };

  if (!weights.gemm.getAccumulatorType().isF32())
    return decline("their products are not summed in f32");
  // Such as the frequencies of a rotary embedding, which must not be rounded.
  if (GemmShape shape = getShape(weights); shape.k.size == 1)
    return decline("each sum has only one of them");
  Builder b(weights.gemm);
  if (request == WeightType::Int8 || request == WeightType::Int4) {
    if (std::optional<float> value = weights.values.findNotFinite())
      return refuse(request == WeightType::Int8 ? "int8" : "int4", *value);
    return Type(b.getIntegerType(
        request == WeightType::Int4 && findLoopToCut(weights.gemm) ? 4 : 8));
  }
  if (!element.isF32())
    return decline("they take 16 bits already");
  if (request == WeightType::Auto)
    return chooseExactType(weights, decline);
  Type narrow = request == WeightType::F16 ? b.getF16Type() : b.getBF16Type();
  if (std::optional<float> value = weights.values.findOverflow(narrow))
    return refuse(narrow.isF16() ? "f16" : "bf16", *value);
  return narrow;
}

/// Multiplies each finished sum by its element of `scales`, before the rest of
/// the epilogue.
static void scaleSums(GemmOp gemm, Value scales, AffineMap map) {
  ImplicitLocOpBuilder b =
      ImplicitLocOpBuilder::atBlockBegin(gemm.getLoc(), gemm.getBody());
  IRRewriter rewriter(gemm);
  Value sum = gemm.getBody()->getArgument(0);
  auto scaled =
      arith::MulFOp::create(b, sum, appendInput(rewriter, gemm, {scales, map}));
  sum.replaceAllUsesExcept(scaled, scaled);
}

/// Erases a constant and the reshapes of it, as far as they are unused.
static void eraseIfUnused(Value value) {
  while (value && value.use_empty()) {
    Operation *op = value.getDefiningOp();
    value = op->getNumOperands() == 0 ? Value() : op->getOperand(0);
    op->erase();
  }
}

/// Replaces each element that is gathered from `table`, or a reshape of it, by
/// what `read` makes of its indices in `shape`.
static void
redirectGathers(Value table, ArrayRef<int64_t> shape,
                function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> read) {
  for (Operation *user : llvm::make_early_inc_range(table.getUsers())) {
    if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(user)) {
      redirectGathers(user->getResult(0), shape, read);
    } else if (auto gather = dyn_cast<tensor::ExtractOp>(user)) {
      ImplicitLocOpBuilder b(gather.getLoc(), gather);
      Value element =
          read(b, reindex(b, gather.getIndices(), getShapeOf(table), shape));
      gather.replaceAllUsesWith(convertScalarToDtype(
          b, b.getLoc(), element, gather.getType(), /*isUnsignedCast=*/false));
      gather.erase();
    }
  }
}

void Narrower::replace(Weights &weights, Type narrow) {
  GemmOp gemm = weights.gemm;
  unsigned factor = weights.operand->getOperandNumber();
  AffineMap map = gemm.getMatchingIndexingMap(weights.operand);
  std::optional<unsigned> cut =
      narrow.isInteger(4) ? findLoopToCut(gemm) : std::nullopt;
  // The dimensions that have a scale for each place, or the one that has
  // blocks.
  SmallVector<unsigned> dims;
  for (auto [dim, expr] : llvm::enumerate(map.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(expr);
        narrow.isInteger() && loop &&
        (cut ? loop.getPosition() == *cut
             : !gemm.isReductionLoop(loop.getPosition())))
      dims.push_back(dim);

  Value old = weights.operand->get();
  arith::ConstantOp source = getConstantBehindReshapes(old);
  ImplicitLocOpBuilder b(source.getLoc(), source);
  NarrowConstant &constant =
      converted[{source.getValue(), weights.type.clone(narrow),
                 b.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(dims))}];
  if (!constant.elements)
    constant = cut ? weights.values.quantizeBlocks(dims.front(), kBlockLength)
               : narrow.isInteger() ? weights.values.quantize(dims)
                                    : weights.values.round(narrow);
  Value elements = arith::ConstantOp::create(b, constant.elements),
        scales = constant.scales ? arith::ConstantOp::create(b, constant.scales)
                                 : Value();

  // A table that is also gathered from is stored once.
  redirectGathers(
      source, weights.type.getShape(),
      [&](ImplicitLocOpBuilder &body, ValueRange indices) -> Value {
        Value element = tensor::ExtractOp::create(body, elements, indices);
        if (!scales)
          return element;
        SmallVector<Value> place = llvm::map_to_vector(
            dims, [&](unsigned dim) { return indices[dim]; });
        if (cut) {
          place = indices;
          place[dims.front()] = arith::DivUIOp::create(
              body, place[dims.front()],
              arith::ConstantIndexOp::create(body, kBlockLength));
        }
        return scaleInteger(
            body, {element, tensor::ExtractOp::create(body, scales, place)});
      });

  weights.operand->set(elements);
  if (cut) {
    IRRewriter rewriter(gemm);
    gemm = cutIntoBlocks(rewriter, gemm, *cut);
    IndexedValue stored = getFactorReads(gemm, factor).front();
    replaceFactor(rewriter, gemm, factor,
                  {stored, {scales, stored.map.dropResult(dims.front() + 1)}},
                  scaleInteger, /*isUnsigned=*/false);
  } else if (scales) {
    scaleSums(gemm, scales, map.getSubMap(dims));
  }
  eraseIfUnused(old);
}

void Narrower::narrow(Weights &weights) {
  FailureOr<Type> type = chooseType(weights);
  if (failed(type))
    return;
  if (explain)
    emitRemark(weights.gemm.getLoc())
        << "weights are stored in " << *type
        << (request == WeightType::Auto ? ", which holds them exactly"
            : type->isInteger(4) ? ", with a scale for each column and block"
            : request == WeightType::Int4
                ? ", with a scale for each column, since their sum cannot be "
                  "cut into blocks"
            : request == WeightType::Int8 ? ", with a scale for each column"
                                          : ", rounded to nearest");
  replace(weights, *type);
}

/// The scales of short blocks are up to a fifth of what a product reads.
void Narrower::narrowScales(GemmOp gemm) {
  Builder b(gemm);
  for (unsigned factor : {0, 1}) {
    for (auto [index, parameter] :
         llvm::enumerate(gemm.getParameters(factor))) {
      Value old = parameter.get();
      auto type = dyn_cast<RankedTensorType>(old.getType());
      // Fewer stay in the cache.
      constexpr int64_t kMinCount = 1024;
      if (!type || !type.getElementType().isF32() || !type.hasStaticShape() ||
          type.getNumElements() < kMinCount)
        continue;
      std::optional<ConstantData> data = ConstantData::get(old);
      if (!data)
        continue;
      WeightValues values(std::move(*data), type);
      Type narrow = widensF16 && !values.findInexact(b.getF16Type())
                        ? Type(b.getF16Type())
                        : b.getBF16Type();
      if (values.findInexact(narrow))
        continue;
      OpBuilder builder(getConstantBehindReshapes(old));
      parameter.set(arith::ConstantOp::create(builder, old.getLoc(),
                                              values.round(narrow).elements));
      BlockArgument scale = gemm.getDecoder(factor)->getArgument(index + 1);
      scale.setType(narrow);
      builder.setInsertionPointToStart(scale.getOwner());
      auto wide =
          arith::ExtFOp::create(builder, old.getLoc(), b.getF32Type(), scale);
      scale.replaceAllUsesExcept(wide, wide);
      eraseIfUnused(old);
      if (explain)
        emitRemark(gemm.getLoc()) << "scales are stored in " << narrow
                                  << ", which holds them exactly";
    }
  }
}

namespace {
///   %w = arith.constant ... : tensor<768x768xf32>
///   fuse.gemm ins(%x, %w) { %sum }
///
/// becomes
///
///   %w = arith.constant ... : tensor<768x768xi8>
///   fuse.gemm ins(%x, %w) extras(%scales) { %sum * %scale }
struct NarrowWeightsPass
    : TargetPass<fuse::impl::NarrowWeightsBase<NarrowWeightsPass>> {
  using TargetPass::TargetPass;

  void runFor(const TargetAnalysis &analysis) override {
    llvm::Expected<WeightType> request = parseWeightType(type);
    if (!request) {
      emitError(getOperation()->getLoc(), llvm::toString(request.takeError()));
      return signalPassFailure();
    }
    if (*request == WeightType::F32)
      return markAllAnalysesPreserved();

    std::vector<Weights> all;
    int64_t totalBytes = 0;
    getOperation()->walk([&](GemmOp gemm) {
      if (std::optional<Weights> weights = findWeights(gemm)) {
        totalBytes += weights->countBytes();
        all.push_back(std::move(*weights));
      }
    });
    Narrower narrower(*request, analysis, explain, totalBytes);
    for (Weights &weights : all)
      narrower.narrow(weights);
    getOperation()->walk([&](GemmOp gemm) { narrower.narrowScales(gemm); });
  }
};
} // namespace
