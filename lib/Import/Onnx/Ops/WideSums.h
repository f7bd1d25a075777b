//===- WideSums.h - Keeps the arithmetic around a sum in f32 --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_WIDESUMS_H
#define FUSE_LIB_IMPORT_ONNX_OPS_WIDESUMS_H

#include "Import/Onnx/Model/Model.h"

namespace mlir::fuse::importer {

/// Lets f16 and bf16 arithmetic around a sum or mean compute in f32.
///
/// Exporters spell a norm out in several nodes, and its squares overflow f16
/// from 256 on. So a value that only arithmetic reads joins its readers to its
/// producer, and a group of nodes that holds a sum is not rounded inside:
///
///   p = Pow(x, 2)                 w = Cast<f32>(x)
///   v = ReduceMean(p)     ->      v = ReduceMean(Pow(w, 2))
///   y = Div(x, Sqrt(v))           y = Cast<f16>(Div(w, Sqrt(v)))
///
/// A value that anything else reads, such as a comparison, a product or the
/// caller, is rounded for all its readers.
class WideSums {
public:
  explicit WideSums(const Model &model);

  /// Replaces the `inputs` of `node` by those to compute it from. Returns the
  /// narrow type that its result stands for, or null if nothing was widened.
  Type widenInputs(Builder &builder, const onnx::NodeProto &node,
                   MutableArrayRef<Tensor> inputs) const;
  /// What to store for the value `name`, which was computed as `wide`.
  Tensor finishOutput(Builder &builder, StringRef name, const Tensor &wide,
                      Type narrowType);

private:
  DenseSet<const onnx::NodeProto *> wideNodes;
  DenseSet<StringRef> roundedValues;
  /// The model's own type for each value that is held in f32.
  DenseMap<StringRef, Type> narrowTypes;
};

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_WIDESUMS_H
