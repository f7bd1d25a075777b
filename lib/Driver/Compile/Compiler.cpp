//===- Compiler.cpp - Checks a model and lowers it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Compiler.h"

#include "CodeGen/GPU/Device.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Driver/Compile/Entry.h"
#include "Driver/Compile/Generation.h"
#include "Driver/Compile/Limits.h"
#include "Driver/Compile/Lowering.h"
#include "Driver/ElementTypes.h"
#include "Driver/Emit/DealParts.h"
#include "Driver/Emit/Describe.h"
#include "Driver/Emit/ParallelFor.h"
#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "Target/Threads.h"
#include "fuse/CodeGen/Runtime.h"
#include "fuse/CodeGen/Weights.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Debug.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::fuse;

static std::string describeBuffer(StringRef role, unsigned index,
                                  StringRef name) {
  std::string text = llvm::formatv("{0} {1}", role, index);
  return name.empty() ? text : text + " (" + name.str() + ")";
}

std::string Signature::describeInput(unsigned index) const {
  return describeBuffer("input", index, inputNames[index]);
}

std::string Signature::describeOutput(unsigned index) const {
  return describeBuffer("output", index, outputNames[index]);
}

bool Program::needsOpenMP() const {
  return module.get()
      .walk([](omp::ParallelOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

SmallVector<StringRef> Program::getOffloads() const {
  auto names = module.get()->getAttrOfType<ArrayAttr>(kOffloadsAttrName);
  return names ? llvm::to_vector(names.getAsValueRange<StringAttr>())
               : SmallVector<StringRef>();
}

static LogicalResult readTensorTypes(Location loc, StringRef role,
                                     TypeRange types,
                                     SmallVectorImpl<RankedTensorType> &read) {
  for (auto [index, type] : llvm::enumerate(types)) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || tensor.getEncoding())
      return emitError(loc) << role << " " << index << " has type " << type
                            << ", but must be a dense tensor of known rank";
    if (!lookUpElementType(tensor.getElementType())) {
      auto names = llvm::map_range(
          getElementTypes(),
          [](const ElementType &known) -> StringRef { return known.mlirName; });
      return emitError(loc)
             << role << " " << index << " has type " << type
             << ", but its elements must be one of " << llvm::join(names, ", ");
    }
    read.push_back(tensor);
  }
  return success();
}

static LogicalResult readSignature(func::FuncOp entry, Signature &signature) {
  if (failed(verifyNames(entry)))
    return failure();
  signature.name = entry.getSymName();
  signature.sizes = getInputSizes(entry);
  for (const InputSize &size : signature.sizes) {
    auto [input, dim] = size.uses.front();
    auto limits =
        entry.getArgAttrOfType<DenseI64ArrayAttr>(input, kSizeLimitsAttrName);
    unsigned index = cast<ShapedType>(entry.getArgumentTypes()[input])
                         .getDynamicDimIndex(dim);
    signature.sizeLimits.push_back(limits && index < limits.size() &&
                                           limits[index] >= 0
                                       ? std::optional(limits[index])
                                       : std::nullopt);
  }
  auto getName = [](Attribute name) {
    return name ? cast<StringAttr>(name).str() : "";
  };
  for (unsigned index : llvm::seq(entry.getNumArguments()))
    signature.inputNames.push_back(
        getName(entry.getArgAttr(index, kValueNameAttrName)));
  for (unsigned index : llvm::seq(entry.getNumResults()))
    signature.outputNames.push_back(
        getName(entry.getResultAttr(index, kValueNameAttrName)));
  if (entry.getNumResults() == 0)
    return emitError(
        entry.getLoc(),
        "the function returns nothing, so there is nothing to compute");
  if (failed(readTensorTypes(entry.getLoc(), "input", entry.getArgumentTypes(),
                             signature.inputs)))
    return failure();
  if (failed(readTensorTypes(entry.getLoc(), "output", entry.getResultTypes(),
                             signature.outputs)))
    return failure();
  hideStates(entry, signature);
  return success();
}

static LogicalResult checkStateType(func::FuncOp entry,
                                    const Signature &signature,
                                    const CompileOptions &options) {
  if (options.stateType == "auto" || signature.hasState)
    return success();
  return emitError(entry.getLoc(),
                   "--state-type needs a state; give --state too");
}

static LogicalResult checkByteCounts(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  if (auto function = dyn_cast<func::FuncOp>(op))
    llvm::append_range(types, function.getArgumentTypes());
  for (Type type : types) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (tensor && !getByteCount(tensor))
      return op->emitError() << "the size of " << type << " overflows 64 bits";
  }
  return success();
}

static LogicalResult checkResources(Operation *op) {
  for (NamedAttribute attr : op->getAttrDictionary()) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(attr.getValue());
    if (!resource)
      continue;
    DenseResourceElementsHandle handle = resource.getRawHandle();
    if (!handle.getBlob())
      return op->emitError()
             << "the file has no data for the resource '" << handle.getKey()
             << "'; export the model with its weights";
    int64_t size = handle.getBlob()->getData().size();
    int64_t needed = getByteCount(resource.getType()).value_or(INT64_MAX);
    if (size != needed && !(isSubByte(resource.getElementType()) &&
                            size == resource.getNumElements()))
      return op->emitError()
             << "the resource '" << handle.getKey() << "' has " << size
             << " bytes, but " << resource.getType() << " takes " << needed;
  }
  return success();
}

static LogicalResult eraseUnusedSymbols(ModuleOp model) {
  PassManager pm(model.getContext());
  pm.addPass(createSymbolDCEPass());
  return pm.run(model);
}

llvm::Error fuse::keepOnlyEntry(ModuleOp model, StringRef entry) {
  if (llvm::Error error = selectEntry(model, entry).takeError())
    return error;
  if (failed(eraseUnusedSymbols(model)))
    return makeError("cannot tell which functions are used");
  return llvm::Error::success();
}

/// Rejects faults that MLIR's verifier lets through, in the code that is used.
static LogicalResult checkModel(ModuleOp model) {
  if (failed(eraseUnusedSymbols(model)))
    return failure();
  WalkResult result = model.walk([](Operation *op) -> WalkResult {
    return success(succeeded(checkByteCounts(op)) &&
                   succeeded(checkResources(op)));
  });
  return failure(result.wasInterrupted());
}

namespace {
struct ProgressReporter : PassInstrumentation {
  explicit ProgressReporter(const CompileOptions &options) : options(options) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    // Passes on functions run on other threads, and their adaptor has no name.
    if (isa<ModuleOp>(op) && !pass->getArgument().empty())
      options.onProgress(pass->getArgument());
  }

  const CompileOptions &options;
};
} // namespace

LogicalResult fuse::lower(ModuleOp model, const CompileOptions &options,
                          PipelineBuilder buildPipeline) {
  ToLLVMOptions pipeline;
  pipeline.target = options.triple;
  pipeline.cpu = options.cpu;
  pipeline.features = options.features;
  pipeline.threads = options.threads;
  pipeline.weights = options.weights;
  pipeline.activations = options.activations;
  pipeline.patterns = options.patterns;
  pipeline.tuning = options.tuning;
  pipeline.optimize = options.optimize;
  pipeline.explain = options.explain;
  pipeline.profile = options.profile;
  pipeline.gpu = options.gpu;
  pipeline.stateType = options.stateType;
  pipeline.conv = options.conv;

  // Kernels are lowered on all cores, unless that would shuffle a trace. The
  // threads end with the compile, so that a caller may fork.
  MLIRContext *context = model.getContext();
  bool wasThreaded = context->isMultithreadingEnabled();
  if (!wasThreaded && !options.printPasses && !llvm::DebugFlag)
    context->enableMultithreading();
  llvm::scope_exit restore([&] {
    if (!wasThreaded)
      context->disableMultithreading();
  });

  PassManager pm(context);
  // Verifying after each pass would double their time.
  pm.enableVerifier(options.printPasses);
  buildPipeline(pm, pipeline);
  pm.addInstrumentation(std::make_unique<ProgressReporter>(options));
  if (options.timePasses)
    pm.enableTiming();
  if (options.printPasses)
    pm.enableIRPrinting(
        /*shouldPrintBeforePass=*/nullptr,
        /*shouldPrintAfterPass=*/[](Pass *, Operation *) { return true; },
        /*printModuleScope=*/false, /*printAfterOnlyOnChange=*/true,
        /*printAfterOnlyOnFailure=*/false, llvm::errs(),
        OpPrintingFlags().elideLargeElementsAttrs().elideLargeResourceString());
  return success(succeeded(pm.run(model)) && succeeded(verify(model)));
}

static llvm::Error checkGpu(const CompileOptions &options) {
  if (options.gpu.empty())
    return llvm::Error::success();
  if (options.threads != "1")
    return makeError(
        "code for a GPU uses one thread of the CPU, so it takes no --threads");
  if (options.profile)
    return makeError("code for a GPU has no profile of its own; use NVIDIA's "
                     "Nsight Systems");
  return cuda::Device::find(options.gpu).takeError();
}

llvm::Error fuse::checkOptions(const CompileOptions &options) {
  if (llvm::Error error = Threads::parse(options.threads).takeError())
    return error;
  if (llvm::Error error = parseWeightType(options.weights).takeError())
    return error;
  if (llvm::Error error =
          parseActivationType(options.activations, options.weights).takeError())
    return error;
  if (options.conv != "direct" && options.conv != "winograd")
    return makeError("--conv can be direct or winograd, but not '{0}'",
                     options.conv);
  if (options.parallelFor && options.threads == "auto")
    return makeError(
        "--threads=auto follows OpenMP, so --parallel-for needs a number");
  return checkGpu(options);
}

llvm::Expected<Program> fuse::compile(OwningOpRef<ModuleOp> model,
                                      const CompileOptions &options) {
  llvm::Expected<Program> program =
      compileWith(std::move(model), options, buildToLLVMPipeline);
  if (!program)
    return program;
  auto formulas = cast<DictionaryAttr>(
      program->module.get()->removeAttr(kOutputSizesAttrName));
  for (StringRef formula : formulas.getAs<ArrayAttr>(program->signature.name)
                               .getAsValueRange<StringAttr>())
    program->signature.outputSizes.push_back(formula.str());
  if (options.parallelFor)
    useParallelFor(*program);
  else if (failed(dealParts(*program->module)))
    return makeError("a function of the model has a name of OpenMP's");
  addDescription(*program);
  return program;
}

llvm::Expected<Program> fuse::compileWith(OwningOpRef<ModuleOp> model,
                                          CompileOptions options,
                                          PipelineBuilder buildPipeline) {
  if (llvm::Error error = checkOptions(options))
    return error;
  // The CPU has little to do then, so any will do.
  if (!options.gpu.empty() && options.triple.empty())
    options.triple = llvm::sys::getProcessTriple();
  llvm::Expected<Target> target =
      Target::get(options.triple, options.cpu, options.features);
  if (!target)
    return target.takeError();
  llvm::Expected<func::FuncOp> entry = selectEntry(*model, options.entry);
  if (!entry)
    return entry.takeError();
  StringRef sourceName = entry->getSymName();
  if (llvm::Error error = nameEntry(*entry, options))
    return error;

  if (llvm::Error error = hintSizes(*entry, options.sizeHints))
    return error;
  if (llvm::Error error = markStates(*entry, options.states))
    return error;
  if (llvm::Error error = keepLastPositions(*entry, options.lastOnly))
    return error;

  Signature signature;
  if (failed(readSignature(*entry, signature)) ||
      failed(checkStateType(*entry, signature, options)) ||
      failed(checkLimits(*entry)) || failed(checkModel(*model)) ||
      failed(lower(*model, options, buildPipeline)))
    return makeError("cannot compile the function '{0}'", sourceName);
  return Program{std::move(model), std::move(signature), std::move(*target),
                 options};
}
