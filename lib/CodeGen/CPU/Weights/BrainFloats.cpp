//===- BrainFloats.cpp - Round run-time factors to bf16 -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Weights/BrainFloats.h"

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Machine.h"
#include "CodeGen/Common/Globals.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

static bool multipliesFaster(const TargetAnalysis &analysis, Builder b) {
  Products products{b.getBF16Type(), b.getBF16Type(), b.getF32Type(), false,
                    false};
  return !analysis.gpu.empty() ||
         llvm::any_of(Machine(analysis).microkernels,
                      [&](const Microkernel &instruction) {
                        return instruction.accepts(products) &&
                               instruction.cost < instruction.group *
                                                      instruction.rowsPerVector;
                      });
}

/// Whether the op that makes `tensor` only shows, or pads, its first operand.
static bool isView(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (auto pad = dyn_cast_if_present<tensor::PadOp>(op))
    return pad.getConstantPaddingValue() &&
           matchPattern(pad.getConstantPaddingValue(), m_PosZeroFloat());
  return isa_and_present<WindowOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op);
}

/// Rounds before the views, so that each element is rounded once, by its maker.
static Value round(Value tensor, DenseMap<Value, Value> &rounded) {
  if (Value known = rounded.lookup(tensor))
    return known;
  ImplicitLocOpBuilder b(tensor.getLoc(), tensor.getContext());
  b.setInsertionPointAfterValue(tensor);
  ShapedType type = cast<ShapedType>(tensor.getType()).clone(b.getBF16Type());
  if (!isView(tensor))
    return rounded[tensor] = CastOp::create(b, type, tensor);
  Value source = round(tensor.getDefiningOp()->getOperand(0), rounded);
  Operation *view = b.clone(*tensor.getDefiningOp());
  view->setOperand(0, source);
  view->getResult(0).setType(type);
  if (auto pad = dyn_cast<tensor::PadOp>(view)) {
    b.setInsertionPoint(pad);
    pad.getBody()->getTerminator()->setOperand(
        0, arith::ConstantOp::create(b, b.getZeroAttr(b.getBF16Type())));
  }
  return rounded[tensor] = view->getResult(0);
}

static std::optional<StringRef> findObstacle(GemmOp gemm) {
  // Such sums gain little, and may be of positions, which must stay exact.
  constexpr int64_t kMinSteps = 16;
  KernelView kernel(gemm);
  double steps = 1;
  for (int64_t loop : gemm.getReductionLoops())
    steps *= static_cast<double>(kernel.getLoopRange(loop).likely);
  if (gemm.getScheduleAttr())
    return "the gemm already has a schedule";
  if (steps < kMinSteps)
    return "the sum is short";
  for (unsigned factor : {0, 1}) {
    Value source = gemm->getOperand(factor);
    Type type = getElementTypeOrSelf(source);
    if (gemm.getDecoder(factor) ||
        (!type.isBF16() && (!type.isF32() || isWholeConstant(source))))
      return "the other factor is not bf16";
    while (isView(source))
      source = source.getDefiningOp()->getOperand(0);
    if (type.isF32() && !isa<BlockArgument>(source) &&
        !KernelView::isKernel(source.getDefiningOp()) &&
        !source.getDefiningOp<tensor::ConcatOp>())
      return "a factor is stored already; --state-type=bf16 would keep a state "
             "so";
  }
  return std::nullopt;
}

void fuse::roundToBrainFloats(Operation *root, const TargetAnalysis &analysis,
                              bool explain) {
  bool isFaster = multipliesFaster(analysis, Builder(root));
  DenseMap<Value, Value> rounded;
  root->walk([&](GemmOp gemm) {
    auto isWide = [](OpOperand &factor) {
      return getElementTypeOrSelf(factor.get()).isF32() &&
             !isWholeConstant(factor.get());
    };
    MutableArrayRef<OpOperand> factors = gemm->getOpOperands().take_front(2);
    if (!gemm.hasPureTensorSemantics() || !gemm.getAccumulatorType().isF32() ||
        llvm::none_of(factors, isWide))
      return;
    std::optional<StringRef> obstacle =
        isFaster ? findObstacle(gemm) : "the target multiplies bf16 no faster";
    if (explain)
      emitRemark(gemm.getLoc(), obstacle
                                    ? "activations stay in f32: " + *obstacle
                                    : Twine("activations are rounded to bf16"));
    for (OpOperand &factor : factors)
      if (!obstacle && isWide(factor))
        factor.set(round(factor.get(), rounded));
  });
}
