//===- Workload.h - What the benchmark computes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_WORKLOAD_H
#define FUSE_BENCHMARKS_WORKLOAD_H

#include "fuse/Driver/Tensor.h"

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mlir::fuse::benchmark {

/// Elements from all over a result.
using Sample = std::array<double, 512>;

/// Where a sample's elements lie in a result of `size` elements.
std::vector<int64_t> getSamplePositions(int64_t size);

enum class Activation { None, Relu, Gelu, Silu };

enum class Form {
  /// activation(x @ transpose(weight) + bias), with constant weight and bias.
  Constant,
  /// Likewise, with an M that is known only at run time.
  Dynamic,
  /// Likewise, with a second input added to the result.
  Residual,
  /// x @ weight, both given at run time.
  Product,
  /// x @ transpose(weight), both given at run time.
  TransposedProduct,
};

/// One product and its epilogue.
struct Layer {
  int64_t m, k, n;
  Activation activation = Activation::None;
  Form form = Form::Constant;

  bool hasConstants() const {
    return form != Form::Product && form != Form::TransposedProduct;
  }
  /// Whether the weight is stored as N x K.
  bool isTransposed() const { return form != Form::Product; }
  std::string describe() const;
  double getFlops() const { return 2 * static_cast<double>(m * k * n); }
};

struct LayerData : Layer {
  /// By sums in double precision: of the whole layer, or of its product alone.
  Sample computeSample(bool hasEpilogue) const;

  Tensor x, weight, bias, residual;
};

/// An ONNX model with random inputs.
struct Problem {
  /// The model is in a file, or else in `bytes`.
  std::string path, bytes;
  std::vector<Tensor> inputs;
  /// The element type of the first output.
  Type resultType;
  /// The same computation, for peers that know only layers.
  std::optional<LayerData> layer;
};

enum class Family { Layers, Random, Blocks, Quantized, Models, NarrowTypes };

struct Workload {
  using CreateFn = std::function<Problem(MLIRContext &)>;

  Family family;
  std::string name, shape;
  CreateFn create;
  /// What a narrow type is compared with.
  CreateFn createInF32 = nullptr;
  /// The error allowed, if contenders round more than the result's type does.
  double tolerance = 0;
};

std::vector<Workload> getLayers();
/// Their sizes are uniform in the logarithm.
std::vector<Workload> getRandomLayers(unsigned count, unsigned seed);
std::vector<Workload> getBlocks();
std::vector<Workload> getQuantized();
/// `sizes` is a list such as "batch=1,sequence=16".
Workload getModel(const std::string &path, const std::string &sizes);

Tensor allocate(ArrayRef<int64_t> shape, Type elementType);

/// Prints an error and exits.
extern const llvm::ExitOnError exitOnError;

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_WORKLOAD_H
