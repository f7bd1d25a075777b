//===- Compare.cpp - Whether an op is like a pattern's --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Compare.h"

#include "Dialect/Fuse/Transforms/Composites/Pattern.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

bool fuse::matchesType(Type pattern, Type type, bool anyElementType) {
  auto patternTensor = dyn_cast<TensorType>(pattern),
       tensor = dyn_cast<TensorType>(type);
  if (!patternTensor || !tensor)
    return pattern == type ||
           (anyElementType && pattern.isIntOrFloat() && type.isIntOrFloat());
  if (!anyElementType &&
      patternTensor.getElementType() != tensor.getElementType())
    return false;
  if (!patternTensor.hasRank())
    return true;
  return tensor.hasRank() &&
         llvm::equal(patternTensor.getShape(), tensor.getShape(),
                     [](int64_t wanted, int64_t size) {
                       return ShapedType::isDynamic(wanted) || wanted == size;
                     });
}

/// The number that a scalar or a splat holds.
static Attribute getNumber(Attribute attr) {
  if (auto splat = dyn_cast<SplatElementsAttr>(attr))
    return splat.getSplatValue<Attribute>();
  return isa<FloatAttr, IntegerAttr>(attr) ? attr : nullptr;
}

/// Floats of two types are the same number if the wider one rounds to the
/// other.
static bool haveSameNumber(Attribute pattern, Attribute attr) {
  pattern = getNumber(pattern);
  attr = getNumber(attr);
  if (!pattern || !attr || isa<FloatAttr>(pattern) != isa<FloatAttr>(attr))
    return false;
  if (auto integer = dyn_cast<IntegerAttr>(pattern))
    return llvm::APSInt::isSameValue(
        llvm::APSInt(integer.getValue(), /*isUnsigned=*/false),
        llvm::APSInt(cast<IntegerAttr>(attr).getValue(), /*isUnsigned=*/false));
  APFloat narrow = cast<FloatAttr>(pattern).getValue(),
          wide = cast<FloatAttr>(attr).getValue();
  if (APFloat::semanticsPrecision(narrow.getSemantics()) >
      APFloat::semanticsPrecision(wide.getSemantics()))
    std::swap(narrow, wide);
  bool losesInfo = false;
  std::ignore = wide.convert(narrow.getSemantics(),
                             APFloat::rmNearestTiesToEven, &losesInfo);
  return narrow.bitwiseIsEqual(wide);
}

std::optional<NamedAttribute> fuse::findOtherAttribute(Operation *pattern,
                                                       Operation *op,
                                                       bool anyElementType) {
  auto any = pattern->getAttrOfType<ArrayAttr>(kAnyAttrName);
  for (NamedAttribute wanted : pattern->getAttrDictionary()) {
    // Linalg caches its maps in an attribute.
    if (wanted.getName() == kAnyAttrName || wanted.getName() == kPassAttrName ||
        wanted.getName().strref().starts_with("linalg.memoized") ||
        (any && llvm::is_contained(any, wanted.getName())))
      continue;
    Attribute attr = op->getAttr(wanted.getName());
    if (attr != wanted.getValue() &&
        !(attr && anyElementType &&
          pattern->hasTrait<OpTrait::ConstantLike>() &&
          haveSameNumber(wanted.getValue(), attr)))
      return wanted;
  }
  return std::nullopt;
}

bool fuse::commutes(Operation *op) {
  return op->getNumOperands() >= 2 &&
         (op->hasTrait<OpTrait::IsCommutative>() ||
          isa<linalg::AddOp, linalg::MulOp, linalg::MaxOp, linalg::MinOp>(op));
}
