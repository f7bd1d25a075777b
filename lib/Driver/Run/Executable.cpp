//===- Executable.cpp - Runs compiled code in this process ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Executable.h"

#include "Driver/Emit/Emit.h"
#include "Driver/Emit/OpenMP.h"
#include "Driver/Run/Calling.h"
#include "Driver/Run/CodeImage.h"
#include "Driver/Run/DeviceMemory.h"
#include "Support/Errors.h"
#include "Target/Architecture.h"
#include "fuse/CodeGen/Runtime.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/TargetParser/Host.h"
#include <chrono>

using namespace mlir;
using namespace mlir::fuse;
namespace orc = llvm::orc;

namespace {
/// Adds up the time between the profiling marks of one call.
struct KernelTimer {
  using Clock = std::chrono::steady_clock;

  void mark(int32_t kernel) {
    if (running >= 0)
      seconds[running] +=
          std::chrono::duration<double>(Clock::now() - start).count();
    running = kernel;
    start = Clock::now();
  }

  SmallVector<double> seconds;
  int32_t running = -1;
  Clock::time_point start;
};
} // namespace

/// The hook takes no context, so it finds its timer here.
static thread_local KernelTimer *activeTimer = nullptr;

static void markKernel(int32_t kernel) {
  if (activeTimer)
    activeTimer->mark(kernel);
}

static std::string getAdapterName(StringRef callee) {
  return (callee + ".from_array").str();
}

/// Defines a function that calls `callee` with the elements of its first
/// argument, an array of sizes, and then with its other arguments. C++ cannot
/// make a call whose number of arguments is known only at run time.
static void defineAdapter(llvm::Module &module, StringRef callee,
                          llvm::FunctionType *type, unsigned numSizes) {
  auto *adapter = llvm::Function::Create(type, llvm::Function::ExternalLinkage,
                                         getAdapterName(callee), module);
  llvm::IRBuilder<> builder(
      llvm::BasicBlock::Create(module.getContext(), "", adapter));
  llvm::Type *sizeType = builder.getInt64Ty();
  SmallVector<llvm::Value *> arguments;
  for (unsigned i = 0; i < numSizes; ++i)
    arguments.push_back(builder.CreateLoad(
        sizeType, builder.CreateConstGEP1_32(sizeType, adapter->getArg(0), i)));
  for (llvm::Argument &argument : llvm::drop_begin(adapter->args()))
    arguments.push_back(&argument);

  SmallVector<llvm::Type *> types(numSizes, sizeType);
  llvm::append_range(types, type->params().drop_front());
  auto *calleeType =
      llvm::FunctionType::get(type->getReturnType(), types, /*isVarArg=*/false);
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction(callee, calleeType), arguments));
}

static orc::ThreadSafeModule createAdapters(const Signature &signature) {
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("adapters", *context);
  llvm::IRBuilder<> builder(*context);
  llvm::Type *pointer = builder.getPtrTy();
  auto *byteCount = llvm::FunctionType::get(builder.getInt64Ty(), {pointer},
                                            /*isVarArg=*/false);
  defineAdapter(*module, signature.name + "_workspace_size", byteCount,
                signature.sizes.size());
  if (signature.hasState)
    defineAdapter(*module, signature.name + "_state_size", byteCount,
                  signature.sizes.size());
  defineAdapter(*module, signature.name + "_output_shapes",
                llvm::FunctionType::get(builder.getInt32Ty(),
                                        {pointer, pointer}, /*isVarArg=*/false),
                signature.sizes.size());
  return {std::move(module), std::move(context)};
}

static Error checkHostCanRun(const Target &target) {
  const llvm::Triple &triple = target.getTriple();
  llvm::Triple host(llvm::sys::getProcessTriple());
  if (triple.getArch() != host.getArch() ||
      triple.getObjectFormat() != host.getObjectFormat())
    return makeError("this machine, {0}, cannot run code for {1}", host.str(),
                     triple.str());
  if (Error error = checkAbi(triple))
    return error;

  SmallVector<std::string> missing;
  for (const auto &[feature, isPresent] : llvm::sys::getHostCPUFeatures())
    if (!isPresent && target.has(feature) &&
        Architecture::of(target).isComputeFeature(feature))
      missing.push_back(feature.str());
  llvm::sort(missing);
  if (!missing.empty())
    return makeError(
        "this machine cannot run the code, since its CPU lacks {0}",
        llvm::iterator_range(missing));
  return Error::success();
}

static Error addOffloads(orc::LLJIT &jit, const Program &program,
                         ArrayRef<std::string> paths) {
  SmallVector<llvm::sys::DynamicLibrary> libraries;
  for (const std::string &path : paths) {
    // Without a slash, the loader would not look in the current folder.
    std::string message,
        local = llvm::sys::fs::exists(path) && !StringRef(path).contains('/')
                    ? "./" + path
                    : path;
    libraries.push_back(llvm::sys::DynamicLibrary::getPermanentLibrary(
        local.c_str(), &message));
    if (!libraries.back().isValid())
      return makeError("cannot load the library '{0}': {1}", path, message);
  }
  orc::SymbolMap symbols;
  for (StringRef name : program.getOffloads()) {
    void *address = nullptr;
    for (llvm::sys::DynamicLibrary &library : libraries)
      address =
          address ? address : library.getAddressOfSymbol(name.str().c_str());
    if (!address)
      return makeError("the model is offloaded to '{0}', but no library given "
                       "with --library defines it",
                       name);
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          llvm::JITSymbolFlags::Exported};
  }
  return symbols.empty()
             ? Error::success()
             : jit.getMainJITDylib().define(orc::absoluteSymbols(symbols));
}

template <typename Function>
static Error lookUp(orc::LLJIT &jit, StringRef name, Function *&function) {
  Expected<orc::ExecutorAddr> address = jit.lookup(name);
  if (address)
    function = address->toPtr<Function *>();
  return address.takeError();
}

Error Executable::link(const CodeImage &image) {
  if (Error error = image.needsOpenMP ? loadOpenMP() : Error::success())
    return error;
  signature = image.signature;
  llvm::Align alignment(kWorkspaceAlignment);
  for (StringRef bytes : image.object.weights) {
    if (llvm::isAddrAligned(alignment, bytes.data())) {
      weightTable.push_back(bytes.data());
      continue;
    }
    auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
        bytes.size(), "", alignment);
    if (!copy)
      return makeError("cannot allocate {0} bytes for a weight", bytes.size());
    llvm::copy(bytes, copy->getBufferStart());
    weightTable.push_back(copy->getBufferStart());
    copiedWeights.push_back(std::move(copy));
  }

  orc::SymbolMap symbols;
  symbols[jit->mangleAndIntern(kProfileHookName)] = {
      orc::ExecutorAddr::fromPtr(&markKernel), llvm::JITSymbolFlags::Exported};
  symbols[jit->mangleAndIntern(kWeightTableName)] = {
      orc::ExecutorAddr::fromPtr(weightTable.data()),
      llvm::JITSymbolFlags::Exported};
  if (Error error =
          jit->getMainJITDylib().define(orc::absoluteSymbols(symbols)))
    return error;
  if (Error error = jit->addIRModule(createAdapters(signature)))
    return error;
  for (StringRef part : image.object.parts)
    if (Error error =
            jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(part)))
      return error;

  const std::string &name = signature.name;
  if (Error error = lookUp(*jit, name + "_invoke", entryPoints.invoke))
    return error;
  if (Error error = lookUp(*jit, getAdapterName(name + "_workspace_size"),
                           entryPoints.getWorkspaceSize))
    return error;
  if (signature.hasState)
    if (Error error = lookUp(*jit, getAdapterName(name + "_state_size"),
                             entryPoints.getStateSize))
      return error;
  if (image.hasParallelFor)
    if (Error error = lookUp(*jit, name + "_set_parallel_for",
                             entryPoints.setParallelFor))
      return error;
  return lookUp(*jit, getAdapterName(name + "_output_shapes"),
                entryPoints.getOutputShapes);
}

Executable::Executable() = default;

Executable::~Executable() {
  if (release)
    release();
}

Expected<std::unique_ptr<Executable>> Executable::create() {
  std::unique_ptr<Executable> created(new Executable);
  if (Error error = orc::LLJITBuilder().create().moveInto(created->jit))
    return error;
  return created;
}

Expected<std::unique_ptr<Executable>>
Executable::loadSaved(StringRef bytes, MLIRContext &context) {
  Expected<CodeImage> image = readImage(bytes, context);
  if (!image)
    return image.takeError();
  if (Error error = checkHostCanRun(image->target))
    return error;
  std::unique_ptr<Executable> loaded;
  if (Error error = create().moveInto(loaded))
    return error;
  if (Error error = loaded->link(*image))
    return error;
  return loaded;
}

Expected<std::unique_ptr<Executable>>
Executable::load(const Program &program, ArrayRef<std::string> libraries) {
  if (Error error = checkHostCanRun(program.target))
    return error;
  std::unique_ptr<Executable> loaded;
  if (Error error = create().moveInto(loaded))
    return error;
  if (auto kernels = program.module.get()->getAttrOfType<ArrayAttr>(
          kProfileKernelsAttrName))
    llvm::append_range(loaded->kernels, kernels.getAsRange<LocationAttr>());

  if (auto originals = program.module.get()->getAttrOfType<DenseI64ArrayAttr>(
          kProfileOriginalsAttrName))
    loaded->originals.assign(originals.asArrayRef());
  if (Error error = addOffloads(*loaded->jit, program, libraries))
    return error;
  Expected<BareObject> object = emitBareObject(program);
  if (!object)
    return object.takeError();
  if (Error error =
          loaded->link({std::move(*object), program.signature, program.target,
                        program.needsOpenMP(), program.options.parallelFor}))
    return error;
  if (!program.options.gpu.empty())
    if (Error error = lookUp(*loaded->jit, program.signature.name + "_release",
                             loaded->release))
      return error;
  program.options.onProgress("");
  return loaded;
}

Error Call::checkStatus(int status) const {
  return fuse::checkStatus(status, executable->signature, sizes);
}

Error Call::bindInputs(ArrayRef<Tensor> inputs,
                       const llvm::StringMap<int64_t> &otherSizes) {
  // The code never writes to its inputs.
  for (const Tensor &input : inputs)
    buffers.push_back(const_cast<char *>(input.getBytes().data()));
  return getDynamicSizes(executable->signature, inputs, otherSizes)
      .moveInto(sizes);
}

Error Call::allocateOutputs() {
  const Signature &signature = executable->signature;
  SmallVector<int64_t> dims(countOutputDims(signature));
  if (Error error = checkStatus(
          executable->entryPoints.getOutputShapes(sizes.data(), dims.data())))
    return error;
  if (Error error = fuse::allocateOutputs(signature, dims).moveInto(outputs))
    return error;
  for (Tensor &output : outputs)
    buffers.push_back(output.getBytes().data());
  return Error::success();
}

Error Call::allocateState() {
  if (!executable->signature.hasState)
    return Error::success();
  size_t bytes = executable->entryPoints.getStateSize(sizes.data());
  state = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes, "", llvm::Align(kWorkspaceAlignment));
  if (!state)
    return makeError("cannot allocate {0} bytes of state", bytes);
  // Zeros are the same in every layout.
  llvm::fill(state->getBuffer(), 0);
  buffers.push_back(state->getBufferStart());
  return device ? device->upload(state->getBuffer()).moveInto(buffers.back())
                : Error::success();
}

Error Call::allocateWorkspace() {
  size_t bytes = executable->entryPoints.getWorkspaceSize(sizes.data());
  if (bytes == SIZE_MAX)
    return checkStatus(static_cast<int>(Status::BadSize));
  workspaceBytes = bytes;
  if (device)
    return device->allocate(bytes).moveInto(workspaceStart);
  workspace = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      bytes, "", llvm::Align(kWorkspaceAlignment));
  if (!workspace)
    return makeError("cannot allocate {0} bytes of workspace", bytes);
  workspaceStart = workspace->getBufferStart();
  return Error::success();
}

Error Call::moveToDevice(ArrayRef<Tensor> inputs) {
  device = std::make_shared<DeviceMemory>();
  for (auto [index, buffer] : llvm::enumerate(buffers))
    if (Error error =
            (index < inputs.size()
                 ? device->upload(inputs[index].getBytes())
                 : device->allocate(
                       outputs[index - inputs.size()].getBytes().size()))
                .moveInto(buffer))
      return error;
  return Error::success();
}

Expected<Call> Call::prepare(const Executable &executable,
                             ArrayRef<Tensor> inputs) {
  return prepare(executable, inputs, llvm::StringMap<int64_t>());
}

Expected<Call> Call::prepare(const Executable &executable,
                             ArrayRef<Tensor> inputs,
                             const llvm::StringMap<int64_t> &otherSizes) {
  Call call(executable);
  if (Error error = call.bindInputs(inputs, otherSizes))
    return error;
  if (Error error = call.allocateOutputs())
    return error;
  if (Error error =
          executable.runsOnGpu() ? call.moveToDevice(inputs) : Error::success())
    return error;
  if (Error error = call.allocateState())
    return error;
  if (Error error = call.allocateWorkspace())
    return error;
  return call;
}

Error Call::run() {
  if (Error error = repeat(); error || !device)
    return error;
  for (auto [buffer, output] :
       llvm::zip(llvm::drop_begin(buffers, executable->signature.inputs.size()),
                 outputs))
    if (Error error = DeviceMemory::download(buffer, output.getBytes()))
      return error;
  return Error::success();
}

Error Call::runOn(ArrayRef<void *> otherBuffers, void *otherWorkspace) const {
  return checkStatus(executable->entryPoints.invoke(
      otherBuffers.data(), sizes.data(), otherWorkspace));
}

Expected<SmallVector<double>> Call::profile() {
  KernelTimer timer;
  timer.seconds.resize(executable->kernels.size());
  llvm::SaveAndRestore activate(activeTimer, &timer);
  if (Error error = run())
    return error;
  return timer.seconds;
}
