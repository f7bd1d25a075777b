//===- SubBytes.cpp - Integers of two and four bits -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/SubBytes.h"

using namespace mlir;

bool fuse::isPacked(ShapedType type, size_t size) {
  return isSubByte(type.getElementType()) &&
         size == llvm::divideCeil(type.getNumElements(),
                                  countPerByte(type.getElementType()));
}

template <unsigned PerByte>
static void unpack(const char *data, MutableArrayRef<char> elements,
                   unsigned bits) {
  for (auto [index, element] : llvm::enumerate(elements))
    element =
        static_cast<char>((data[index / PerByte] >> (index % PerByte * bits)) &
                          llvm::maxUIntN(bits));
}

void fuse::unpackElements(ShapedType type, ArrayRef<char> data,
                          char *elements) {
  unsigned bits = type.getElementTypeBitWidth();
  auto *copy = !isPacked(type, data.size()) ? unpack<1>
               : bits == 4                  ? unpack<2>
                                            : unpack<4>;
  copy(data.data(), MutableArrayRef(elements, type.getNumElements()), bits);
}

void fuse::packElements(Type element, ArrayRef<char> elements,
                        MutableArrayRef<char> packed) {
  unsigned bits = element.getIntOrFloatBitWidth();
  llvm::fill(packed, 0);
  for (auto [index, value] : llvm::enumerate(elements)) {
    char &byte = packed[index * bits / 8];
    byte = static_cast<char>(
        byte | ((value & llvm::maxUIntN(bits)) << (index * bits % 8)));
  }
}
