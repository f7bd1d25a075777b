//===- Calling.cpp - What all callers of an entry point share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Run/Calling.h"

#include "Driver/Emit/Statuses.h"
#include "Support/Errors.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

Expected<SmallVector<int64_t>>
fuse::getDynamicSizes(const Signature &signature, ArrayRef<Tensor> inputs,
                      const llvm::StringMap<int64_t> &otherSizes) {
  ArrayRef<RankedTensorType> types = signature.inputs;
  if (inputs.size() != types.size())
    return makeError("the model takes {0} inputs, but got {1}", types.size(),
                     inputs.size());
  for (auto [index, input, type] : llvm::enumerate(inputs, types)) {
    RankedTensorType given = input.getType();
    if (given.getElementType() != type.getElementType() ||
        failed(verifyCompatibleShape(given, type)))
      return makeError("{0} is {1}, but the model takes {2}",
                       signature.describeInput(index), given, type);
  }
  auto getSize = [&](InputSize::Use use) {
    return inputs[use.input].getType().getDimSize(use.dim);
  };
  SmallVector<int64_t> sizes;
  for (const InputSize &size : signature.sizes) {
    if (size.uses.empty()) {
      if (!otherSizes.contains(size.name))
        return makeError(
            "the model has a state, and no input gives its size '{0}'",
            size.name);
      sizes.push_back(otherSizes.at(size.name));
      continue;
    }
    InputSize::Use first = size.uses.front();
    for (InputSize::Use use : size.uses)
      if (getSize(use) != getSize(first))
        return makeError("the size '{0}' is {1} in dimension {2} of {3}, but "
                         "{4} in dimension {5} of {6}",
                         size.name, getSize(first), first.dim,
                         signature.describeInput(first.input), getSize(use),
                         use.dim, signature.describeInput(use.input));
    sizes.push_back(getSize(first));
  }
  return sizes;
}

Expected<std::vector<Tensor>> fuse::allocateOutputs(const Signature &signature,
                                                    ArrayRef<int64_t> dims) {
  std::vector<Tensor> outputs;
  for (RankedTensorType type : signature.outputs) {
    Expected<Tensor> output =
        Tensor::allocate(type.clone(dims.take_front(type.getRank())));
    if (!output)
      return output.takeError();
    dims = dims.drop_front(type.getRank());
    outputs.push_back(std::move(*output));
  }
  return outputs;
}

size_t fuse::countOutputDims(const Signature &signature) {
  size_t count = 0;
  for (RankedTensorType type : signature.outputs)
    count += type.getRank();
  return count;
}

Error fuse::checkStatus(int64_t status, const Signature &signature,
                        ArrayRef<int64_t> sizes) {
  if (status == static_cast<int>(Status::Success))
    return Error::success();
  std::string message = "the model returned status " + std::to_string(status);
  for (const StatusText &text : kStatusTexts)
    if (status == static_cast<int>(text.status))
      message += (": " + text.meaning).str();
  for (auto [index, size] : llvm::enumerate(sizes))
    message += llvm::formatv("{0} {1}={2}", index ? "," : ";",
                             signature.sizes[index].name, size);
  return llvm::createStringError(message);
}
