//===- Compare.cpp - Judges outputs for --check and --expect --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Compare.h"

#include "fuse/CodeGen/Weights.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;
using llvm::format;
using llvm::formatv;
using llvm::outs;

static std::optional<double> parseTolerance(const Tool &tool) {
  if (!tool.getArgs().hasArg(OPT_tolerance))
    return std::nullopt;
  StringRef text = tool.getArgs().getLastArgValue(OPT_tolerance);
  double tolerance = 0;
  if (text.getAsDouble(tolerance) || !(tolerance >= 0))
    tool.fail("--tolerance takes a number of at least 0, but got '" + text +
              "'");
  return tolerance;
}

/// Calls `visit` on each op that an output of `model` depends on. Regions and
/// callees count in full.
static void forEachSourceOp(ModuleOp model, unsigned output,
                            function_ref<void(Operation *)> visit) {
  SymbolTable symbols(model);
  SetVector<Operation *> sources;
  auto addProducer = [&](Value value) {
    if (Operation *producer = value.getDefiningOp())
      sources.insert(producer);
  };
  for (auto function : model.getOps<func::FuncOp>())
    if (function.isPublic())
      for (auto exit : function.getOps<func::ReturnOp>())
        addProducer(exit.getOperand(output));
  for (size_t next = 0; next < sources.size(); ++next) {
    sources[next]->walk([&](Operation *op) {
      visit(op);
      llvm::for_each(op->getOperands(), addProducer);
      op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
        if (Operation *callee = symbols.lookup(name.getAttr()))
          sources.insert(callee);
      });
    });
  }
}

/// Fusion may remove the rounding of any intermediate value, so the narrowest
/// of them bounds how well floats agree.
static double getDefaultTolerance(ModuleOp model, unsigned output,
                                  Type elementType) {
  double tolerance = getTolerance(elementType);
  if (elementType.isFloat())
    forEachSourceOp(model, output, [&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>())
        return;
      for (Type type : op->getResultTypes())
        tolerance =
            std::max(tolerance, getTolerance(getElementTypeOrSelf(type)));
    });
  return tolerance;
}

/// What the rounding that --weights and --activations ask for may cost.
static double getWeightsTolerance(const Tool &tool, MLIRContext *context) {
  constexpr double kInt8Tolerance = 0.1, kInt4Tolerance = 0.8;
  const CompileOptions &options = tool.getCompileOptions();
  bool followsActivations =
      options.weights == "auto" && options.activations != "f32";
  switch (tool.check(parseWeightType(followsActivations ? options.activations
                                                        : options.weights))) {
  case WeightType::Auto:
  case WeightType::F32:
    return 0;
  case WeightType::F16:
    return getTolerance(Float16Type::get(context));
  case WeightType::BF16:
    return getTolerance(BFloat16Type::get(context));
  case WeightType::Int8:
    return kInt8Tolerance;
  case WeightType::Int4:
    return kInt4Tolerance;
  }
  llvm_unreachable("unknown type of weights");
}

void fuse::compareOutputs(const Tool &tool, ModuleOp model,
                          ArrayRef<Tensor> outputs, ArrayRef<Tensor> wanted,
                          StringRef source) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    Type element = output.getType().getElementType();
    double tolerance = parseTolerance(tool).value_or(std::max(
        getDefaultTolerance(model, index, element),
        element.isFloat() ? getWeightsTolerance(tool, model.getContext()) : 0));
    llvm::Expected<double> error = compare(output, wanted[index], tolerance);
    if (!error)
      tool.fail(formatv("output {0} does not match {1}: {2}", index, source,
                        toString(error.takeError())));
    outs() << "output " << index << " matches " << source
           << format(": error %.2g, tolerance %.2g\n", *error, tolerance);
  }
}

static std::optional<std::string> describeIfFeatureless(const Tensor &tensor) {
  auto isAll = [&](function_ref<bool(double)> holds) {
    return llvm::all_of(llvm::seq(tensor.getNumElements()), [&](int64_t index) {
      return holds(tensor.get(index));
    });
  };
  if (tensor.getNumElements() == 0)
    return "is empty";
  if (isAll([](double value) { return value == 0; }))
    return "is all zeros";
  if (isAll([](double value) { return value == 0 || !std::isfinite(value); }))
    return "holds only NaNs, infinities or zeros";
  if (tensor.getNumElements() > 1 &&
      isAll([&](double value) { return value == tensor.get(0); }))
    return "is " + tensor.format(0, /*digits=*/6) + " everywhere";
  return std::nullopt;
}

void fuse::warnOfFeaturelessOutputs(const Tool &tool,
                                    const Signature &signature,
                                    ArrayRef<Tensor> outputs) {
  for (auto [index, output] : llvm::enumerate(outputs))
    if (std::optional<std::string> flaw = describeIfFeatureless(output))
      tool.warn(formatv("{0} {1}, so --check proves little; try other inputs",
                        signature.describeOutput(index), *flaw));
}
