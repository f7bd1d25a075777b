//===- Attention.h - What the attention ops have in common ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_ATTENTION_H
#define FUSE_LIB_IMPORT_ONNX_OPS_ATTENTION_H

#include "Import/Onnx/Symbolic/Builder.h"

namespace mlir::fuse::importer {

// Like the methods of `Builder`, these functions pass a null tensor on. Heads
// are [batch, heads, positions, depth].

/// The heads of `input`, which is [batch, positions, count * depth].
Tensor splitHeads(Builder &builder, const Tensor &input, int64_t count);
Tensor joinHeads(Builder &builder, const Tensor &heads);

/// Rotates pairs of the first elements of each head. `cos` and `sin` are
/// [batch, positions, pairs], or broadcast to that.
Tensor rotate(Builder &builder, const Tensor &heads, const Tensor &cos,
              const Tensor &sin, bool isInterleaved);

/// softmax(scale * queries @ transpose(keys)) @ values, in which consecutive
/// query heads share a head of keys and values.
struct Attention {
  Tensor queries, keys, values;
  /// Without one, the inverse root of the depth.
  std::optional<double> scale = std::nullopt;
  /// If it is positive, scores become cap * tanh(score / cap) before the masks.
  double cap = 0;
  /// Each broadcasts to [batch, heads, queries, keys]. Booleans are true for
  /// what is seen, and floats are added.
  SmallVector<Tensor> masks = {};
  /// [batch, queries]: if set, the last key that each query sees.
  Tensor positions = {};
  /// If it is positive, how many keys up to that one.
  int64_t window = 0;

  /// `compute` sets these, as [batch, key heads, group, queries, keys].
  Tensor scaled = {}, masked = {}, weights = {};
  Tensor compute(Builder &builder);
};

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_ATTENTION_H
