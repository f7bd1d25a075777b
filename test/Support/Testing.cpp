//===- Testing.cpp - What the executed tests share ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Testing.h"

#include "Support/SubBytes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Memory.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Process.h"

#include <cmath>

namespace mlir::fuse::test {

using llvm::Error;
using llvm::Expected;
using llvm::sys::Memory;

namespace {

enum class Edge { Start, End };

/// Memory between two inaccessible regions, one of which it touches.
class GuardedBuffer {
public:
  GuardedBuffer(size_t size, Edge edge, char filler, size_t alignment = 1)
      : filler(filler) {
    size_t page = llvm::sys::Process::getPageSizeEstimate();
    // Wide enough to catch an access that is some rows out.
    size_t guard = 256 * page;
    size_t usable = llvm::alignTo(size, page);
    std::error_code error;
    mapping = llvm::sys::OwningMemoryBlock(Memory::allocateMappedMemory(
        usable + (2 * guard), nullptr, /*Flags=*/0, error));
    llvm::cantFail(llvm::errorCodeToError(error));
    pages = {static_cast<char *>(mapping.base()) + guard, usable};
    protect(Memory::MF_READ | Memory::MF_WRITE);
    llvm::fill(pages, filler);
    size_t offset =
        edge == Edge::End ? llvm::alignDown(usable - size, alignment) : 0;
    bytes = pages.slice(offset, size);
  }

  MutableArrayRef<char> getBytes() const { return bytes; }

  void protect(unsigned flags) {
    llvm::cantFail(llvm::errorCodeToError(
        Memory::protectMappedMemory({pages.data(), pages.size()}, flags)));
  }

  /// Whether the rest of the accessible pages is as it was.
  bool isMarginIntact() const {
    auto isFiller = [&](char byte) { return byte == filler; };
    return std::all_of(pages.begin(), bytes.begin(), isFiller) &&
           std::all_of(bytes.end(), pages.end(), isFiller);
  }

private:
  llvm::sys::OwningMemoryBlock mapping;
  MutableArrayRef<char> pages;
  MutableArrayRef<char> bytes;
  char filler;
};

/// The guarded memory of one call.
class GuardedCall {
public:
  GuardedCall(ArrayRef<Tensor> inputs, ArrayRef<size_t> outputBytes,
              size_t workspaceBytes, Edge edge)
      : numInputs(inputs.size()),
        workspace(workspaceBytes, edge, getFiller(edge), kWorkspaceAlignment) {
    for (const Tensor &input : inputs) {
      GuardedBuffer &buffer =
          buffers.emplace_back(input.getBytes().size(), edge, getFiller(edge));
      llvm::copy(input.getBytes(), buffer.getBytes().begin());
      buffer.protect(Memory::MF_READ);
    }
    for (size_t bytes : outputBytes)
      buffers.emplace_back(bytes, edge, getFiller(edge));
  }

  SmallVector<void *> getAddresses() const {
    return llvm::map_to_vector(buffers,
                               [](const GuardedBuffer &buffer) -> void * {
                                 return buffer.getBytes().data();
                               });
  }
  void *getWorkspace() const { return workspace.getBytes().data(); }
  ArrayRef<GuardedBuffer> getOutputs() const {
    return ArrayRef(buffers).drop_front(numInputs);
  }

  Error checkMargins() const {
    if (!workspace.isMarginIntact())
      return llvm::createStringError("wrote outside the workspace");
    for (auto [index, output] : llvm::enumerate(getOutputs()))
      if (!output.isMarginIntact())
        return llvm::createStringError("wrote outside output %zu", index);
    return Error::success();
  }

private:
  /// All ones is a NaN in each float type. The other filler differs, so that an
  /// element which is never written shows even where NaN is right.
  static char getFiller(Edge edge) {
    return edge == Edge::End ? '\xff' : '\x7b';
  }

  size_t numInputs;
  std::vector<GuardedBuffer> buffers;
  GuardedBuffer workspace;
};

} // namespace

static SmallVector<size_t> getOutputBytes(const Call &call) {
  return llvm::map_to_vector(call.getOutputs(), [](const Tensor &output) {
    return output.getBytes().size();
  });
}

static Expected<std::vector<Tensor>>
runAtEdge(const Call &call, ArrayRef<Tensor> inputs, Edge edge) {
  GuardedCall memory(inputs, getOutputBytes(call), call.getWorkspaceSize(),
                     edge);
  if (Error error = call.runOn(memory.getAddresses(), memory.getWorkspace()))
    return error;
  if (Error error = memory.checkMargins())
    return error;

  std::vector<Tensor> outputs;
  for (auto [output, buffer] :
       llvm::zip_equal(call.getOutputs(), memory.getOutputs())) {
    outputs.push_back(llvm::cantFail(Tensor::allocate(output.getType())));
    llvm::copy(buffer.getBytes(), outputs.back().getBytes().begin());
  }
  return outputs;
}

std::vector<Tensor> createInputs(const Signature &signature,
                                 ArrayRef<int64_t> sizes) {
  std::vector<Tensor> inputs;
  for (unsigned index : llvm::seq<unsigned>(signature.inputs.size())) {
    inputs.push_back(
        llvm::cantFail(Tensor::allocate(signature.resolveInput(index, sizes))));
    inputs.back().fillRandomly(index);
  }
  return inputs;
}

Error checkStaysInBounds(const Executable &executable,
                         ArrayRef<int64_t> sizes) {
  std::vector<Tensor> inputs = createInputs(executable.getSignature(), sizes);
  // Sizes that are refused get no memory, so the model must refuse them too.
  SmallVector<size_t> outputBytes(executable.getSignature().outputs.size(), 0);
  size_t workspaceBytes = 0;
  std::optional<Call> call =
      llvm::expectedToOptional(Call::prepare(executable, inputs));
  if (call) {
    outputBytes = getOutputBytes(*call);
    workspaceBytes = call->getWorkspaceSize();
  }
  for (Edge edge : {Edge::End, Edge::Start}) {
    GuardedCall memory(inputs, outputBytes, workspaceBytes, edge);
    int status = executable.getEntryPoints().invoke(
        memory.getAddresses().data(), sizes.data(), memory.getWorkspace());
    if (!call && status == 0)
      return llvm::createStringError("ran with sizes that have no outputs");
    if (Error error = memory.checkMargins())
      return error;
  }
  return Error::success();
}

Expected<std::unique_ptr<Executable>>
compileAndLoad(ModuleOp model, const CompileOptions &options) {
  Expected<Program> program = compile(model.clone(), options);
  if (!program)
    return program.takeError();
  return Executable::load(*program);
}

Expected<std::vector<Tensor>> runGuarded(ModuleOp model,
                                         const CompileOptions &options,
                                         ArrayRef<Tensor> inputs) {
  llvm::PrettyStackTraceFormat trace("Testing %s code for CPU '%s'",
                                     options.optimize ? "tuned" : "-O0",
                                     options.cpu.c_str());
  Expected<std::unique_ptr<Executable>> executable =
      compileAndLoad(model, options);
  if (!executable)
    return executable.takeError();
  return runGuarded(**executable, inputs);
}

Expected<std::vector<Tensor>> runGuarded(const Executable &executable,
                                         ArrayRef<Tensor> inputs) {
  Expected<Call> call = Call::prepare(executable, inputs);
  if (!call)
    return call.takeError();

  Expected<std::vector<Tensor>> first = runAtEdge(*call, inputs, Edge::End);
  if (!first)
    return first;
  Expected<std::vector<Tensor>> second = runAtEdge(*call, inputs, Edge::Start);
  if (!second)
    return second;
  for (auto [index, a, b] : llvm::enumerate(*first, *second))
    if (a.getBytes() != b.getBytes())
      return llvm::createStringError(
          "output %zu depends on memory that was not initialized", index);
  return first;
}

static bool elementMatches(const Tensor &got, const Tensor &wanted,
                           int64_t index, FloatMatcher matches) {
  if (!isa<FloatType>(got.getType().getElementType())) {
    // A double cannot hold every i64.
    size_t size = got.getBytes().size() / got.getNumElements();
    return got.getBytes().slice(index * size, size) ==
           wanted.getBytes().slice(index * size, size);
  }
  double a = got.get(index);
  double b = wanted.get(index);
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) == std::isnan(b);
  return matches(a, b);
}

Error checkElements(const Tensor &got, const Tensor &wanted,
                    FloatMatcher matches) {
  if (got.getType() != wanted.getType())
    return llvm::createStringError(
        llvm::formatv("got {0}, wanted {1}", got.getType(), wanted.getType()));
  SmallVector<int64_t> wrong;
  for (int64_t index : llvm::seq(got.getNumElements()))
    if (!elementMatches(got, wanted, index, matches))
      wrong.push_back(index);
  if (wrong.empty())
    return Error::success();

  std::string message = llvm::formatv("{0} of {1} elements differ",
                                      wrong.size(), got.getNumElements());
  SmallVector<int64_t> strides = computeStrides(got.getType().getShape());
  for (int64_t index : ArrayRef(wrong).take_front(4)) {
    SmallVector<int64_t> position = delinearize(index, strides);
    message += llvm::formatv("\n  at [{0}]: got {1}, wanted {2}",
                             llvm::iterator_range(position),
                             llvm::format("%.17g", got.get(index)),
                             llvm::format("%.17g", wanted.get(index)));
  }
  return llvm::createStringError(message);
}

TypedAttr toDenseAttr(const Tensor &data) {
  ArrayRef<char> bytes = data.getBytes();
  if (data.getType().getElementType().isInteger(1))
    return DenseElementsAttr::get(
        data.getType(), SmallVector<bool>(bytes.begin(), bytes.end()));
  std::string elements(
      isSubByte(data.getType().getElementType()) ? data.getNumElements() : 0,
      0);
  if (!elements.empty()) {
    unpackElements(data.getType(), bytes, elements.data());
    bytes = ArrayRef(elements.data(), elements.size());
  }
  return DenseElementsAttr::getFromRawBuffer(data.getType(), bytes);
}

} // namespace mlir::fuse::test
