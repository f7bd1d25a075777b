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

/// The terms of a size that is named as their sum, such as "past + seq". Each
/// is a number, or the name of another size.
static SmallVector<StringRef> getTerms(StringRef name,
                                       const Signature &signature) {
  SmallVector<StringRef> terms = llvm::map_to_vector(
      llvm::split(name, '+'), [](StringRef term) { return term.trim(); });
  auto isKnown = [&](StringRef term) {
    uint32_t number = 0;
    return !term.getAsInteger(10, number) ||
           llvm::any_of(signature.sizes, [&](const InputSize &size) {
             return size.name == term;
           });
  };
  return terms.size() > 1 && llvm::all_of(terms, isKnown)
             ? terms
             : SmallVector<StringRef>();
}

/// Gives `sizes` the one term of a known sum that they lack.
static void solveSum(StringRef name, const Signature &signature,
                     llvm::StringMap<int64_t> &sizes) {
  SmallVector<StringRef> terms = getTerms(name, signature), unknown;
  uint64_t sum = 0;
  for (StringRef term : terms) {
    if (uint32_t number = 0; !term.getAsInteger(10, number))
      sum += number;
    else if (sizes.contains(term))
      sum += sizes.at(term);
    else
      unknown.push_back(term);
  }
  if (!terms.empty() && unknown.empty())
    sizes.try_emplace(name, sum);
  else if (unknown.size() == 1 && sizes.contains(name))
    sizes.try_emplace(unknown.front(), sizes.at(name) - sum);
}

/// Adds the sizes that the user has left open.
static void completeSizes(const Tool &tool, const Signature &signature,
                          llvm::StringMap<int64_t> &sizes) {
  ArrayRef<InputSize> own =
      ArrayRef(signature.sizes).drop_back(signature.hasState);
  auto solveSums = [&] {
    for (const InputSize &size : own)
      solveSum(size.name, signature, sizes);
  };
  auto assume = [&](StringRef name, int64_t value) {
    if (sizes.try_emplace(name, value).second)
      tool.note(formatv("using --size={0}={1}", name, value));
  };
  for (const InputSize &size : own) {
    solveSums();
    if (getTerms(size.name, signature).empty())
      assume(size.name, kDefaultSize);
  }
  solveSums();
  if (!signature.hasState)
    return;
  // Whatever grows, it is no longer than this.
  uint64_t sum = 0;
  for (const InputSize &size : own)
    sum += sizes.at(size.name);
  assume(signature.sizes.back().name, static_cast<int64_t>(sum));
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

Inputs fuse::getInputs(Tool &tool, ModuleOp model, const Signature &signature) {
  Inputs inputs{{}, tool.getSizes()};
  tool.check(checkSizeNames(inputs.sizes, signature.sizes));
  if (tool.getArgs().hasArg(OPT_input)) {
    for (const InputSize &size : signature.sizes)
      if (!size.uses.empty() && inputs.sizes.contains(size.name))
        tool.fail("--size is for random inputs; with --input, the files give "
                  "the sizes");
    inputs.tensors = readTensors(tool, OPT_input, signature.inputs);
    for (const InputSize &size : signature.sizes) {
      if (size.uses.empty())
        continue;
      auto [input, dim] = size.uses.front();
      inputs.sizes.try_emplace(size.name,
                               inputs.tensors[input].getType().getDimSize(dim));
    }
  }
  completeSizes(tool, signature, inputs.sizes);
  SmallVector<int64_t> sizes =
      llvm::map_to_vector(signature.sizes, [&](const InputSize &size) {
        return inputs.sizes.at(size.name);
      });
  if (const int64_t *negative =
          llvm::find_if(sizes, [](int64_t size) { return size < 0; });
      negative != sizes.end())
    tool.fail(formatv("the size '{0}' would be {1}",
                      signature.sizes[negative - sizes.begin()].name,
                      *negative));
  bool mayBeIndices = hasGathers(model);
  for (unsigned index :
       llvm::seq(inputs.tensors.size(), signature.inputs.size())) {
    inputs.tensors.push_back(
        tool.check(Tensor::allocate(signature.resolveInput(index, sizes))));
    inputs.tensors.back().fillRandomly(/*seed=*/index, mayBeIndices);
  }
  return inputs;
}
