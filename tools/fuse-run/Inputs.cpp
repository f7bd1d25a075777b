//===- Inputs.cpp - The tensors that the command line names ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inputs.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

constexpr int64_t kDefaultSize = 16;

std::vector<std::string> fuse::getPaths(const Tool &tool, OptionID option,
                                        size_t count) {
  std::vector<std::string> paths = tool.getArgs().getAllArgValues(option);
  if (!paths.empty() && paths.size() != count)
    tool.fail(
        formatv("the model has {0} {1}{2}, but got {3} with {4}", count,
                option == OPT_input ? "input" : "output", count == 1 ? "" : "s",
                paths.size(),
                tool.getArgs().getLastArg(option)->getSpelling().rtrim('=')));
  return paths;
}

static Tensor readTensor(Tool &tool, StringRef path, RankedTensorType type) {
  Tensor tensor = tool.check(readNpy(path, tool.getContext()));
  RankedTensorType given = tensor.getType();
  auto from = dyn_cast<FloatType>(given.getElementType());
  auto to = dyn_cast<FloatType>(type.getElementType());
  bool isWider = from && to && from.getWidth() > to.getWidth();
  // NumPy has no type for packed integers.
  if (auto packed = dyn_cast<IntegerType>(type.getElementType());
      packed && llvm::is_contained({2U, 4U}, packed.getWidth()) &&
      given.getElementType().isInteger(8) &&
      succeeded(verifyCompatibleShape(given, type))) {
    llvm::Expected<Tensor> converted = tensor.convertIntegers(packed);
    if (!converted)
      tool.fail(
          formatv("in '{0}', {1}", path, toString(converted.takeError())));
    return std::move(*converted);
  }
  if (failed(verifyCompatibleShape(given, type)) ||
      (given.getElementType() != type.getElementType() && !isWider))
    tool.fail(
        formatv("'{0}' holds {1}, but the model has {2}", path, given, type));
  if (!isWider)
    return tensor;
  tool.note(formatv("converting '{0}' from {1} to {2}", path, from, to));
  return tool.check(tensor.convert(to));
}

std::vector<Tensor> fuse::readTensors(Tool &tool, OptionID option,
                                      ArrayRef<RankedTensorType> types) {
  std::vector<Tensor> tensors;
  for (auto [path, type] :
       llvm::zip(getPaths(tool, option, types.size()), types))
    tensors.push_back(readTensor(tool, path, type));
  return tensors;
}

static SmallVector<int64_t> getSizes(const Tool &tool,
                                     const Signature &signature) {
  llvm::StringMap<int64_t> given = tool.getSizes();
  tool.check(checkSizeNames(given, signature.sizes));
  SmallVector<int64_t> sizes;
  for (const InputSize &size : signature.sizes) {
    if (given.try_emplace(size.name, kDefaultSize).second)
      tool.note(formatv("using --size={0}={1}", size.name, kDefaultSize));
    sizes.push_back(given.at(size.name));
  }
  return sizes;
}

/// Whether data may decide which element of a tensor is read.
static bool hasGathers(ModuleOp model) {
  return model
      .walk([](Operation *op) {
        StringRef name = op->getName().getStringRef();
        return name == "tensor.extract" || name.ends_with(".gather")
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

std::vector<Tensor> fuse::getInputs(Tool &tool, ModuleOp model,
                                    const Signature &signature) {
  if (tool.getArgs().hasArg(OPT_input)) {
    if (tool.getArgs().hasArg(OPT_size))
      tool.fail("--size is for random inputs; with --input, the files give "
                "the sizes");
    return readTensors(tool, OPT_input, signature.inputs);
  }
  SmallVector<int64_t> sizes = getSizes(tool, signature);
  bool mayBeIndices = hasGathers(model);
  std::vector<Tensor> inputs;
  for (unsigned index : llvm::seq(signature.inputs.size())) {
    inputs.push_back(
        tool.check(Tensor::allocate(signature.resolveInput(index, sizes))));
    inputs.back().fillRandomly(/*seed=*/index, mayBeIndices);
  }
  return inputs;
}
