//===- RoundActivations.cpp - Integer products for float models -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Decoding.h"
#include "CodeGen/CPU/Weights/Blocks.h"
#include "CodeGen/CPU/Weights/BrainFloats.h"
#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/IR/Quantizers.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"
#include "Support/Errors.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Weights.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_ROUNDACTIVATIONS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

llvm::Expected<ActivationType> fuse::parseActivationType(StringRef name,
                                                         StringRef weights) {
  if (name == "f32")
    return ActivationType::F32;
  if (name == "bf16") {
    if (weights != "auto" && weights != "bf16")
      return makeError("bf16 activations need weights of bf16, but not {0}",
                       weights);
    return ActivationType::BF16;
  }
  if (name != "int8")
    return makeError("activations can be f32, bf16 or int8, but not '{0}'",
                     name);
  if (llvm::is_contained({"f32", "f16", "bf16"}, weights))
    return makeError(
        "int8 activations need weights of int8 or int4, but not {0}", weights);
  return ActivationType::Int8;
}

/// The factor of `gemm` that is floats which only come at run time, if the
/// other is constant.
static std::optional<unsigned> findActivations(GemmOp gemm) {
  for (unsigned factor : {0, 1})
    if (gemm.hasPureTensorSemantics() && gemm.getAccumulatorType().isF32() &&
        !gemm.getDecoder(factor) &&
        isa<FloatType>(gemm.getDecodedType(factor)) &&
        !isWholeConstant(gemm->getOperand(factor)) &&
        isWholeConstant(gemm->getOperand(1 - factor)))
      return factor;
  return std::nullopt;
}

static bool hasIntegers(GemmOp gemm, unsigned factor) {
  return AffineDecoding::match(gemm, factor) &&
         getElementTypeOrSelf(gemm->getOperand(factor))
                 .getIntOrFloatBitWidth() <= 8;
}

/// The loop of the steps in a block of the weights, if they have short ones.
static std::optional<unsigned> findBlocks(GemmOp gemm) {
  constexpr int64_t kMinLength = 8, kMaxLength = 256;
  KernelView kernel(gemm);
  SmallVector<unsigned> inner;
  for (unsigned loop : gemm.getReductionLoops())
    if (kernel.getLoopSizes()[loop] != 1 &&
        llvm::none_of(kernel.getMaps().slice(2, kernel.getFactors().size() - 2),
                      [&](AffineMap map) { return map.isFunctionOfDim(loop); }))
      inner.push_back(loop);
  if (inner.size() != 1 || gemm.getReductionLoops().size() == 1 ||
      kernel.getLoopSizes()[inner.front()] < kMinLength ||
      kernel.getLoopSizes()[inner.front()] > kMaxLength ||
      !kernel.getMaps()[0].isFunctionOfDim(inner.front()) ||
      !kernel.getMaps()[1].isFunctionOfDim(inner.front()))
    return std::nullopt;
  return inner.front();
}

static std::optional<StringRef> findObstacle(GemmOp gemm, unsigned factor) {
  if (gemm.getScheduleAttr())
    return "the gemm already has a schedule";
  if (isWindows(gemm->getOperand(factor)))
    return "they are the windows of a convolution";
  if (!findBlocks(gemm) && !findLoopToCut(gemm))
    return "the sum is shorter than a block, or of unknown length";
  return std::nullopt;
}

static void roundRows(RewriterBase &rewriter, GemmOp gemm, unsigned factor) {
  std::optional<unsigned> loop = findBlocks(gemm);
  if (std::optional<unsigned> whole = findLoopToCut(gemm); !loop && whole) {
    gemm = cutIntoBlocks(rewriter, gemm, *whole);
    loop = *whole + 1;
  }
  assert(loop && "there is no obstacle");
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  auto [rows, map] = getFactorReads(gemm, factor).front();
  unsigned dim = llvm::find(map.getResults(), b.getAffineDimExpr(*loop)) -
                 map.getResults().begin();
  auto [elements, scales] = createRounding(b, rows, dim);
  replaceFactor(rewriter, gemm, factor,
                {{elements, map},
                 {scales, map.dropResult(dim).insertResult(
                              b.getAffineConstantExpr(0), dim)}},
                scaleInteger, /*isUnsigned=*/false);
}

namespace {
///   fuse.gemm ins(%x : tensor<?x64xf32>, %q : tensor<64x8xi8>)
///
/// becomes
///
///   %bytes, %scales = <each block of %x, as ?x2x32, rounded>
///   fuse.gemm ins(%bytes, %q : tensor<2x32x8xi8>) extras(%scales)
///     decode_lhs { sitofp %byte * %scale }
struct RoundActivationsPass
    : TargetPass<fuse::impl::RoundActivationsBase<RoundActivationsPass>> {
  using TargetPass::TargetPass;

  void visit(GemmOp gemm, ActivationType request) {
    std::optional<unsigned> factor = findActivations(gemm);
    if (!factor)
      return;
    std::optional<StringRef> obstacle = findObstacle(gemm, *factor);
    bool isQuantized = hasIntegers(gemm, 1 - *factor);
    if (request == ActivationType::F32) {
      // Smaller products are not what a model spends its time on.
      constexpr int64_t kManyWeights = 1 << 18;
      if (explain && !obstacle &&
          cast<ShapedType>(gemm->getOperand(1 - *factor).getType())
                  .getNumElements() >= kManyWeights)
        emitRemark(gemm.getLoc())
            << "--activations=int8 would multiply integers here, at a loss"
            << (isQuantized ? ""
                            : ", and --weights=int4 would read fewer bytes");
      return;
    }
    if (!isQuantized)
      obstacle = "the weights are not integers with a scale and a zero point";
    if (explain)
      emitRemark(gemm.getLoc())
          << (obstacle ? "activations stay floats: " + *obstacle
                       : Twine("activations are rounded to i8, with a scale "
                               "for each row and block"));
    IRRewriter rewriter(gemm);
    if (!obstacle)
      roundRows(rewriter, gemm, *factor);
  }

  void runFor(const TargetAnalysis &analysis) override {
    llvm::Expected<ActivationType> request = parseActivationType(type, weights);
    if (!request) {
      emitError(getOperation()->getLoc(), llvm::toString(request.takeError()));
      return signalPassFailure();
    }
    if (*request == ActivationType::BF16)
      return roundToBrainFloats(getOperation(), analysis, explain);
    getOperation()->walk([&](GemmOp gemm) { visit(gemm, *request); });
  }
};
} // namespace
