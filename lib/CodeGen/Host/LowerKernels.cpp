//===- LowerKernels.cpp - Tuned kernels inside a host's module ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Stages.h"
#include "CodeGen/Common/Entry/CpuCheck.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "CodeGen/Host/Islands.h"
#include "CodeGen/Host/Transplant.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWERKERNELS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static void addPlanningPasses(OpPassManager &pm,
                              const LowerKernelsOptions &options) {
  pm.addPass(createSetTarget(
      {options.triple, options.cpu, options.features, options.threads}));
  addRoundingPasses(pm, options.weights, options.activations, options.explain);
  pm.addPass(createBufferize());
  pm.addPass(createCSEPass());
  pm.addPass(createFuseRowBlocks({options.explain}));
  createCpuBackend(
      {/*optimize=*/true, options.explain, /*profile=*/false, options.tuning})
      ->addKernelPasses(pm);
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createPlanMemory());
  if (options.openmp)
    pm.addPass(createLowerThreads());
}

/// A host knows its CPU, but not which units the kernels must ask for.
static LogicalResult requestUnits(ModuleOp module) {
  SmallVector<CpuProbe> probes =
      findRequests(module, TargetAnalysis(module).target);
  if (probes.empty())
    return success();
  SymbolTable symbols(module);
  FailureOr<func::FuncOp> check = createCpuCheck(probes, symbols);
  if (failed(check))
    return failure();
  for (func::FuncOp body : module.getOps<func::FuncOp>()) {
    if (!body->hasAttr(kEntryAttrName))
      continue;
    auto b = ImplicitLocOpBuilder::atBlockBegin(body.getLoc(), &body.front());
    cf::AssertOp::create(b, func::CallOp::create(b, *check).getResult(0),
                         "the system denies a unit that the kernels use");
  }
  return success();
}

static LogicalResult lowerToLLVM(ModuleOp module) {
  PassManager pm(module.getContext());
  addLLVMPasses(pm, /*optimize=*/true);
  return pm.run(module);
}

static Value toBuffer(ImplicitLocOpBuilder &b, Value tensor, bool isReadOnly) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return bufferization::ToBufferOp::create(
      b, MemRefType::get(type.getShape(), type.getElementType()), tensor,
      isReadOnly);
}

/// The host's bufferization allocates it. `sizes` has one for each dimension.
static Value allocate(ImplicitLocOpBuilder &b, RankedTensorType type,
                      ValueRange sizes) {
  SmallVector<Value> dynamicSizes;
  for (auto [known, size] : llvm::zip_equal(type.getShape(), sizes))
    if (ShapedType::isDynamic(known))
      dynamicSizes.push_back(size);
  return toBuffer(b,
                  bufferization::AllocTensorOp::create(b, type, dynamicSizes),
                  /*isReadOnly=*/false);
}

/// The tensor that a loop carries, if the kernels update it to get `result`.
static Value findCarriedInit(const Island &island, Value result) {
  while (auto kernel = result.getDefiningOp<DestinationStyleOpInterface>()) {
    if (!island.members.contains(kernel))
      return nullptr;
    result = kernel.getTiedOpOperand(cast<OpResult>(result))->get();
  }
  return isa<BlockArgument>(result) &&
                 isa<LoopLikeOpInterface>(
                     result.getParentBlock()->getParentOp())
             ? result
             : nullptr;
}

/// Emits the calls that compute `island`, and returns its new results.
static SmallVector<Value> emitCalls(const Island &island,
                                    ArrayRef<InputSize> inputSizes,
                                    PlannedFunctions functions) {
  Operation *last = island.members.back();
  ImplicitLocOpBuilder b(last->getLoc(), last);
  SmallVector<Value> sizes, arguments;
  for (const InputSize &size : inputSizes)
    sizes.push_back(tensor::DimOp::create(
        b, island.inputs[size.uses.front().input], size.uses.front().dim));
  SmallVector<Value> questions = sizes;
  for (Value input : island.inputs) {
    if (input.getType().isIndex())
      questions.push_back(input);
    arguments.push_back(isa<TensorType>(input.getType())
                            ? toBuffer(b, input, /*isReadOnly=*/true)
                            : input);
  }

  ValueRange answers =
      func::CallOp::create(b, functions.sizes, questions).getResults();
  ValueRange resultSizes = answers.drop_front();
  SmallVector<Value> outputs;
  for (Value result : island.results) {
    auto type = cast<RankedTensorType>(result.getType());
    outputs.push_back(
        allocate(b, type, resultSizes.take_front(type.getRank())));
    resultSizes = resultSizes.drop_front(type.getRank());
  }
  llvm::append_range(arguments, llvm::concat<Value>(outputs, sizes));
  arguments.push_back(
      allocate(b, RankedTensorType::get({ShapedType::kDynamic}, b.getI8Type()),
               answers.front()));
  func::CallOp::create(b, functions.body, arguments);

  for (auto [output, result] : llvm::zip_equal(outputs, island.results)) {
    output =
        bufferization::ToTensorOp::create(b, result.getType(), output,
                                          /*restrict=*/true, /*writable=*/true);
    // By default, One-Shot Bufferize refuses a loop that yields a new buffer.
    if (Value init = findCarriedInit(island, result))
      output = linalg::CopyOp::create(b, output, init).getResult(0);
  }
  return outputs;
}

static void eraseIslands(RewriterBase &rewriter, ArrayRef<Island> islands) {
  llvm::SetVector<Operation *> ops;
  DenseSet<Operation *> members;
  for (const Island &island : islands) {
    ops.insert_range(
        llvm::concat<Operation *const>(island.copies, island.members));
    members.insert_range(island.members);
  }
  ops = topologicalSort(ops);
  for (Operation *op : llvm::reverse(ops))
    if (members.contains(op) || isOpTriviallyDead(op))
      rewriter.eraseOp(op);
}

/// Graph ops would stay behind without a word.
static LogicalResult checkOptimized(ModuleOp module,
                                    function_ref<bool(Operation *)> control) {
  WalkResult result =
      module.walk([&](InferShapedTypeOpInterface op) -> WalkResult {
        if (!isa<FuseDialect>(op->getDialect()) || isa<WindowOp>(op) ||
            (control && !control(op)))
          return WalkResult::advance();
        return emitError(op.getLoc())
               << "'" << op->getName()
               << "' is no kernel yet; run --fuse-optimize first";
      });
  return failure(result.wasInterrupted());
}

/// Those that were only for Fuse to read.
static void dropAttributes(ModuleOp module) {
  module->removeAttr(kTargetAttrName);
  module->removeAttr(kThreadsAttrName);
  for (auto function : module.getOps<FunctionOpInterface>()) {
    for (StringRef text : {kValueNameAttrName, kSizeNamesAttrName,
                           kSizeHintsAttrName, kSizeLimitsAttrName}) {
      auto name = StringAttr::get(module.getContext(), text);
      for (unsigned index : llvm::seq(function.getNumArguments()))
        function.removeArgAttr(index, name);
      for (unsigned index : llvm::seq(function.getNumResults()))
        function.removeResultAttr(index, name);
    }
  }
}

static void explainLeftovers(ModuleOp module,
                             function_ref<bool(Operation *)> control) {
  module.walk([&](linalg::LinalgOp op) {
    if (op.getNumReductionLoops() != 0 && (!control || control(op)))
      emitRemark(op.getLoc())
          << "'" << op->getName() << "' stays with the host: "
          << (op.hasPureTensorSemantics()
                  ? "it holds a type or an op that Fuse does not compile"
                  : "this pass takes only ops on tensors");
  });
}

LogicalResult fuse::lowerKernels(ModuleOp module,
                                 const LowerKernelsOptions &options,
                                 function_ref<bool(Operation *)> control,
                                 OpBuilder::Listener *listener) {
  if (options.threads == "auto" && !options.openmp)
    return emitError(module.getLoc(),
                     "threads=auto asks OpenMP for their number, so it needs "
                     "the option openmp");
  if (failed(checkOptimized(module, control)))
    return failure();
  MLIRContext *context = module.getContext();
  OwningOpRef<ModuleOp> planned = ModuleOp::create(module.getLoc());
  if (Attribute target = module->getAttr(kTargetAttrName))
    planned.get()->setAttr(kTargetAttrName, target);

  struct Entry {
    StringAttr name;
    FunctionType type;
    SmallVector<InputSize> sizes;
    PlannedFunctions functions;
  };
  SmallVector<Island, 0> islands = findIslands(module, control);
  std::vector<Entry> entries;
  auto builder = OpBuilder::atBlockEnd(planned->getBody());
  for (const Island &island : islands) {
    func::FuncOp function =
        island.outline(builder, "kernels" + std::to_string(entries.size()));
    entries.push_back({function.getSymNameAttr(),
                       function.getFunctionType(),
                       getInputSizes(function),
                       {}});
  }

  PassManager pm(context);
  addPlanningPasses(pm, options);
  if (failed(pm.run(*planned)) || failed(requestUnits(*planned)))
    return failure();
  Transplant transplant(*planned, module);
  for (Entry &entry : entries)
    entry.functions = transplant.adapt(entry.name, entry.type, options.openmp);
  if (failed(transplant.run(TargetAnalysis(*planned).target, lowerToLLVM)))
    return failure();

  // One island's result may be another's input, so the old values stay until
  // all calls are there.
  SmallVector<Value> olds, news;
  for (auto [island, entry] : llvm::zip_equal(islands, entries)) {
    llvm::append_range(olds, island.results);
    llvm::append_range(news, emitCalls(island, entry.sizes, entry.functions));
  }
  IRRewriter rewriter(context, listener);
  rewriter.replaceAllUsesWith(olds, news);
  eraseIslands(rewriter, islands);
  if (options.explain)
    explainLeftovers(module, control);
  dropAttributes(module);
  return success();
}

void fuse::insertLowerKernelsDialects(DialectRegistry &registry) {
  OpPassManager pm(ModuleOp::getOperationName());
  LowerKernelsOptions options;
  options.openmp = true;
  addPlanningPasses(pm, options);
  addLLVMPasses(pm, /*optimize=*/true);
  pm.getDependentDialects(registry);
}

namespace {
///   %y = fuse.gemm ins(%x, %weights) ...
///
/// becomes
///
///   %bytes, ... = func.call @kernels0.sizes()
///   %out = bufferization.to_buffer (bufferization.alloc_tensor)
///   %workspace = bufferization.to_buffer (bufferization.alloc_tensor(%bytes))
///   func.call @kernels0((bufferization.to_buffer %x), %out, %workspace)
///   %y = bufferization.to_tensor %out
struct LowerKernelsPass : fuse::impl::LowerKernelsBase<LowerKernelsPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    insertLowerKernelsDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lowerKernels(getOperation(),
                            {triple, cpu, features, threads, openmp, weights,
                             activations, tuning, explain})))
      signalPassFailure();
  }
};
} // namespace
