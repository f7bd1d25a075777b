//===- WeightValues.cpp - Rounds and quantizes a constant -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Weights/WeightValues.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/bit.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::fuse;
using llvm::bit_cast;

/// How many more fraction bits f32 has than f16.
static constexpr unsigned kF16Shift = 13;
/// The difference of their exponent biases, in its place in an f32.
static constexpr uint32_t kF16Rebias = (127 - 15) << 23;
static constexpr uint16_t kF16Infinity = 0x7c00, kSign = 0x8000;
/// A NaN in both f16 and bf16.
static constexpr uint16_t kNaN = 0x7fff;

/// Drops `count` low bits, with ties to even.
static uint32_t roundOff(uint32_t bits, unsigned count) {
  return (bits + (1u << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

static uint16_t encodeBF16(float value) {
  return std::isnan(value) ? kNaN : roundOff(bit_cast<uint32_t>(value), 16);
}

static float decodeBF16(uint16_t bits) {
  return bit_cast<float>(uint32_t(bits) << 16);
}

static uint16_t encodeF16(float value) {
  if (std::isnan(value))
    return kNaN;
  float magnitude = std::min(std::abs(value), 0x1p16f);
  // Floats above one half are spaced as f16's subnormals are, so the sum
  // rounds.
  uint16_t bits =
      magnitude < 0x1p-14f
          ? bit_cast<uint32_t>(magnitude + 0.5f)
          : roundOff(bit_cast<uint32_t>(magnitude) - kF16Rebias, kF16Shift);
  return std::signbit(value) ? bits | kSign : bits;
}

static float decodeF16(uint16_t bits) {
  uint32_t rest = bits & ~kSign;
  float magnitude = rest > kF16Infinity    ? NAN
                    : rest == kF16Infinity ? INFINITY
                    : rest < 0x0400
                        ? rest * 0x1p-24f
                        : bit_cast<float>((rest << kF16Shift) + kF16Rebias);
  return bits & kSign ? -magnitude : magnitude;
}

static auto getEncoder(Type narrow) {
  return narrow.isF16() ? encodeF16 : encodeBF16;
}
static auto getDecoder(Type narrow) {
  return narrow.isF16() ? decodeF16 : decodeBF16;
}

/// Makes a constant of `count` elements, all those of `type` or one, which
/// `fill` writes in place.
template <typename T>
static TypedAttr fillConstant(RankedTensorType type, int64_t count,
                              function_ref<void(T *)> fill) {
  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(count * sizeof(T), alignof(T));
  fill(reinterpret_cast<T *>(blob.getMutableData().data()));
  return createConstant(type, std::move(blob), "narrow");
}

/// Calls `visit(index, column)` for each element of a tensor. A step along a
/// dimension moves the column by that dimension's entry in `strides`.
template <typename Visit>
static void forEachElement(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                           const Visit &visit, int64_t outer = 0,
                           int64_t column = 0) {
  if (shape.empty())
    return visit(outer, column);
  int64_t size = shape.front(), stride = strides.front();
  bool isLast = shape.size() == 1;
  for (int64_t step = 0; step < size; ++step, column += stride) {
    if (isLast)
      visit(outer * size + step, column);
    else
      forEachElement(shape.drop_front(), strides.drop_front(), visit,
                     outer * size + step, column);
  }
}

WeightValues::WeightValues(ConstantData data, RankedTensorType type)
    : data(std::move(data)), type(type),
      count(isSplat() ? 1 : type.getNumElements()),
      decode(type.getElementType().isF32()
                 ? nullptr
                 : getDecoder(type.getElementType())) {}

template <typename T>
static T load(const char *bytes, int64_t index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

float WeightValues::get(int64_t index) const {
  const char *bytes = data.getBytes().data();
  return decode ? decode(load<uint16_t>(bytes, index))
                : load<float>(bytes, index);
}

template <typename Predicate>
std::optional<float> WeightValues::find(Predicate predicate) const {
  for (int64_t index = 0; index < count; ++index)
    if (float value = get(index); predicate(value))
      return value;
  return std::nullopt;
}

std::optional<float> WeightValues::findInexact(Type narrow) const {
  return find(
      [to = getEncoder(narrow), from = getDecoder(narrow)](float value) {
        return from(to(value)) != value && !std::isnan(value);
      });
}

std::optional<float> WeightValues::findOverflow(Type narrow) const {
  // Halfway between the largest value and the next power of two.
  float limit = narrow.isF16() ? 0x1.ffep15f : 0x1.ffp127f;
  return find([&](float value) {
    return std::abs(value) >= limit && !std::isinf(value);
  });
}

std::optional<float> WeightValues::findNotFinite() const {
  return find([](float value) { return !std::isfinite(value); });
}

NarrowConstant WeightValues::round(Type narrow) const {
  auto fill = [&, encode = getEncoder(narrow)](uint16_t *elements) {
    for (int64_t index = 0; index < count; ++index)
      elements[index] = encode(get(index));
  };
  return {fillConstant<uint16_t>(RankedTensorType::get(type.getShape(), narrow),
                                 count, fill),
          nullptr};
}

NarrowConstant WeightValues::quantize(ArrayRef<unsigned> columnDims) const {
  constexpr float kLargest = 127;
  SmallVector<int64_t> strides(type.getRank(), 0), scalesShape;
  int64_t columns = 1;
  for (unsigned dim : llvm::reverse(columnDims)) {
    strides[dim] = columns;
    columns *= type.getDimSize(dim);
    scalesShape.insert(scalesShape.begin(), type.getDimSize(dim));
  }
  ArrayRef<int64_t> shape = isSplat() ? ArrayRef<int64_t>() : type.getShape();

  std::vector<float> scales(isSplat() ? 1 : columns, 0);
  forEachElement(shape, strides, [&](int64_t index, int64_t column) {
    scales[column] = std::max(scales[column], std::abs(get(index)));
  });
  // A subnormal scale would be coarse and slow, and that of zeros would be 0.
  for (float &scale : scales)
    scale = std::max(scale / kLargest, std::numeric_limits<float>::min());

  Builder b(type.getContext());
  return {fillConstant<int8_t>(
              RankedTensorType::get(type.getShape(), b.getI8Type()), count,
              [&](int8_t *elements) {
                forEachElement(
                    shape, strides, [&](int64_t index, int64_t column) {
                      elements[index] = std::lrint(get(index) / scales[column]);
                    });
              }),
          fillConstant<float>(
              RankedTensorType::get(scalesShape, b.getF32Type()), scales.size(),
              [&](float *elements) { llvm::copy(scales, elements); })};
}

NarrowConstant WeightValues::quantizeBlocks(unsigned dim,
                                            int64_t length) const {
  SmallVector<int64_t> shape(type.getShape()), scalesShape = shape;
  int64_t steps = shape[dim], blocks = llvm::divideCeilSigned(steps, length),
          inner = llvm::product_of(ArrayRef(shape).drop_front(dim + 1));
  shape[dim] = blocks * length;
  scalesShape[dim] = blocks;
  int64_t numScales = llvm::product_of(scalesShape);
  // Calls `visit(value, index, scale)` with the indices that an element gets.
  auto forEach = [&](auto visit) {
    for (int64_t outer = 0; outer < numScales / blocks / inner; ++outer)
      for (int64_t step = 0; step < steps; ++step)
        for (int64_t place = 0, block = outer * blocks + step / length;
             place < inner; ++place)
          visit(get(isSplat() ? 0 : (outer * steps + step) * inner + place),
                (outer * shape[dim] + step) * inner + place,
                block * inner + place);
  };

  // The element of the largest magnitude becomes -8, whatever its sign.
  std::vector<float> scales(numScales, 0);
  forEach([&](float value, int64_t, int64_t scale) {
    if (std::abs(value) > std::abs(scales[scale]))
      scales[scale] = value;
  });
  for (float &scale : scales) {
    scale = decodeBF16(encodeBF16(scale / -8));
    if (!std::isnormal(scale))
      scale = std::numeric_limits<float>::min();
  }

  Builder b(type.getContext());
  return {
      fillConstant<int8_t>(
          RankedTensorType::get(shape, b.getIntegerType(4)), numScales * length,
          [&](int8_t *elements) {
            std::fill_n(elements, numScales * length, 0);
            forEach([&](float value, int64_t index, int64_t scale) {
              elements[index] = static_cast<int8_t>(
                  std::clamp(std::lrint(value / scales[scale]), -8L, 7L) & 0xf);
            });
          }),
      fillConstant<uint16_t>(
          RankedTensorType::get(scalesShape, b.getBF16Type()), numScales,
          [&](uint16_t *elements) {
            llvm::transform(scales, elements, encodeBF16);
          })};
}
