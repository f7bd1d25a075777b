//===- Arithmetic.cpp - Instructions on registers -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Launch.h"
#include "Simulator/Numbers.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

using Bits = uint64_t;

/// Sets the first operand to what `compute` makes of the next four.
template <typename Compute>
static Action map(const Statement &statement, Compute compute) {
  return [=, slots = std::array{statement[0], statement[1], statement[2],
                                statement[3], statement[4]}](Warp &warp,
                                                             Mask mask) {
    Bits *result = warp[slots[0]];
    const Bits *a = warp[slots[1]], *b = warp[slots[2]], *c = warp[slots[3]],
               *d = warp[slots[4]];
    forEachLane(mask, [&](unsigned lane) {
      result[lane] = compute(a[lane], b[lane], c[lane], d[lane]);
    });
  };
}

/// Applies `compute` to each element of three operands, which may be pairs.
template <typename Compute>
static Action mapElements(const Statement &statement, ScalarType type,
                          Compute compute) {
  if (type.count == 1)
    return map(statement,
               [=](Bits a, Bits b, Bits c, Bits) { return compute(a, b, c); });
  return map(statement, [=](Bits a, Bits b, Bits c, Bits) {
    return (compute(a, b, c) & llvm::maxUIntN(type.bits)) |
           compute(a >> type.bits, b >> type.bits, c >> type.bits) << type.bits;
  });
}

static Bits multiplyHigh(Bits a, Bits b, ScalarType type) {
  if (type.bits < 64)
    return a * b >> type.bits;
  return (type.kind == 's' ? llvm::APIntOps::mulhs
                           : llvm::APIntOps::mulhu)(APInt(64, a), APInt(64, b))
      .getZExtValue();
}

static Bits permute(Bits a, Bits b, Bits selectors, Bits) {
  Bits bytes = b << 32 | static_cast<uint32_t>(a), result = 0;
  for (unsigned place : llvm::seq(4U)) {
    Bits selector = selectors >> 4 * place,
         byte = bytes >> 8 * (selector & 7) & 0xff;
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * place;
  }
  return result;
}

static Action decodeBits(Statement &statement, ScalarType type) {
  StringRef name = statement.name;
  auto apply = [&](auto compute) { return map(statement, compute); };
  if (name == "and")
    return apply([](Bits a, Bits b, Bits, Bits) { return a & b; });
  if (name == "or")
    return apply([](Bits a, Bits b, Bits, Bits) { return a | b; });
  if (name == "xor")
    return apply([](Bits a, Bits b, Bits, Bits) { return a ^ b; });
  if (name == "not")
    return apply([](Bits a, Bits, Bits, Bits) { return ~a; });
  if (name == "shl")
    return apply(
        [](Bits a, uint32_t b, Bits, Bits) { return b < 64 ? a << b : 0; });
  if (name == "shr")
    return apply([=](Bits a, uint32_t b, Bits, Bits) -> Bits {
      a = extend(a, type);
      return type.kind == 's' ? static_cast<int64_t>(a) >> std::min(b, 63U)
             : b < 64         ? a >> b
                              : 0;
    });
  if (name == "shf") {
    bool isLeft = statement.takeAny({"l", "r"}) == "l",
         wraps = statement.takeAny({"wrap", "clamp"}) == "wrap";
    return apply([=](uint32_t low, Bits high, uint32_t count, Bits) {
      count = wraps ? count % 32 : std::min(count, 32U);
      return isLeft ? (high << 32 | low) << count >> 32
                    : (high << 32 | low) >> count;
    });
  }
  if (name == "bfe")
    return apply([=](Bits a, uint8_t start, uint8_t length, Bits) -> Bits {
      if (length == 0 || start >= type.bits)
        return length != 0 && type.kind == 's'
                   ? static_cast<int64_t>(extend(a, type)) >> 63
                   : 0;
      return extend(a >> start,
                    {type.kind, std::min<unsigned>(length, type.bits - start)});
    });
  if (name == "bfi")
    return apply([](Bits field, Bits base, uint8_t start, uint8_t length) {
      Bits mask =
          start < 64
              ? llvm::maskTrailingOnes<Bits>(std::min<unsigned>(length, 64))
                    << start
              : 0;
      return (base & ~mask) | (field << start % 64 & mask);
    });
  if (name == "prmt")
    return apply(permute);
  if (name == "popc")
    return apply([=](Bits a, Bits, Bits, Bits) {
      return llvm::popcount(extend(a, type));
    });
  if (name == "clz")
    return apply([=](Bits a, Bits, Bits, Bits) {
      return type.bits - llvm::bit_width(extend(a, type));
    });
  if (name == "brev")
    return apply([=](Bits a, Bits, Bits, Bits) {
      return llvm::reverseBits(a) >> (64 - type.bits);
    });
  return nullptr;
}

static Action decodeInteger(Statement &statement, ScalarType type) {
  StringRef name = statement.name;
  auto apply = [&](auto compute) {
    return mapElements(statement, type, [=](Bits a, Bits b, Bits c) -> Bits {
      return compute(extend(a, type), extend(b, type), c);
    });
  };
  bool isSigned = type.kind == 's';
  auto isLess = [=](Bits a, Bits b) {
    return isSigned ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b;
  };
  if (name == "add")
    return apply([](Bits a, Bits b, Bits) { return a + b; });
  if (name == "sub")
    return apply([](Bits a, Bits b, Bits) { return a - b; });
  if (name == "neg")
    return apply([](Bits a, Bits, Bits) { return -a; });
  if (name == "abs")
    return apply([=](Bits a, Bits, Bits) { return isLess(a, 0) ? -a : a; });
  if (name == "min" || name == "max")
    return apply([=, isMin = name == "min"](Bits a, Bits b, Bits) {
      return isLess(a, b) == isMin ? a : b;
    });
  // The addend of a `mul` is 0.
  if ((name == "mul" || name == "mad") &&
      statement.takeAny({"lo", "wide", "hi"}) == "hi")
    return apply(
        [=](Bits a, Bits b, Bits c) { return multiplyHigh(a, b, type) + c; });
  if (name == "mul" || name == "mad")
    return apply([](Bits a, Bits b, Bits c) { return a * b + c; });
  if (name == "div" || name == "rem")
    return apply([=, isDivision = name == "div"](Bits a, Bits b, Bits) {
      // A GPU does not trap.
      Bits quotient = b == 0      ? ~Bits(0)
                      : !isSigned ? a / b
                      : b == ~Bits(0)
                          ? -a
                          : static_cast<int64_t>(a) / static_cast<int64_t>(b);
      return isDivision ? quotient : a - quotient * b;
    });
  return decodeBits(statement, type);
}

static Action decodeReal(Statement &statement, ScalarType type) {
  StringRef name = statement.name;
  // In double, only a fused multiply-add of f32 could round twice.
  auto apply = [&](auto compute) {
    if (type.bits == 32)
      return mapElements(statement, type, [=](Bits a, Bits b, Bits c) -> Bits {
        return llvm::bit_cast<uint32_t>(
            compute(toFloat(a), toFloat(b), toFloat(c)));
      });
    return mapElements(statement, type, [=](Bits a, Bits b, Bits c) {
      return encodeFloat(compute(decodeFloat(a, type), decodeFloat(b, type),
                                 decodeFloat(c, type)),
                         type);
    });
  };
  statement.take("rn");
  if (name == "add")
    return apply([](auto a, auto b, auto) { return a + b; });
  if (name == "sub")
    return apply([](auto a, auto b, auto) { return a - b; });
  if (name == "mul")
    return apply([](auto a, auto b, auto) { return a * b; });
  if (name == "div")
    return apply([](auto a, auto b, auto) { return a / b; });
  if (name == "fma")
    return apply([](auto a, auto b, auto c) { return std::fma(a, b, c); });
  if (name == "rcp")
    return apply([](auto a, auto, auto) { return 1 / a; });
  if (name == "sqrt")
    return apply([](auto a, auto, auto) { return std::sqrt(a); });
  if (name == "neg")
    return apply([](auto a, auto, auto) { return -a; });
  if (name == "abs")
    return apply([](auto a, auto, auto) { return std::abs(a); });
  if (name == "copysign")
    return apply([](auto sign, auto magnitude, auto) {
      return std::copysign(magnitude, sign);
    });
  if (name == "min" || name == "max")
    return apply([isMin = name == "min",
                  keepsNaN = statement.take("NaN")](auto a, auto b, auto) {
      if (std::isnan(a) || std::isnan(b))
        return std::isnan(a) == keepsNaN ? a : b;
      return (a == b ? std::signbit(a) : a < b) == isMin ? a : b;
    });
  return nullptr;
}

static Action decodeComparison(Statement &statement, ScalarType type) {
  enum Outcome { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
  if (statement.modifiers.empty())
    return nullptr;
  StringRef relation = statement.modifiers.front();
  statement.take(relation);
  unsigned unordered =
      relation.size() == 3 && relation.consume_back("u") ? Unordered : 0;
  unsigned accepted = llvm::StringSwitch<unsigned>(relation)
                          .Case("eq", Equal)
                          .Case("ne", Less | Greater)
                          .Cases({"lt", "lo"}, Less)
                          .Cases({"le", "ls"}, Less | Equal)
                          .Cases({"gt", "hi"}, Greater)
                          .Cases({"ge", "hs"}, Greater | Equal)
                          .Case("num", Less | Equal | Greater)
                          .Case("nan", Unordered)
                          .Default(0);
  SmallVector<Slot, 4> results = statement.operands.front().slots;
  if (accepted == 0 || results.size() != type.count)
    return nullptr;
  return [=, lhs = statement[1], rhs = statement[2]](Warp &warp, Mask mask) {
    auto compare = [](auto a, auto b) {
      return a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered;
    };
    for (unsigned half : llvm::seq(type.count))
      forEachLane(mask, [&](unsigned lane) {
        Bits a = extend(warp[lhs][lane] >> half * type.bits, type),
             b = extend(warp[rhs][lane] >> half * type.bits, type);
        Outcome outcome =
            type.isFloat() ? compare(decodeFloat(a, type), decodeFloat(b, type))
            : type.kind == 's'
                ? compare(static_cast<int64_t>(a), static_cast<int64_t>(b))
                : compare(a, b);
        warp[results[half]][lane] = (outcome & (accepted | unordered)) != 0;
      });
  };
}

/// Saturates, and takes NaN to 0.
static Bits toInteger(double value, ScalarType type) {
  bool isSigned = type.kind == 's';
  if (std::isnan(value) ||
      value >= std::ldexp(1, static_cast<int>(type.bits) - isSigned))
    return std::isnan(value) ? 0 : llvm::maxUIntN(type.bits - isSigned);
  return isSigned ? static_cast<Bits>(static_cast<int64_t>(
                        std::max<double>(value, llvm::minIntN(type.bits))))
                  : static_cast<Bits>(std::max(value, 0.0));
}

static Action decodeConversion(Statement &statement, ScalarType to) {
  std::optional<ScalarType> source = statement.takeType();
  if (!source)
    return nullptr;
  ScalarType from = *source;
  auto *round = llvm::StringSwitch<double (*)(double)>(
                    statement.takeAny({"rn", "rni", "rzi", "rmi", "rpi"}))
                    .Case("rni", std::nearbyint)
                    .Case("rzi", std::trunc)
                    .Case("rmi", std::floor)
                    .Case("rpi", std::ceil)
                    .Default(nullptr);
  if (!from.isFloat())
    return map(statement, [=](Bits a, Bits, Bits, Bits) {
      a = extend(a, from);
      auto convert = [&](auto number) {
        return encodeFloat(to.bits == 32 ? static_cast<float>(number)
                                         : static_cast<double>(number),
                           to);
      };
      return !to.isFloat()      ? extend(a, to)
             : from.kind == 's' ? convert(static_cast<int64_t>(a))
                                : convert(a);
    });
  return map(statement, [=](Bits a, Bits b, Bits, Bits) {
    double value = round ? round(decodeFloat(a, from)) : decodeFloat(a, from);
    if (to.count == 2)
      return encodeFloat(value, to) << to.bits |
             encodeFloat(decodeFloat(b, from), to);
    return to.isFloat() ? encodeFloat(value, to) : toInteger(value, to);
  });
}

/// A list in braces is the parts of a word, from the lowest.
static Action decodeMove(const Statement &statement, ScalarType type) {
  SmallVector<Slot, 4> to = statement.operands[0].slots,
                       from = statement.operands[1].slots;
  if (to.size() == 1 && from.size() == 1)
    return map(statement, [](Bits a, Bits, Bits, Bits) { return a; });
  return [=](Warp &warp, Mask mask) {
    forEachLane(mask, [&](unsigned lane) {
      Bits word = 0;
      for (auto [index, part] : llvm::enumerate(from))
        word |= (warp[part][lane] & llvm::maxUIntN(type.bits / from.size()))
                << index * type.bits / from.size();
      for (auto [index, part] : llvm::enumerate(to))
        warp[part][lane] = word >> index * type.bits / to.size();
    });
  };
}

Action simulator::decodeArithmetic(Statement &statement) {
  std::optional<ScalarType> type = statement.takeType();
  if (!type || statement.operands.size() < 2)
    return nullptr;
  if (statement.name == "mov")
    return decodeMove(statement, *type);
  if (statement.name == "selp")
    return map(statement, [](Bits a, Bits b, Bits condition, Bits) {
      return condition & 1 ? a : b;
    });
  if (statement.name == "setp")
    return decodeComparison(statement, *type);
  if (statement.name == "cvt")
    return decodeConversion(statement, *type);
  if (statement.name == "cvta") {
    StringRef space = statement.takeAny({"global", "shared", "local"});
    Bits window = space == "global"   ? 0
                  : space == "shared" ? kSharedWindow
                                      : kLocalWindow;
    return map(statement, [offset = statement.take("to") ? -window : window](
                              Bits a, Bits, Bits, Bits) { return a + offset; });
  }
  return type->isFloat() ? decodeReal(statement, *type)
                         : decodeInteger(statement, *type);
}
