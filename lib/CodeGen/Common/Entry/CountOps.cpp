//===- CountOps.cpp - Records how many ops a function has -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_COUNTOPS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool computesTensor(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>) &&
         !op->hasTrait<OpTrait::ConstantLike>() && !isa<tensor::EmptyOp>(op);
}

namespace {
///   func.func @f(...)
///
/// becomes
///
///   func.func @f(...) attributes {fuse.num_ops = 4}
struct CountOpsPass : fuse::impl::CountOpsBase<CountOpsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (!function.isPublic())
      return;
    int64_t count = 0;
    function.walk([&](Operation *op) { count += computesTensor(op); });
    function->setAttr(kNumOpsAttrName,
                      Builder(function).getI64IntegerAttr(count));
  }
};
} // namespace
