//===- Reduction.h - Reductions over axes and over loops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_REDUCTION_H
#define FUSE_LIB_IMPORT_ONNX_OPS_REDUCTION_H

#include "Import/Onnx/Symbolic/Builder.h"

namespace mlir::fuse::importer {

enum class Combiner { Sum, Product, Max, Min };

/// The `arith` form of `combiner` for elements of `type`, once they have gone
/// through `widen`.
arith::AtomicRMWKind getArithKind(Combiner combiner, Type type);

/// The scalar that `kind` starts from.
Tensor getIdentity(Builder &builder, arith::AtomicRMWKind kind,
                   Type elementType);

/// A `linalg.generic` over `inputs`, which `maps` index. The last map is the
/// result's, and `kind` combines what `term` gives along the loops that are not
/// in it. Without a `term`, that is the element of the first input.
Tensor createReduction(Builder &builder, arith::AtomicRMWKind kind,
                       ArrayRef<Size> shape, Type elementType,
                       ArrayRef<Tensor> inputs, ArrayRef<AffineMap> maps,
                       Builder::BodyFn term = {});

/// Reduces along `axes`, which are normalized and stay with size 1.
Tensor reduce(Builder &builder, Combiner combiner, const Tensor &input,
              ArrayRef<int64_t> axes);
Tensor reduceMean(Builder &builder, const Tensor &input,
                  ArrayRef<int64_t> axes);

/// The shape of `input`, with size 1 along `axes`.
Shape getReducedShape(const Tensor &input, ArrayRef<int64_t> axes);
Shape dropSizes(ArrayRef<Size> shape, ArrayRef<int64_t> axes);
/// `input` without `axes`, which have size 1.
Tensor dropAxes(Builder &builder, const Tensor &input, ArrayRef<int64_t> axes);

/// The axes from `first` to the last one of `tensor`.
SmallVector<int64_t> getAxesFrom(int64_t first, const Tensor &tensor);

/// In the body of a generic: whether `element` is `extreme`, the maximum or
/// minimum of a set that holds it. A NaN always is.
Value createIsExtreme(ImplicitLocOpBuilder &body, Value element, Value extreme);

/// In the body of a generic: the position along `loop`, as an i64.
Value createPosition(ImplicitLocOpBuilder &body, int64_t loop);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_REDUCTION_H
