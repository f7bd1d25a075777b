//===- OffloadComposites.cpp - Composites become calls --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Offload/TypeCodes.h"
#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_OFFLOADCOMPOSITES
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static LogicalResult offload(CompositeOp composite,
                             func::FuncOp decomposition) {
  SmallVector<Type> types(composite.getOperandTypes());
  llvm::append_range(types, composite.getResultTypes());
  for (auto [index, type] : llvm::enumerate(types)) {
    bool isScalarInput =
        index < composite.getNumOperands() && type.isIntOrFloat();
    if ((!isa<RankedTensorType>(type) && !isScalarInput) ||
        !getOffloadTypeCode(getElementTypeOrSelf(type)))
      return emitError(composite.getLoc())
             << "cannot pass " << type << " to or from '"
             << composite.getSymbolAttr().strref() << "'";
  }

  ImplicitLocOpBuilder b(composite.getLoc(), composite);
  SmallVector<Value> shaped(composite.getResults());
  if (llvm::any_of(types, [](Type type) {
        return isa<ShapedType>(type) &&
               !cast<ShapedType>(type).hasStaticShape();
      }))
    shaped = cloneDecomposition(b, composite, decomposition);

  SmallVector<Value> inputs, inits;
  for (Value input : composite.getInputs())
    inputs.push_back(
        isa<TensorType>(input.getType())
            ? input
            : tensor::FromElementsOp::create(
                  b, RankedTensorType::get({}, input.getType()), input));
  for (Value result : shaped)
    inits.push_back(tensor::EmptyOp::create(
        b, result.getType(),
        tensor::createDynamicDimValues(b, b.getLoc(), result)));
  ArrayAttr elementTypes = b.getTypeArrayAttr(llvm::map_to_vector(
      types, [](Type type) { return getElementTypeOrSelf(type); }));
  composite.replaceAllUsesWith(OffloadOp::create(b, composite.getResultTypes(),
                                                 composite.getSymbolAttr(),
                                                 inputs, inits, elementTypes)
                                   .getResults());
  composite.erase();
  return success();
}

namespace {
///   %y = fuse.composite "dense" %x {symbol = "my_dense", ...}
///
/// becomes
///
///   %empty = tensor.empty(<the sizes that the decomposition gives>)
///   %y = fuse.offload "my_dense" ins(%x) outs(%empty)
struct OffloadCompositesPass
    : fuse::impl::OffloadCompositesBase<OffloadCompositesPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    getOperation().walk([&](CompositeOp composite) {
      if (!composite.getSymbolAttr())
        return;
      if (explain)
        emitRemark(composite.getLoc())
            << "'" << composite.getName() << "' is offloaded to "
            << composite.getSymbolAttr().strref();
      if (failed(offload(composite,
                         symbols.lookup<func::FuncOp>(
                             composite.getDecompositionAttr().getAttr()))))
        signalPassFailure();
    });
  }
};
} // namespace
