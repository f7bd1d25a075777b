//===- ExplainFusion.cpp - Says what fused, and what did not --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/Fusion/Siblings.h"
#include "Dialect/Fuse/Transforms/Layout/Folds.h"
#include "Dialect/Fuse/Transforms/Layout/KeepChannelsLast.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/SourceLines.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_EXPLAINFUSION
#define GEN_PASS_DEF_EXPLAINKERNELS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// The source ops that `op` absorbed, in order.
static SmallVector<Location> getSources(Operation *op) {
  auto fused = dyn_cast<FusedLoc>(op->getLoc());
  if (fused && !fused.getLocations().empty())
    return llvm::to_vector(fused.getLocations());
  return {op->getLoc()};
}

static InFlightDiagnostic remarkAt(Operation *op) {
  return emitRemark(getSources(op).back());
}

static StringRef describeKind(const Kernel &kernel) {
  if (kernel.isGemm())
    return "matmul";
  if (kernel.getMovedOperand())
    return "transpose or broadcast";
  return kernel.isElementwise() ? "elementwise kernel" : "reduction";
}

/// Says why `producer` is still apart from the kernel that reads it.
static void explainEdge(const Kernel &producer, const Kernel &consumer,
                        OpOperand &operand) {
  // One matmul that feeds the next is no missed fusion.
  if (producer.isGemm() && consumer.isFactor(operand))
    return;
  // Nor are the passes that one softmax or norm makes.
  if (!producer.isGemm() &&
      llvm::is_contained(getSources(consumer.getOp()),
                         getSources(producer.getOp()).back()))
    return;
  bool isFold = foldsIntoOperand(producer, consumer, operand);
  auto report = [&](const Twine &reason) -> LogicalResult {
    return remarkAt(consumer.getOp())
           << (isFold ? "did not fold the " : "did not fuse with the ")
           << describeKind(producer) << " of "
           << describeSourceLines(producer->getLoc()) << ": " << reason;
  };
  if (operand.get().getDefiningOp() != producer.getOp())
    (void)ReshapeFold::plan(consumer, operand, report);
  else if (isFold)
    (void)planOperandFold(consumer, operand, report);
  else
    (void)Merge::plan(consumer, operand, report);
}

/// Says why one end of an edge is no kernel, if the other is one.
static void explainForeignEnd(Operation *consumer, Operation *producer,
                              Operation *foreign) {
  (void)Kernel::get(foreign, [&](const Twine &reason) -> LogicalResult {
    return remarkAt(consumer)
           << "did not fuse with " << describeSourceLines(producer->getLoc())
           << ": " << foreign->getName() << " is left as it is, because "
           << reason;
  });
}

static bool computes(Operation *op) {
  return isa<linalg::LinalgOp>(op) && !isa<linalg::FillOp>(op);
}

/// Each producer, with the source op of a consumer. Several passes of one norm
/// read the same producer, and one remark serves them all.
using Edges = DenseSet<std::pair<Operation *, Location>>;

static void explainOperands(Operation *op, Edges &explained) {
  FailureOr<Kernel> consumer = Kernel::get(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Operation *source = skipReshapes(operand.get()).getDefiningOp();
    if (!source || !explained.insert({source, getSources(op).back()}).second)
      continue;
    FailureOr<Kernel> producer = Kernel::get(source);
    if (failed(consumer)) {
      if (succeeded(producer) && computes(op))
        explainForeignEnd(op, source, op);
    } else if (consumer->isInput(operand) || consumer->isFactor(operand)) {
      if (succeeded(producer))
        explainEdge(*producer, *consumer, operand);
      else if (consumer->isInput(operand) && computes(source))
        explainForeignEnd(op, source, source);
    }
  }
}

/// Says why a transpose with no kernel on either side is left.
static void explainLoneMovement(const Kernel &kernel) {
  auto isKernel = [](Operation *op) { return succeeded(Kernel::get(op)); };
  OpOperand *moved = kernel.getMovedOperand();
  if (!moved || isKernel(skipReshapes(moved->get()).getDefiningOp()) ||
      llvm::all_of(kernel->getUsers(), isKernel))
    return;
  if (isImage(kernel->getResult(0)))
    remarkAt(kernel.getOp())
        << "did not fold this transpose: no kernel computes its source, and "
           "padding or windows need its result in memory, with the channels "
           "last";
  else
    remarkAt(kernel.getOp())
        << "did not fold this transpose or broadcast: no kernel computes its "
           "source, and an op without indexing maps needs its result";
}

static void explainSiblings(const Kernel &gemm) {
  SmallVector<Kernel> later = siblings::findLater(gemm);
  if (later.empty())
    return;
  const Kernel &next = later.front();
  (void)siblings::checkCombinable(
      gemm, next, [&](const Twine &reason) -> LogicalResult {
        return remarkAt(next.getOp())
               << "did not combine with the matmul of "
               << describeSourceLines(gemm->getLoc()) << ": " << reason;
      });
}

namespace {
/// Changes no IR.
struct ExplainFusionPass : fuse::impl::ExplainFusionBase<ExplainFusionPass> {
  void runOnOperation() override {
    Edges explained;
    getOperation()->walk([&](Operation *op) {
      explainOperands(op, explained);
      if (FailureOr<Kernel> kernel = Kernel::get(op); succeeded(kernel))
        explainLoneMovement(*kernel);
    });
    markAllAnalysesPreserved();
  }
};

/// Changes no IR.
struct ExplainKernelsPass : fuse::impl::ExplainKernelsBase<ExplainKernelsPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      FailureOr<Kernel> kernel = Kernel::get(op);
      if (failed(kernel))
        return;
      remarkAt(op) << "one " << describeKind(*kernel) << " computes "
                   << describeSourceLines(op->getLoc());
      if (kernel->isGemm())
        explainSiblings(*kernel);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
