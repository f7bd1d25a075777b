//===- Numbers.h - The bits of numbers ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SIMULATOR_NUMBERS_H
#define FUSE_TEST_SIMULATOR_NUMBERS_H

#include "Simulator/Program.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::fuse::simulator {

/// The integer in the low bits, with its sign if the type has one.
inline uint64_t extend(uint64_t bits, ScalarType type) {
  unsigned unused = 64 - type.bits;
  return type.kind == 's' ? static_cast<uint64_t>(
                                static_cast<int64_t>(bits << unused) >> unused)
                          : bits << unused >> unused;
}

inline float toFloat(uint64_t bits) {
  return llvm::bit_cast<float>(static_cast<uint32_t>(bits));
}

/// These take any float type, and round to nearest even.
double decodeFloat(uint64_t bits, ScalarType type);
uint64_t encodeFloat(double value, ScalarType type);

} // namespace mlir::fuse::simulator

#endif // FUSE_TEST_SIMULATOR_NUMBERS_H
