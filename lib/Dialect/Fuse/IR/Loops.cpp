//===- Loops.cpp - What ops with indexing maps share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Loops.h"

#include "Support/SubBytes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

SmallVector<Dimension>
fuse::findLoopDimensions(ArrayRef<AffineMap> maps,
                         function_ref<bool(Dimension)> isPreferred) {
  SmallVector<Dimension> found(maps.front().getNumDims());
  for (unsigned operand : llvm::seq<unsigned>(maps.size()))
    for (unsigned dim : llvm::seq(maps[operand].getNumResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(maps[operand].getResult(dim)))
        if (Dimension &best = found[loop.getPosition()];
            !best || (!isPreferred(best) && isPreferred({operand, dim})))
          best = {operand, dim};
  return found;
}

static int64_t getStaticSize(ValueRange operands, Dimension where) {
  return where ? cast<ShapedType>(operands[where.operand].getType())
                     .getDimSize(where.dim)
               : ShapedType::kDynamic;
}

SmallVector<Dimension> fuse::findLoopDimensions(ValueRange operands,
                                                ArrayRef<AffineMap> maps) {
  return findLoopDimensions(maps, [&](Dimension where) {
    return ShapedType::isStatic(getStaticSize(operands, where));
  });
}

SmallVector<int64_t> fuse::getStaticLoopSizes(ValueRange operands,
                                              ArrayRef<AffineMap> maps) {
  return llvm::map_to_vector(
      findLoopDimensions(operands, maps),
      [&](Dimension where) { return getStaticSize(operands, where); });
}

static bool widensTo(Type narrow, Type wide) {
  // Quantized weights meet activations that are floats.
  if ((narrow.isInteger(8) || isSubByte(narrow)) && wide.isF32())
    return true;
  return narrow == wide ||
         (wide.isIntOrFloat() &&
          isa<FloatType>(narrow) == isa<FloatType>(wide) &&
          narrow.getIntOrFloatBitWidth() < wide.getIntOrFloatBitWidth());
}

LogicalResult fuse::verifyFactor(Operation *op, Type type, bool isUnsigned,
                                 Type sum) {
  if (!widensTo(type, sum))
    return op->emitOpError()
           << "cannot widen " << type << " to the type of the sum, " << sum;
  if (isUnsigned && !isa<IntegerType>(type))
    return op->emitOpError()
           << "marks an operand of " << type << " as unsigned";
  return success();
}
