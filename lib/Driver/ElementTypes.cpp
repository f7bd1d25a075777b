//===- ElementTypes.cpp - The types that cross the C interface ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/ElementTypes.h"

#include "Support/SubBytes.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::fuse;

ArrayRef<ElementType> fuse::getElementTypes() {
  // NumPy has no bf16, and saves that of ml_dtypes as two opaque bytes.
  // Packed integers are bytes in its files.
  static constexpr ElementType kTypes[] = {
      {"f16", "uint16_t", "f2"},  {"bf16", "uint16_t", "V2"},
      {"f32", "float", "f4"},     {"f64", "double", "f8"},
      {"i1", "bool", "b1"},       {"i8", "int8_t", "i1"},
      {"ui8", "uint8_t", "u1"},   {"i32", "int32_t", "i4"},
      {"i64", "int64_t", "i8"},   {"i16", "int16_t", "i2"},
      {"ui16", "uint16_t", "u2"}, {"i4", "uint8_t", "i1"},
      {"ui4", "uint8_t", "u1"},   {"i2", "uint8_t", "i1"},
      {"ui2", "uint8_t", "u1"}};
  return kTypes;
}

const ElementType *fuse::lookUpElementType(Type type) {
  std::string name = llvm::to_string(type);
  for (const ElementType &known : getElementTypes())
    if (known.mlirName == name)
      return &known;
  return nullptr;
}

unsigned fuse::getElementSize(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementSize(complex.getElementType());
  if (!type.isIntOrFloat())
    return sizeof(int64_t);
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8U);
}

std::optional<int64_t> fuse::getByteCount(ShapedType type) {
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  int64_t bytes = getElementSize(type.getElementType());
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size) && llvm::MulOverflow(bytes, size, bytes))
      return std::nullopt;
  return llvm::divideCeilSigned(bytes, countPerByte(type.getElementType()));
}
