//===- Numbers.cpp - The bits of numbers ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Numbers.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

double simulator::decodeFloat(uint64_t bits, ScalarType type) {
  if (type.bits != 16)
    return type.bits == 64 ? llvm::bit_cast<double>(bits) : toFloat(bits);
  if (type.kind == 'h')
    return toFloat(bits << 16);
  // Tensor cores read so many that APFloat would take most of the time.
  uint64_t sign = (bits & 0x8000) << 16, magnitude = (bits & 0x7fff) << 13;
  return (bits & 0x7c00) == 0x7c00 ? toFloat(sign | 0x7f800000 | magnitude)
                                   : toFloat(sign | magnitude) * 0x1p112;
}

uint64_t simulator::encodeFloat(double value, ScalarType type) {
  if (type.bits != 16)
    return type.bits == 64
               ? llvm::bit_cast<uint64_t>(value)
               : llvm::bit_cast<uint32_t>(static_cast<float>(value));
  APFloat number(value);
  bool losesInfo = false;
  number.convert(type.kind == 'h' ? APFloat::BFloat() : APFloat::IEEEhalf(),
                 APFloat::rmNearestTiesToEven, &losesInfo);
  return number.bitcastToAPInt().getZExtValue();
}
