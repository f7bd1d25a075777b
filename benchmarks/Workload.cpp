//===- Workload.cpp - The layers that are timed ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Workload.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"

#include <cmath>
#include <random>

namespace mlir::fuse::benchmark {

const llvm::ExitOnError exitOnError("fuse-benchmark: error: ");

constexpr int64_t kNumCheckedElements = 4096;

std::vector<Workload> getWorkloads() {
  std::vector<Workload> workloads = {
      {"projection", 128, 768, 768},
      {"up-gelu", 128, 768, 3072, Activation::Gelu},
      {"down-residual", 128, 3072, 768, Activation::None, Form::ResidualLayer},
      {"small-up-gelu", 32, 384, 1536, Activation::Gelu},
      {"dynamic-gelu", 77, 512, 2048, Activation::Gelu, Form::DynamicLayer},
      {"one-row-gelu", 1, 768, 3072, Activation::Gelu},
      {"one-row-large", 1, 4096, 4096},
      {"four-rows-silu", 4, 2048, 2048, Activation::Silu},
      {"sixteen-rows-relu", 16, 1024, 1024, Activation::Relu},
      {"short-k-relu", 2048, 13, 512, Activation::Relu},
      {"classifier", 197, 768, 1000},
      {"odd-relu", 127, 255, 129, Activation::Relu},
      {"tiny-relu", 64, 64, 64, Activation::Relu},
      {"square-relu", 1024, 1024, 1024, Activation::Relu},
      {"product", 512, 512, 512, Activation::None, Form::Product},
      {"product-transposed", 2048, 2048, 2048, Activation::None,
       Form::TransposedProduct}};
  for (const Workload &base :
       {Workload{"projection", 128, 768, 768}, Workload{"one-row", 1, 768, 768},
        Workload{"one-row-large", 1, 4096, 4096}}) {
    for (const char *type : {"f16", "bf16", "i8"}) {
      Workload &typed = workloads.emplace_back(base);
      typed.type = type;
      typed.name = "typed-" + base.name + "-" + type;
    }
  }
  return workloads;
}

static Tensor allocate(ArrayRef<int64_t> shape, Type type) {
  return exitOnError(Tensor::allocate(RankedTensorType::get(shape, type)));
}

Problem Problem::create(const Workload &workload, MLIRContext &context) {
  Type type = parseType(workload.type, &context);
  Type resultType = type.isFloat() ? type : IntegerType::get(&context, 32);
  uint64_t seed = 0;
  auto draw = [&](ArrayRef<int64_t> shape, Type elementType) {
    Tensor tensor = allocate(shape, elementType);
    tensor.fillRandomly(seed++);
    return tensor;
  };
  int64_t m = workload.m, k = workload.k, n = workload.n;
  Problem problem{workload, draw({m, k}, type),
                  workload.isTransposed() ? draw({n, k}, type)
                                          : draw({k, n}, type),
                  draw({n}, resultType), draw({m, n}, resultType)};
  // As in a trained layer, the sums stay where activations bend.
  if (type.isFloat())
    for (int64_t i = 0; i < k * n; ++i)
      problem.weight.set(i, problem.weight.get(i) * 3 / std::sqrt(k));
  return problem;
}

static SmallVector<const Tensor *> getInputs(const Problem &problem) {
  if (!problem.workload.isLayer())
    return {&problem.x, &problem.weight};
  if (problem.workload.form == Form::ResidualLayer)
    return {&problem.x, &problem.residual};
  return {&problem.x};
}

std::vector<Tensor> Problem::copyInputs() const {
  std::vector<Tensor> copies;
  for (const Tensor *input : getInputs(*this)) {
    copies.push_back(exitOnError(Tensor::allocate(input->getType())));
    llvm::copy(input->getBytes(), copies.back().getBytes().begin());
  }
  return copies;
}

Tensor Problem::allocateResult() const {
  return exitOnError(Tensor::allocate(residual.getType()));
}

static Value buildConstant(ImplicitLocOpBuilder &builder,
                           const Tensor &tensor) {
  return arith::ConstantOp::create(
      builder, DenseResourceElementsAttr::get(
                   tensor.getType(), "weights",
                   UnmanagedAsmResourceBlob::allocateWithAlign(
                       tensor.getBytes(), alignof(double))));
}

static Value buildActivation(ImplicitLocOpBuilder &builder,
                             Activation activation, Value y) {
  switch (activation) {
  case Activation::None:
    return y;
  case Activation::Relu:
    return ReluOp::create(builder, y.getType(), y);
  case Activation::Gelu:
    return GeluOp::create(builder, y.getType(), y);
  case Activation::Silu:
    return SiluOp::create(builder, y.getType(), y);
  }
  llvm_unreachable("unknown activation");
}

static Value buildBody(ImplicitLocOpBuilder &builder, const Problem &problem,
                       ValueRange inputs, Type type) {
  const Workload &workload = problem.workload;
  Value weight =
      workload.isLayer() ? buildConstant(builder, problem.weight) : inputs[1];
  if (workload.isTransposed())
    weight = TransposeOp::create(
        builder, problem.weight.getType().clone({workload.k, workload.n}),
        weight, ArrayRef<int64_t>{1, 0});
  Value y = MatmulOp::create(builder, type, inputs[0], weight);
  if (!workload.isLayer())
    return y;
  y = AddOp::create(builder, type, y, buildConstant(builder, problem.bias));
  y = buildActivation(builder, workload.activation, y);
  if (workload.form == Form::ResidualLayer)
    y = AddOp::create(builder, type, y, inputs[1]);
  return y;
}

OwningOpRef<ModuleOp> Problem::buildModel() const {
  MLIRContext *context = x.getType().getContext();
  context->loadDialect<arith::ArithDialect, func::FuncDialect, FuseDialect>();
  SmallVector<Type> inputTypes;
  for (const Tensor *input : getInputs(*this))
    inputTypes.push_back(input->getType());
  RankedTensorType resultType = residual.getType();
  if (workload.form == Form::DynamicLayer) {
    inputTypes[0] = x.getType().clone({ShapedType::kDynamic, workload.k});
    resultType = resultType.clone({ShapedType::kDynamic, workload.n});
  }

  ImplicitLocOpBuilder builder(UnknownLoc::get(context), context);
  OwningOpRef<ModuleOp> model = ModuleOp::create(builder);
  builder.setInsertionPointToStart(model->getBody());
  auto function = func::FuncOp::create(
      builder, "layer", builder.getFunctionType(inputTypes, resultType));
  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(
      builder, buildBody(builder, *this, function.getArguments(), resultType));
  return model;
}

static double activate(Activation activation, double y) {
  switch (activation) {
  case Activation::None:
    return y;
  case Activation::Relu:
    return std::max(y, 0.0);
  case Activation::Gelu:
    return y * std::erfc(-y / std::sqrt(2.0)) / 2;
  case Activation::Silu:
    return y / (1 + std::exp(-y));
  }
  llvm_unreachable("unknown activation");
}

static double computeElement(const Problem &problem, int64_t index,
                             bool hasEpilogue) {
  const Workload &workload = problem.workload;
  int64_t row = index / workload.n, column = index % workload.n;
  double y = 0;
  for (int64_t i = 0; i < workload.k; ++i)
    y += problem.x.get(row * workload.k + i) *
         problem.weight.get(workload.isTransposed() ? column * workload.k + i
                                                    : i * workload.n + column);
  if (!hasEpilogue || !workload.isLayer())
    return y;
  y = activate(workload.activation, y + problem.bias.get(column));
  return workload.form == Form::ResidualLayer ? y + problem.residual.get(index)
                                              : y;
}

llvm::Error Problem::check(const Tensor &result, bool hasEpilogue) const {
  Type type = result.getType().getElementType();
  int64_t size = result.getNumElements();
  int64_t count = std::min(size, kNumCheckedElements);
  Tensor got = allocate({count}, type), wanted = allocate({count}, type);
  std::mt19937_64 random;
  for (int64_t i = 0; i < count; ++i) {
    // The last element lies in the tail of both dimensions.
    int64_t index = i == 0 ? size - 1 : static_cast<int64_t>(random() % size);
    got.set(i, result.get(index));
    wanted.set(i, computeElement(*this, index, hasEpilogue));
  }
  return compare(got, wanted, getTolerance(type)).takeError();
}

} // namespace mlir::fuse::benchmark
