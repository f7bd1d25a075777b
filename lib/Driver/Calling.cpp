//===- Calling.cpp - What all callers of an entry point share -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Calling.h"

#include "Driver/Statuses.h"
#include "Support/Errors.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;

Expected<SmallVector<int64_t>> fuse::getDynamicSizes(const Signature &signature,
                                                     ArrayRef<Tensor> inputs) {
  ArrayRef<RankedTensorType> types = signature.inputs;
  if (inputs.size() != types.size())
    return makeError("the model takes {0} inputs, but got {1}", types.size(),
                     inputs.size());
  SmallVector<int64_t> sizes;
  for (auto [index, input, type] : llvm::enumerate(inputs, types)) {
    RankedTensorType given = input.getType();
    if (given.getElementType() != type.getElementType() ||
        failed(verifyCompatibleShape(given, type)))
      return makeError("input {0} is {1}, but the model takes {2}", index,
                       given, type);
    for (auto [dim, size] : llvm::enumerate(given.getShape()))
      if (type.isDynamicDim(dim))
        sizes.push_back(size);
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

Error fuse::checkStatus(int64_t status, ArrayRef<int64_t> sizes) {
  if (status == static_cast<int>(Status::Success))
    return Error::success();
  std::string message = "the model returned status " + std::to_string(status);
  for (const StatusText &text : kStatusTexts)
    if (status == static_cast<int>(text.status))
      message += (": " + text.meaning).str();
  for (auto [index, size] : llvm::enumerate(sizes))
    message += llvm::formatv("{0} size{1}={2}", index ? "," : ";", index, size);
  return llvm::createStringError(message);
}
