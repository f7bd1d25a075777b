//===- Shapes.h - Shape inference for graph ops ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_SHAPES_H
#define FUSE_DIALECT_FUSE_IR_SHAPES_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::fuse {

/// The loops that compute a graph op: one for each dimension of the result, in
/// order, and then those that are reduced. Verifiers and lowerings share it.
struct IndexSpace {
  /// Each loop's size, or `ShapedType::kDynamic` if no operand fixes it.
  SmallVector<int64_t> sizes;
  /// From the loops to each operand's dimensions; 0 where a size of 1
  /// broadcasts.
  SmallVector<AffineMap> operandMaps;
  unsigned numReductions = 0;

  ArrayRef<int64_t> getResultShape() const {
    return ArrayRef(sizes).drop_back(numReductions);
  }
};

/// The operands of an op that may not exist yet, and where its errors go.
class ShapeQuery {
public:
  explicit ShapeQuery(Operation *op)
      : ShapeQuery(op->getContext(), op->getLoc(), op->getName().getStringRef(),
                   op->getOperands()) {
    this->op = op;
  }
  /// Without a `location`, errors are silent.
  ShapeQuery(MLIRContext *context, std::optional<Location> location,
             StringRef opName, ValueRange operands)
      : context(context), location(location), opName(opName),
        operands(operands) {}

  MLIRContext *getContext() const { return context; }
  ValueRange getOperands() const { return operands; }

  /// Whether all operands are ranked tensors.
  bool isRanked() const;
  /// The shape of a ranked operand.
  ArrayRef<int64_t> getShape(unsigned operand) const;

  InFlightDiagnostic emitOpError() const;

private:
  MLIRContext *context;
  std::optional<Location> location;
  StringRef opName;
  ValueRange operands;
  Operation *op = nullptr;
};

/// Takes ranked operands, and emits an error if their shapes do not fit
/// together.
using InferSpaceFn = function_ref<FailureOr<IndexSpace>(const ShapeQuery &)>;

FailureOr<IndexSpace> inferElementwiseSpace(const ShapeQuery &query);
FailureOr<IndexSpace> inferMatmulSpace(const ShapeQuery &query);

/// Checks that the size in bytes of each tensor of `op` fits in 63 bits.
LogicalResult verifyTensorSizes(Operation *op);

/// Checks the operands of `op` against each other and against its result, as
/// far as they are ranked.
LogicalResult verifyIndexSpace(Operation *op, InferSpaceFn infer);

/// Appends the result that `infer` gives, which is unranked if an operand is.
LogicalResult
inferComponents(const ShapeQuery &query, InferSpaceFn infer, Type elementType,
                SmallVectorImpl<ShapedTypeComponents> &components);

/// Appends the sizes of the result of `op`: constants where its type has them,
/// and what `getDynamicSize` returns elsewhere. Fails if it is unranked.
LogicalResult
reifyResult(OpBuilder &builder, Operation *op,
            function_ref<OpFoldResult(unsigned dim)> getDynamicSize,
            ReifiedRankedShapedTypeDims &shapes);

/// Appends the sizes of the result of `op`, in terms of those of its operands.
/// Fails if any of them is unranked.
LogicalResult reifyIndexSpace(OpBuilder &builder, Operation *op,
                              InferSpaceFn infer,
                              ReifiedRankedShapedTypeDims &shapes);

/// Whether all tensors that `op` takes and gives have static shapes.
bool hasOnlyStaticShapes(Operation *op);

/// A graph op with a dynamic size may fail, so it must not run where the
/// program would not have run it.
template <typename ConcreteType>
struct SpeculatableIfStatic
    : OpTrait::TraitBase<ConcreteType, SpeculatableIfStatic> {
  Speculation::Speculatability getSpeculatability() {
    return hasOnlyStaticShapes(this->getOperation())
               ? Speculation::Speculatable
               : Speculation::NotSpeculatable;
  }
};

/// Marks the graph ops that work element by element, with broadcasting.
template <typename ConcreteType>
struct Broadcasts : OpTrait::TraitBase<ConcreteType, Broadcasts> {};

/// The product of the static sizes in `shape`.
int64_t getStaticProduct(ArrayRef<int64_t> shape);

/// `shape` as it appears in messages, such as `[2, ?, 8]`.
std::string formatShape(ArrayRef<int64_t> shape);

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_IR_SHAPES_H
