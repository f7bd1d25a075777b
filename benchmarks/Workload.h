//===- Workload.h - The layers that are timed -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_WORKLOAD_H
#define FUSE_BENCHMARKS_WORKLOAD_H

#include "fuse/Driver/Tensor.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <string>
#include <vector>

namespace mlir::fuse::benchmark {

enum class Activation { None, Relu, Gelu, Silu };

enum class Form {
  /// activation(x @ transpose(weight) + bias), with constant weight and bias.
  Layer,
  /// A layer whose M is known only at run time.
  DynamicLayer,
  /// A layer to whose result a second input is added.
  ResidualLayer,
  /// x @ weight, both given at run time.
  Product,
  /// x @ transpose(weight), both given at run time.
  TransposedProduct,
};

struct Workload {
  std::string name;
  int64_t m, k, n;
  Activation activation = Activation::None;
  Form form = Form::Layer;
  /// The type of x and the weight. The result has it too, but is i32 for i8.
  std::string type = "f32";

  bool isLayer() const {
    return form != Form::Product && form != Form::TransposedProduct;
  }
  /// Whether the weight is stored as N x K.
  bool isTransposed() const { return form != Form::Product; }
  double getFlops() const { return 2 * static_cast<double>(m * k * n); }
};

std::vector<Workload> getWorkloads();

/// A workload with random data.
struct Problem {
  static Problem create(const Workload &workload, MLIRContext &context);

  /// The model that Fuse compiles. It points into this problem's tensors.
  OwningOpRef<ModuleOp> buildModel() const;
  /// Copies of the model's inputs, in order.
  std::vector<Tensor> copyInputs() const;
  Tensor allocateResult() const;

  /// Compares elements from all over `result` with sums taken in double
  /// precision: of the whole workload, or of its product alone.
  llvm::Error check(const Tensor &result, bool hasEpilogue) const;

  Workload workload;
  Tensor x, weight, bias, residual;
};

/// Prints an error and exits.
extern const llvm::ExitOnError exitOnError;

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_WORKLOAD_H
