//===- Case.cpp - An ONNX model with its inputs and wanted outputs --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Case.h"

#include "Support/Testing.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;

/// Reads a tensor without the importer's help.
static Expected<Tensor> decode(const onnx::TensorProto &proto, Type type) {
  Expected<Tensor> tensor = Tensor::allocate(RankedTensorType::get(
      llvm::to_vector(proto.dims()), getElementTypeOrSelf(type)));
  if (!tensor)
    return tensor;
  std::string bytes = proto.raw_data();
  size_t width =
      llvm::divideCeil(tensor->getType().getElementTypeBitWidth(), 8);
  auto append = [&](const auto &values) {
    for (const auto &value : values)
      bytes.append(reinterpret_cast<const char *>(&value),
                   std::min(width, sizeof(value)));
  };
  append(proto.float_data());
  append(proto.double_data());
  append(proto.int32_data());
  append(proto.int64_data());
  if (bytes.size() != tensor->getBytes().size())
    return llvm::createStringError("the data of '" + proto.name() +
                                   "' does not fit its type");
  llvm::copy(bytes, tensor->getBytes().begin());
  return tensor;
}

static Expected<std::vector<Tensor>>
decodeAll(ArrayRef<onnx::TensorProto> protos, TypeRange types) {
  if (protos.size() != types.size())
    return llvm::createStringError("got %zu tensors, wanted %zu", protos.size(),
                                   types.size());
  std::vector<Tensor> tensors;
  for (auto [proto, type] : llvm::zip_equal(protos, types)) {
    Expected<Tensor> tensor = decode(proto, type);
    if (!tensor)
      return tensor.takeError();
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

static Error checkOutputs(ArrayRef<Tensor> outputs, ArrayRef<Tensor> wanted) {
  for (auto [output, reference] : llvm::zip_equal(outputs, wanted)) {
    // ONNX's own tolerance is 1e-3, which is less than a step of a 16-bit
    // float.
    double tolerance =
        output.getType().getElementTypeBitWidth() == 16 ? 1e-2 : 1e-3;
    if (Error error = test::checkElements(
            output, reference, [&](double got, double want) {
              return got == want || (std::isfinite(want) &&
                                     std::abs(got - want) <=
                                         1e-5 + tolerance * std::abs(want));
            }))
      return error;
  }
  return Error::success();
}

Error test::runCase(const Case &testCase, ModuleOp imported) {
  auto function = imported.lookupSymbol<func::FuncOp>("main");
  auto inputs = decodeAll(testCase.inputs, function.getArgumentTypes());
  if (!inputs)
    return inputs.takeError();
  auto wanted = decodeAll(testCase.outputs, function.getResultTypes());
  if (!wanted)
    return wanted.takeError();

  for (bool optimize : {false, true}) {
    CompileOptions options;
    options.optimize = optimize;
    Expected<std::vector<Tensor>> outputs =
        runGuarded(imported, options, *inputs);
    if (Error error =
            outputs ? checkOutputs(*outputs, *wanted) : outputs.takeError())
      return llvm::createStringError((optimize ? "optimized: " : "at -O0: ") +
                                     toString(std::move(error)));
  }
  return Error::success();
}
