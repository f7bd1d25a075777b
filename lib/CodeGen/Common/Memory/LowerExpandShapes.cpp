//===- LowerExpandShapes.cpp - Strides of dynamic reshapes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/StridedView.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWEREXPANDSHAPES
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static void lowerExpandShape(memref::ExpandShapeOp expand) {
  ImplicitLocOpBuilder b(expand.getLoc(), expand);
  StridedView source = StridedView::of(b, expand.getSrc());
  SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
  StridedView view{source.base, source.offset,
                   SmallVector<StridedView::Dim>(sizes.size())};
  for (auto [dim, group] :
       llvm::zip_equal(source.dims, expand.getReassociationIndices())) {
    Index stride = dim.stride;
    for (int64_t position : llvm::reverse(group)) {
      view.dims[position] = {Index(b, sizes[position]), stride};
      stride = stride * view.dims[position].size;
    }
  }
  expand.replaceAllUsesWith(
      b.createOrFold<memref::CastOp>(expand.getType(), view.materialize(b)));
  expand.erase();
}

namespace {
///   memref.expand_shape %x output_shape [%m, %n] : memref<?xf32> into ...
///
/// becomes
///
///   memref.reinterpret_cast %x to sizes: [%m, %n], strides: [%n, 1]
struct LowerExpandShapesPass
    : fuse::impl::LowerExpandShapesBase<LowerExpandShapesPass> {
  void runOnOperation() override {
    getOperation()->walk([](memref::ExpandShapeOp expand) {
      if (!expand.getSrcType().hasStaticShape())
        lowerExpandShape(expand);
    });
  }
};
} // namespace
