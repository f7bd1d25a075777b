//===- Batch.cpp - Blocks of scalars, for constant folding ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/Batch.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::fuse;

using llvm::bit_cast;

namespace {
/// How elements that C++ has a type for are kept in memory.
template <typename T>
struct NativeFormat {
  using Stored = T;
  using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;

  static int64_t decode(T value) { return bit_cast<int64_t>(Wide(value)); }
  static T encode(int64_t lane) { return static_cast<T>(bit_cast<Wide>(lane)); }
};

/// An integer in the low bits of a byte.
template <unsigned Bits>
struct NarrowFormat {
  using Stored = uint8_t;
  static int64_t decode(uint8_t value) {
    return llvm::SignExtend64<Bits>(value);
  }
  static uint8_t encode(int64_t lane) { return lane & llvm::maxUIntN(Bits); }
};

/// A 16-bit IEEE float. APFloat does the same, far too slowly for a weight.
template <int MantissaBits>
struct HalfFormat {
  using Stored = uint16_t;

  static constexpr int kSign = 0x8000;
  static constexpr int kOne = 1 << MantissaBits;
  static constexpr int kInfinity = kSign - kOne;
  static constexpr int kMinExponent = 2 - (1 << (14 - MantissaBits));

  static int64_t decode(uint16_t bits) {
    int magnitude = bits & ~kSign;
    int steps = std::max(magnitude / kOne - 1, 0);
    double value = std::ldexp(magnitude - steps * kOne,
                              kMinExponent + steps - MantissaBits);
    if (magnitude >= kInfinity)
      value = magnitude == kInfinity ? INFINITY : NAN;
    return bit_cast<int64_t>(bits & kSign ? -value : value);
  }

  static uint16_t encode(int64_t lane) {
    double value = std::fabs(bit_cast<double>(lane));
    int magnitude = std::isnan(value) ? kInfinity + kOne / 2 : kInfinity;
    if (std::isfinite(value)) {
      // A mantissa that rounds up to 2 carries into the exponent.
      int exponent = std::max(std::ilogb(value), kMinExponent);
      auto mantissa = static_cast<int>(
          std::nearbyint(std::ldexp(value, MantissaBits - exponent)));
      magnitude =
          std::min((exponent - kMinExponent) * kOne + mantissa, kInfinity);
    }
    return (lane < 0 ? kSign : 0) | magnitude;
  }
};
} // namespace

/// Calls `visit` with the format of `type`. Returns whether there is one.
template <typename Visitor>
static bool visitFormat(Type type, Visitor visit) {
  if (type.isF32())
    visit(NativeFormat<float>());
  else if (type.isF64())
    visit(NativeFormat<double>());
  else if (type.isF16())
    visit(HalfFormat<10>());
  else if (type.isBF16())
    visit(HalfFormat<7>());
  else if (type.isSignlessInteger(1))
    visit(NarrowFormat<1>());
  else if (type.isSignlessInteger(2))
    visit(NarrowFormat<2>());
  else if (type.isSignlessInteger(4))
    visit(NarrowFormat<4>());
  else if (type.isSignlessInteger(8))
    visit(NativeFormat<int8_t>());
  else if (type.isSignlessInteger(16))
    visit(NativeFormat<int16_t>());
  else if (type.isSignlessInteger(32))
    visit(NativeFormat<int32_t>());
  else if (type.isSignlessInteger(64) || type.isIndex())
    visit(NativeFormat<int64_t>());
  else
    return false;
  return true;
}

bool fuse::fitsInBatch(Type type) {
  return visitFormat(type, [](auto) {});
}

void fuse::narrowBatch(Type type, Batch &lanes, size_t count) {
  visitFormat(type, [&](auto format) {
    for (size_t i = 0; i < count; ++i)
      lanes[i] = format.decode(format.encode(lanes[i]));
  });
}

void fuse::loadBatch(Type type, const char *data, ArrayRef<int64_t> offsets,
                     Batch &lanes) {
  visitFormat(type, [&](auto format) {
    for (size_t i = 0; i < offsets.size(); ++i) {
      typename decltype(format)::Stored element;
      std::memcpy(&element, data + offsets[i] * sizeof(element),
                  sizeof(element));
      lanes[i] = format.decode(element);
    }
  });
}

void fuse::storeBatch(Type type, char *data, ArrayRef<int64_t> offsets,
                      const Batch &lanes) {
  visitFormat(type, [&](auto format) {
    for (size_t i = 0; i < offsets.size(); ++i) {
      auto element = format.encode(lanes[i]);
      std::memcpy(data + offsets[i] * sizeof(element), &element,
                  sizeof(element));
    }
  });
}
