//===- WeightValues.h - Rounds and quantizes a constant -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_WEIGHTS_WEIGHTVALUES_H
#define FUSE_LIB_CODEGEN_CPU_WEIGHTS_WEIGHTVALUES_H

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"

namespace mlir::fuse {

/// A constant in a narrower type.
struct NarrowConstant {
  TypedAttr elements;
  /// What each column, or block, is to be multiplied by; null for floats.
  TypedAttr scales;
};

/// The elements of a static tensor of f32, f16 or bf16. Works on their bits,
/// since `APFloat` takes seconds for each large weight.
class WeightValues {
public:
  WeightValues(ConstantData data, RankedTensorType type);

  bool isSplat() const { return data.isSplat(); }

  /// The first element that rounding to f16 or bf16 would change.
  std::optional<float> findInexact(Type narrow) const;
  /// The first finite element that it would make infinite.
  std::optional<float> findOverflow(Type narrow) const;
  /// The first NaN or infinity.
  std::optional<float> findNotFinite() const;

  /// Rounds to f16 or bf16, with ties to even.
  NarrowConstant round(Type narrow) const;
  /// Rounds finite elements to -127 .. 127 times a scale. The scales have only
  /// the dimensions `columnDims`.
  NarrowConstant quantize(ArrayRef<unsigned> columnDims) const;
  /// Rounds finite elements to -8 .. 7 times a bf16 scale, one for each block
  /// of `length` along `dim`. That dimension grows to whole blocks.
  NarrowConstant quantizeBlocks(unsigned dim, int64_t length) const;

private:
  float get(int64_t index) const;
  template <typename Predicate>
  std::optional<float> find(Predicate predicate) const;

  ConstantData data;
  RankedTensorType type;
  /// The elements that are stored: one for a splat.
  int64_t count;
  /// Null for f32.
  float (*decode)(uint16_t);
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_WEIGHTS_WEIGHTVALUES_H
