//===- ExplainSummary.cpp - Sums up each entry point ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_COUNTOPS
#define GEN_PASS_DEF_EXPLAINSUMMARY
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// The dynamic sizes at which the workspace is stated.
static constexpr int64_t kSampleSizes[] = {1, 16, 128};

/// Folds a copy of a size function, with each size set to `size`. Its first
/// store is that of the workspace's bytes. None if it refuses these sizes.
static std::optional<int64_t> foldWorkspaceBytes(func::FuncOp sizeFunction,
                                                 int64_t size) {
  Block scratch;
  auto b = OpBuilder(sizeFunction.getContext());
  b.setInsertionPointToEnd(&scratch);
  IRMapping mapping;
  Value constant =
      arith::ConstantIndexOp::create(b, sizeFunction.getLoc(), size);
  for (Value argument : sizeFunction.getArguments().drop_back())
    mapping.map(argument, constant);

  for (Operation &op : sizeFunction.front()) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      return getConstantIntValue(mapping.lookup(store.getValue()));
    if (auto check = dyn_cast<cf::AssertOp>(op);
        check && isZeroInteger(mapping.lookup(check.getArg())))
      break;
    SmallVector<Value> folded;
    if (succeeded(b.tryFold(b.clone(op, mapping), folded)))
      mapping.map(op.getResults(), folded);
  }
  return std::nullopt;
}

static std::string describeWorkspace(func::FuncOp sizeFunction) {
  if (!sizeFunction || sizeFunction.isExternal())
    return "unknown";
  bool isStatic = sizeFunction.getNumArguments() == 1;
  SmallVector<std::string> samples;
  for (int64_t size : kSampleSizes) {
    std::optional<int64_t> bytes = foldWorkspaceBytes(sizeFunction, size);
    if (bytes && isStatic)
      return llvm::formatv("{0} bytes", *bytes);
    if (bytes)
      samples.push_back(llvm::formatv(
          samples.empty() ? "{0} bytes with every dynamic size at {1}"
                          : "{0} at {1}",
          *bytes, size));
  }
  return samples.empty() ? "as the sizes decide" : llvm::join(samples, ", ");
}

static std::string describeCount(int64_t count, StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

/// The functions that each kernel calls: one, or all the steps of a loop over
/// blocks of rows.
using Kernels = DenseMap<Operation *, SmallVector<Operation *>>;

static Kernels findKernels(func::FuncOp entry, SymbolTable &symbols) {
  Kernels kernels;
  entry.walk([&](gpu::LaunchFuncOp launch) {
    kernels[launch].push_back(
        SymbolTable::lookupSymbolIn(symbols.getOp(), launch.getKernel()));
  });
  entry.walk([&](func::CallOp call) {
    Operation *callee = symbols.lookup(call.getCallee());
    if (!callee->hasAttr(kKernelAttrName))
      return;
    Operation *kernel = call;
    for (Operation *parent = call; parent; parent = parent->getParentOp())
      if (parent->hasAttr(kRowBlocksAttrName))
        kernel = parent;
    kernels[kernel].push_back(callee);
  });
  return kernels;
}

static void explain(func::FuncOp entry, DictionaryAttr plan,
                    SymbolTable &symbols) {
  Kernels kernels = findKernels(entry, symbols);
  DenseSet<ArrayRef<Operation *>> distinct(llvm::from_range,
                                           llvm::make_second_range(kernels));
  InFlightDiagnostic remark = emitRemark(entry.getLoc(), "summary: ");
  if (auto numOps =
          dyn_cast_if_present<IntegerAttr>(entry->removeAttr(kNumOpsAttrName)))
    remark << describeCount(numOps.getInt(), "op") << " in, ";
  remark << describeCount(kernels.size(), "kernel") << " out ("
         << distinct.size() << " distinct), workspace "
         << describeWorkspace(symbols.lookup<func::FuncOp>(
                plan.getAs<FlatSymbolRefAttr>("sizes").getAttr()));
}

static bool computesTensor(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
         !op->hasTrait<OpTrait::ConstantLike>() && !isa<tensor::EmptyOp>(op);
}

namespace {
///   func.func @f(...)
///
/// becomes
///
///   func.func @f(...) attributes {fuse.num_ops = 4}
struct CountOpsPass : fuse::impl::CountOpsBase<CountOpsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic())
      return;
    int64_t count = 0;
    function.walk([&](Operation *op) { count += computesTensor(op); });
    function->setAttr(kNumOpsAttrName,
                      Builder(function).getI64IntegerAttr(count));
  }
};

/// Changes no IR, but for taking `fuse.num_ops` away.
struct ExplainSummaryPass : fuse::impl::ExplainSummaryBase<ExplainSummaryPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (auto plan = function->getAttrOfType<DictionaryAttr>(kEntryAttrName))
        explain(function, plan, symbols);
  }
};
} // namespace
