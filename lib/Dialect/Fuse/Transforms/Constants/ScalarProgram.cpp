//===- ScalarProgram.cpp - An interpreter for scalar bodies ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ScalarProgram.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

using llvm::bit_cast;
using Kernel = ScalarProgram::Kernel;

namespace {
/// Makes kernels from functions of scalars of type `T`. A function returns a
/// double for a float and an integer for an integer; the program narrows it.
template <typename T>
struct KernelsOn {
  /// The bits of an operand that count: all, unless it is unsigned and narrow.
  int64_t mask = -1;

  template <typename Fn>
  Kernel binary(Fn fn) const {
    return [fn, mask = mask](Batch &result, ArrayRef<const Batch *> operands,
                             size_t count) {
      const Batch &lhs = *operands.front();
      const Batch &rhs = *operands.back();
      for (size_t i = 0; i < count; ++i) {
        auto value = fn(bit_cast<T>(lhs[i] & mask), bit_cast<T>(rhs[i] & mask));
        if constexpr (std::is_floating_point_v<decltype(value)>)
          result[i] = bit_cast<int64_t>(static_cast<double>(value));
        else
          result[i] = static_cast<int64_t>(value);
      }
    };
  }

  template <typename Fn>
  Kernel unary(Fn fn) const {
    return binary([fn](T x, T) { return fn(x); });
  }

  /// Picks the right overload of a function from <cmath>.
  Kernel call(T (*fn)(T)) const { return unary(fn); }
  Kernel call2(T (*fn)(T, T)) const { return binary(fn); }
};
} // namespace

/// IEEE's `maximum`: NaN wins, and 0 is above -0.
static double maximum(double x, double y) {
  if (std::isnan(x) || std::isnan(y))
    return NAN;
  return x > y || (x == y && std::signbit(y)) ? x : y;
}

static Kernel getFloatComparison(arith::CmpFOp op) {
  // A predicate is the set of outcomes for which it holds.
  auto holdsFor = [&](double x, double y) {
    return arith::applyCmpPredicate(op.getPredicate(), APFloat(x), APFloat(y));
  };
  return KernelsOn<double>().binary(
      [less = holdsFor(0, 1), equal = holdsFor(0, 0), greater = holdsFor(1, 0),
       unordered = holdsFor(NAN, 0)](double x, double y) {
        if (std::isunordered(x, y))
          return unordered;
        return x == y ? equal : (x < y ? less : greater);
      });
}

/// Out of range, arith's result is poison, but C++'s behaviour is undefined.
template <typename T>
static T truncateToInteger(double x) {
  bool fits = x >= static_cast<double>(std::numeric_limits<T>::min()) &&
              x < std::ldexp(1.0, std::numeric_limits<T>::digits);
  return fits ? static_cast<T>(x) : 0;
}

static Kernel getFloatKernel(Operation *op) {
  KernelsOn<double> on;
  return llvm::TypeSwitch<Operation *, Kernel>(op)
      .Case([&](arith::AddFOp) { return on.binary(std::plus<>()); })
      .Case([&](arith::SubFOp) { return on.binary(std::minus<>()); })
      .Case([&](arith::MulFOp) { return on.binary(std::multiplies<>()); })
      .Case([&](arith::DivFOp) { return on.binary(std::divides<>()); })
      .Case([&](arith::NegFOp) { return on.unary(std::negate<>()); })
      .Case([&](arith::MaximumFOp) { return on.binary(maximum); })
      .Case([&](arith::MinimumFOp) {
        return on.binary([](double x, double y) { return -maximum(-x, -y); });
      })
      .Case([&](arith::MaxNumFOp) { return on.call2(std::fmax); })
      .Case([&](arith::MinNumFOp) { return on.call2(std::fmin); })
      .Case(getFloatComparison)
      .Case<arith::ExtFOp, arith::TruncFOp>([&](Operation *op) {
        auto truncation = dyn_cast<arith::TruncFOp>(op);
        if (truncation && truncation.getRoundingmode())
          return Kernel();
        return on.unary([](double x) { return x; });
      })
      .Case(
          [&](arith::FPToSIOp) { return on.unary(truncateToInteger<int64_t>); })
      .Case([&](arith::FPToUIOp) {
        return on.unary(truncateToInteger<uint64_t>);
      })
      .Case([&](math::AbsFOp) { return on.call(std::fabs); })
      .Case([&](math::CeilOp) { return on.call(std::ceil); })
      .Case([&](math::CosOp) { return on.call(std::cos); })
      .Case([&](math::ErfOp) { return on.call(std::erf); })
      .Case([&](math::ExpOp) { return on.call(std::exp); })
      .Case([&](math::FloorOp) { return on.call(std::floor); })
      .Case([&](math::LogOp) { return on.call(std::log); })
      .Case([&](math::PowFOp) { return on.call2(std::pow); })
      .Case([&](math::RoundEvenOp) { return on.call(std::nearbyint); })
      .Case([&](math::RsqrtOp) {
        return on.unary([](double x) { return 1 / std::sqrt(x); });
      })
      .Case([&](math::SinOp) { return on.call(std::sin); })
      .Case([&](math::SqrtOp) { return on.call(std::sqrt); })
      .Case([&](math::TanhOp) { return on.call(std::tanh); })
      .Default(Kernel());
}

static Kernel getIntegerComparison(arith::CmpIOp op) {
  // Extending by the sign keeps the order, both signed and unsigned.
  return KernelsOn<uint64_t>().binary(
      [predicate = op.getPredicate()](uint64_t x, uint64_t y) {
        return arith::applyCmpPredicate(predicate, APInt(64, x), APInt(64, y));
      });
}

/// A detour through double would round a large integer twice.
template <typename T>
static Kernel getConversionToFloat(KernelsOn<T> on, Type type) {
  if (type.isF32())
    return on.unary([](T x) { return static_cast<float>(x); });
  return on.unary([](T x) { return static_cast<double>(x); });
}

static Kernel getIntegerKernel(Operation *op) {
  Type type = op->getOperand(0).getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  KernelsOn<int64_t> onSigned;
  KernelsOn<uint64_t> on{static_cast<int64_t>(llvm::maxUIntN(width))};
  auto identity = [](auto x) { return x; };
  auto max = [](auto x, auto y) { return std::max(x, y); };
  auto min = [](auto x, auto y) { return std::min(x, y); };
  auto negate = [](int64_t x) { return static_cast<int64_t>(-uint64_t(x)); };
  return llvm::TypeSwitch<Operation *, Kernel>(op)
      .Case([&](arith::AddIOp) { return on.binary(std::plus<>()); })
      .Case([&](arith::SubIOp) { return on.binary(std::minus<>()); })
      .Case([&](arith::MulIOp) { return on.binary(std::multiplies<>()); })
      .Case([&](arith::AndIOp) { return on.binary(std::bit_and<>()); })
      .Case([&](arith::OrIOp) { return on.binary(std::bit_or<>()); })
      .Case([&](arith::XOrIOp) { return on.binary(std::bit_xor<>()); })
      .Case([&](arith::DivUIOp) {
        return on.binary([](uint64_t x, uint64_t y) { return y ? x / y : 0; });
      })
      .Case([&](arith::DivSIOp) {
        return onSigned.binary([negate](int64_t x, int64_t y) {
          return y == -1 ? negate(x) : (y ? x / y : 0);
        });
      })
      .Case([&](arith::MaxSIOp) { return onSigned.binary(max); })
      .Case([&](arith::MinSIOp) { return onSigned.binary(min); })
      .Case([&](arith::MaxUIOp) { return on.binary(max); })
      .Case([&](arith::MinUIOp) { return on.binary(min); })
      .Case([&](math::AbsIOp) {
        return onSigned.unary(
            [negate](int64_t x) { return std::max(x, negate(x)); });
      })
      .Case(getIntegerComparison)
      .Case<arith::ExtSIOp, arith::IndexCastOp, arith::TruncIOp>(
          [&](Operation *) { return onSigned.unary(identity); })
      .Case([&](arith::ExtUIOp) { return on.unary(identity); })
      .Case([&](arith::SIToFPOp op) {
        return getConversionToFloat(onSigned, op.getType());
      })
      .Case([&](arith::UIToFPOp op) {
        return getConversionToFloat(on, op.getType());
      })
      .Default(Kernel());
}

static void selectLanes(Batch &result, ArrayRef<const Batch *> operands,
                        size_t count) {
  for (size_t i = 0; i < count; ++i)
    result[i] = (*operands[(*operands[0])[i] ? 1 : 2])[i];
}

static Kernel getKernel(Operation *op) {
  if (isa<arith::SelectOp>(op))
    return selectLanes;
  return isa<FloatType>(op->getOperand(0).getType()) ? getFloatKernel(op)
                                                     : getIntegerKernel(op);
}

static std::optional<int64_t> getConstantLane(Value value) {
  if (!fitsInBatch(value.getType()))
    return std::nullopt;
  if (FloatAttr number; matchPattern(value, m_Constant(&number)))
    return bit_cast<int64_t>(number.getValueAsDouble());
  if (IntegerAttr number; matchPattern(value, m_Constant(&number)))
    return number.getValue().getSExtValue();
  return std::nullopt;
}

unsigned ScalarProgram::addRegister(Value value) {
  registerOf[value] = registers.size();
  registers.emplace_back();
  return registers.size() - 1;
}

LogicalResult ScalarProgram::appendOperands(Operation &op,
                                            SmallVectorImpl<unsigned> &into) {
  for (Value operand : op.getOperands()) {
    if (!registerOf.contains(operand)) {
      std::optional<int64_t> lane = getConstantLane(operand);
      if (!lane)
        return failure();
      unsigned index = addRegister(operand);
      registers[index].fill(*lane);
    }
    into.push_back(registerOf.at(operand));
  }
  return success();
}

LogicalResult ScalarProgram::appendInstruction(Operation &op) {
  Instruction instruction;
  if (op.getNumResults() != 1 || op.getNumOperands() == 0 ||
      failed(appendOperands(op, instruction.operands)))
    return failure();
  instruction.kernel = getKernel(&op);
  instruction.type = op.getResult(0).getType();
  if (!instruction.kernel || !fitsInBatch(instruction.type))
    return failure();
  instruction.result = addRegister(op.getResult(0));
  instructions.push_back(std::move(instruction));
  return success();
}

std::optional<ScalarProgram> ScalarProgram::compile(Block &body,
                                                    ValueRange inputs) {
  if (!llvm::all_of(inputs.getTypes(), fitsInBatch))
    return std::nullopt;
  ScalarProgram program;
  for (Value input : inputs)
    program.addRegister(input);
  for (Operation &op : body.without_terminator()) {
    bool isGiven =
        op.getNumResults() == 1 && program.registerOf.contains(op.getResult(0));
    if (!isGiven && !isa<arith::ConstantOp>(op) &&
        failed(program.appendInstruction(op)))
      return std::nullopt;
  }
  if (failed(program.appendOperands(body.back(), program.outputs)))
    return std::nullopt;
  return program;
}

void ScalarProgram::run(size_t count) {
  for (const Instruction &instruction : instructions) {
    auto operands = llvm::map_to_vector<3>(
        instruction.operands,
        [&](unsigned index) -> const Batch * { return &registers[index]; });
    Batch &result = registers[instruction.result];
    instruction.kernel(result, operands, count);
    narrowBatch(instruction.type, result, count);
  }
}
