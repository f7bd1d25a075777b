//===- Tensor.cpp - Tensors in memory -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Tensor.h"

#include "Driver/ElementTypes.h"
#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>
#include <random>

using namespace mlir;
using namespace mlir::fuse;

Expected<Tensor> Tensor::allocate(RankedTensorType type) {
  std::optional<int64_t> bytes = getByteCount(type);
  if (!bytes)
    return makeError("the size of {0} overflows 64 bits", type);
  Tensor tensor;
  tensor.type = type;
  tensor.numElements = *bytes == 0 ? 0 : type.getNumElements();
  tensor.buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      *bytes, "", llvm::Align(kWorkspaceAlignment));
  if (!tensor.buffer)
    return makeError("cannot allocate {0} bytes for {1}", *bytes, type);
  // No element covers the last bits.
  if (*bytes != 0 && isSubByte(type.getElementType()))
    tensor.getBytes().back() = 0;
  return tensor;
}

template <typename T>
static T load(const Tensor &tensor, int64_t index) {
  return reinterpret_cast<const T *>(tensor.getBytes().data())[index];
}

template <typename T>
static void store(Tensor &tensor, int64_t index, T value) {
  reinterpret_cast<T *>(tensor.getBytes().data())[index] = value;
}

double Tensor::get(int64_t index) const {
  Type element = type.getElementType();
  if (element.isF32())
    return load<float>(*this, index);
  if (element.isF64())
    return load<double>(*this, index);
  if (auto narrow = dyn_cast<FloatType>(element))
    return APFloat(narrow.getFloatSemantics(),
                   APInt(16, load<uint16_t>(*this, index)))
        .convertToDouble();
  if (element.isInteger(64))
    return static_cast<double>(load<int64_t>(*this, index));
  if (element.isInteger(32))
    return load<int32_t>(*this, index);
  unsigned width = element.getIntOrFloatBitWidth();
  int64_t perByte = countPerByte(element);
  uint64_t bits = width == 16 ? load<uint16_t>(*this, index)
                              : load<uint8_t>(*this, index / perByte) >>
                                    (index % perByte * width);
  if (element.isUnsignedInteger() || width == 1)
    return static_cast<double>(bits & llvm::maxUIntN(width));
  return static_cast<double>(llvm::SignExtend64(bits, width));
}

std::string Tensor::format(int64_t index, int digits) const {
  Type element = type.getElementType();
  if (element.isFloat())
    return llvm::to_string(llvm::format("%.*g", digits, get(index)));
  return std::to_string(element.isInteger(64)
                            ? load<int64_t>(*this, index)
                            : static_cast<int64_t>(get(index)));
}

static uint16_t roundToNarrowFloat(double value, FloatType type) {
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                  &losesInfo);
  return rounded.bitcastToAPInt().getZExtValue();
}

/// Sets an element of a byte or less.
static void storeBits(Tensor &tensor, int64_t index, int value) {
  int64_t perByte = countPerByte(tensor.getType().getElementType()),
          width = 8 / perByte, shift = index % perByte * width;
  uint64_t mask = llvm::maxUIntN(width) << shift;
  store<uint8_t>(tensor, index / perByte,
                 (load<uint8_t>(tensor, index / perByte) & ~mask) |
                     ((static_cast<uint64_t>(value) << shift) & mask));
}

void Tensor::set(int64_t index, double value) {
  Type element = type.getElementType();
  if (element.isF32())
    store(*this, index, static_cast<float>(value));
  else if (element.isF64())
    store(*this, index, value);
  else if (auto narrow = dyn_cast<FloatType>(element))
    store(*this, index, roundToNarrowFloat(value, narrow));
  else if (element.isInteger(64))
    store(*this, index, static_cast<int64_t>(value));
  else if (element.isInteger(32))
    store(*this, index, static_cast<int32_t>(value));
  else if (element.isInteger(16))
    store(*this, index, static_cast<uint16_t>(static_cast<int>(value)));
  else
    storeBits(*this, index, static_cast<int>(value));
}

void Tensor::fillRandomly(uint64_t seed, bool mayBeIndices) {
  // The standard fixes this generator's output, but not its distributions'.
  std::mt19937_64 random(seed);
  Type element = type.getElementType();
  unsigned width = element.getIntOrFloatBitWidth();
  // Wide integers stay small, so that their products do not overflow.
  unsigned integerBits = width <= 8 ? width : 3;
  if (mayBeIndices)
    integerBits = 1;
  for (int64_t i = 0; i < numElements; ++i) {
    if (element.isFloat())
      set(i, static_cast<double>(random() >> 11) * 0x1p-52 - 1);
    else
      set(i, static_cast<double>(random() >> (64 - integerBits)));
  }
}

Expected<Tensor> Tensor::convert(FloatType elementType) const {
  Expected<Tensor> copy = allocate(type.clone(type.getShape(), elementType));
  if (copy)
    for (int64_t i = 0; i < numElements; ++i)
      copy->set(i, get(i));
  return copy;
}

Expected<Tensor> Tensor::convertIntegers(IntegerType elementType) const {
  Expected<Tensor> copy = allocate(type.clone(type.getShape(), elementType));
  for (int64_t i = 0; copy && i < numElements; ++i) {
    copy->set(i, get(i));
    if (copy->get(i) != get(i))
      return makeError("{0} does not fit {1}", format(i, 0), elementType);
  }
  return copy;
}

double fuse::getTolerance(Type elementType) {
  if (elementType.isBF16())
    return 3e-2;
  if (elementType.isF16())
    return 4e-3;
  if (elementType.isF32())
    return 1e-4;
  return elementType.isF64() ? 1e-10 : 0;
}

static double getMeanFiniteMagnitude(const Tensor &tensor) {
  double mean = 0, count = 0;
  for (int64_t i = 0; i < tensor.getNumElements(); ++i)
    if (double value = tensor.get(i); std::isfinite(value))
      mean += (std::abs(value) - mean) / ++count;
  return mean;
}

static double getError(const Tensor &got, const Tensor &wanted, int64_t index,
                       double typical) {
  double x = got.get(index), y = wanted.get(index);
  double difference = std::abs(x - y);
  // A double does not hold every i64.
  if (got.getType().getElementType().isInteger(64) &&
      load<int64_t>(got, index) != load<int64_t>(wanted, index))
    difference = std::max(difference, 1.0);
  else if (x == y || (std::isnan(x) && std::isnan(y)))
    return 0;
  if (!std::isfinite(difference))
    return INFINITY;
  return difference / (std::abs(y) + typical);
}

Expected<double> fuse::compare(const Tensor &got, const Tensor &wanted,
                               double tolerance) {
  if (got.getType() != wanted.getType())
    return makeError("got {0}, expected {1}", got.getType(), wanted.getType());
  double typical = getMeanFiniteMagnitude(wanted), largest = 0;
  int64_t numWrong = 0, worst = 0;
  for (int64_t i = 0; i < got.getNumElements(); ++i) {
    double error = getError(got, wanted, i, typical);
    numWrong += error > tolerance;
    if (error > largest) {
      largest = error;
      worst = i;
    }
  }
  if (numWrong == 0)
    return largest;
  int digits = got.getType().getElementType().isF64() ? 17 : 9;
  SmallVector<int64_t> position =
      delinearize(worst, computeStrides(got.getType().getShape()));
  return makeError("{0} of {1} elements differ; at [{2}] got {3}, expected {4}",
                   numWrong, got.getNumElements(),
                   llvm::iterator_range(position), got.format(worst, digits),
                   wanted.format(worst, digits));
}
