//===- Workload.cpp - What all workloads share, and whole models ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workload.h"

#include "fuse/Driver/Files.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <random>

namespace mlir::fuse::benchmark {

const llvm::ExitOnError exitOnError("fuse-benchmark: error: ");

std::vector<int64_t> getSamplePositions(int64_t size) {
  if (size == 0)
    return {};
  // The last element lies in the tail of every dimension.
  std::vector<int64_t> positions = {size - 1};
  std::mt19937_64 random;
  while (positions.size() < std::tuple_size_v<Sample>)
    positions.push_back(static_cast<int64_t>(random() % size));
  return positions;
}

Tensor allocate(ArrayRef<int64_t> shape, Type elementType) {
  return exitOnError(
      Tensor::allocate(RankedTensorType::get(shape, elementType)));
}

static llvm::StringMap<int64_t> parseSizes(StringRef list) {
  llvm::StringMap<int64_t> sizes;
  SmallVector<StringRef> items;
  llvm::SplitString(list, items, ",");
  for (StringRef item : items) {
    auto [name, digits] = item.rsplit('=');
    if (digits.getAsInteger(10, sizes[name]) || sizes[name] < 0)
      exitOnError(
          llvm::createStringError("--sizes takes NAME=N, not '" + item + "'"));
  }
  return sizes;
}

/// The sizes only shape the inputs. Every contender gets the dynamic model.
static Problem createModel(const std::string &path, const OnnxOptions &options,
                           MLIRContext &context) {
  OwningOpRef<ModuleOp> pinned = exitOnError(loadModel(path, context, options));
  auto main = pinned->lookupSymbol<func::FuncOp>("main");
  Problem problem;
  problem.path = path;
  problem.resultType = getElementTypeOrSelf(main.getResultTypes().front());
  for (auto [index, argument] : llvm::enumerate(main.getArgumentTypes())) {
    auto type = cast<RankedTensorType>(argument);
    if (!type.hasStaticShape())
      exitOnError(llvm::createStringError("--sizes leaves a size of input " +
                                          Twine(index) + " of '" + path +
                                          "' open"));
    problem.inputs.push_back(allocate(type.getShape(), type.getElementType()));
    problem.inputs.back().fillRandomly(index, /*mayBeIndices=*/true);
  }
  return problem;
}

Workload getModel(const std::string &path, const std::string &sizes) {
  if (!isOnnxPath(path))
    exitOnError(llvm::createStringError("--model takes an .onnx file, not '" +
                                        path + "'"));
  OnnxOptions options;
  options.sizes = parseSizes(sizes);
  return {Family::Models, llvm::sys::path::stem(path).str(), sizes,
          [=](MLIRContext &context) {
            return createModel(path, options, context);
          }};
}

} // namespace mlir::fuse::benchmark
