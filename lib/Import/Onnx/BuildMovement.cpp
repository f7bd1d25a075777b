//===- BuildMovement.cpp - Moves elements, at import or at run time -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Builder.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

namespace mlir::fuse::importer {

Tensor Builder::count(const Size &start, ArrayRef<Size> shape,
                      Type elementType) {
  if (isSmall(shape)) {
    int64_t next = 0;
    return tabulate(elementType, shape,
                    [&](ArrayRef<int64_t>) { return start + next++; });
  }
  Tensor result = createGeneric(
      shape, elementType, {}, {}, [&](ImplicitLocOpBuilder &body, ValueRange) {
        const Size *length =
            llvm::find_if(shape, [](const Size &size) { return size != 1; });
        Value index = linalg::IndexOp::create(body, length - shape.begin());
        index = body.createOrFold<arith::AddIOp>(index, getIndex(start));
        return arith::IndexCastOp::create(body, elementType, index);
      });
  result.setCountStart(start);
  return result;
}

Tensor Builder::reshape(const Tensor &input, ArrayRef<Size> shape) {
  if (!input || input.getShape() == shape)
    return input;
  Type type = input.getElementType();
  if (input.isKnown() && isSmall(shape) &&
      getProduct(shape) == llvm::size(input.getElements()))
    return Tensor(type, shape, input.getElements().vec());
  if (input.storage->castSizes)
    return convert(reshape(input.getWholeNumbers(), shape), type);
  if (input.getCountStart() && isLine(shape))
    return count(*input.getCountStart(), shape, type);
  SmallVector<Value> sizes;
  for (const Size &size : shape)
    if (!size.isConstant())
      sizes.push_back(getIndex(size));
  return Tensor(
      ReshapeOp::create(*this, RankedTensorType::get(getTypeShape(shape), type),
                        getValue(input), sizes),
      shape);
}

Tensor Builder::getScalar(const Tensor &input, StringRef what) {
  if (input && getProduct(input.getShape()) != 1)
    return fail("{0} must have one element, but has the shape {1}", what,
                toString(input.getShape()));
  return reshape(input, {});
}

Tensor Builder::transpose(const Tensor &input, ArrayRef<int64_t> permutation) {
  if (!input || isIdentityPermutation(permutation))
    return input;
  SmallVector<Size> shape = applyPermutation(input.getShape(), permutation);
  if (input.isKnown()) {
    SmallVector<int64_t> inverse = invertPermutationVector(permutation);
    return tabulate(
        input.getElementType(), shape, [&](ArrayRef<int64_t> position) {
          return input.getElement(applyPermutation(position, inverse));
        });
  }
  return createOp<TransposeOp>(
      shape, input.getElementType(), input,
      getNamedAttr("permutation", getDenseI64ArrayAttr(permutation)));
}

Tensor Builder::broadcast(const Tensor &input, ArrayRef<Size> shape) {
  if (!input || input.getShape() == shape)
    return input;
  Type type = input.getElementType();
  if (input.isKnown() && isSmall(shape))
    return tabulate(type, shape, [&](ArrayRef<int64_t> position) {
      return input.getElement(position);
    });
  if (input.getCountStart() && isLine(shape) &&
      getProduct(shape) == getProduct(input.getShape()))
    return reshape(input, shape);
  // A constant that fills its tensor is read as a scalar.
  Tensor source = input;
  if (input.isKnown() && !input.getElements().empty() &&
      llvm::all_equal(input.getElements()))
    source = Tensor(type, {}, {input.getElements().front()});
  return createGeneric(
      shape, type, source, getBroadcastMap(source.getShape(), shape),
      [](ImplicitLocOpBuilder &, ValueRange elements) { return elements[0]; });
}

Tensor Builder::slice(const Tensor &input, ArrayRef<Size> starts,
                      ArrayRef<Size> sizes, ArrayRef<int64_t> steps) {
  bool isDense = llvm::all_of(steps, [](int64_t step) { return step == 1; });
  if (!input || (isDense && sizes == input.getShape()))
    return input;
  Type type = input.getElementType();
  if (llvm::is_contained(sizes, 0))
    return isSmall(sizes) ? Tensor(type, sizes, {})
                          : Tensor(createEmpty(sizes, type), sizes);
  if (input.isKnown() && areConstant(starts) && isSmall(sizes))
    return tabulate(type, sizes, [&](ArrayRef<int64_t> position) {
      SmallVector<int64_t> source;
      for (auto [start, step, index] : llvm::zip_equal(starts, steps, position))
        source.push_back(start.getConstantTerm() + step * index);
      return input.getElement(source);
    });
  if (input.getCountStart() && isDense && isLine(sizes))
    return count(
        std::accumulate(starts.begin(), starts.end(), *input.getCountStart()),
        sizes, type);
  if (input.isKnown() && !input.getElements().empty() &&
      llvm::all_equal(input.getElements()))
    return broadcast(Tensor(type, {}, {input.getElements().front()}), sizes);

  Value source = getValue(input);
  if (llvm::all_of(steps, [](int64_t step) { return step > 0; })) {
    SmallVector<OpFoldResult> offsets = getMixed(starts);
    return wrap(tensor::ExtractSliceOp::create(
                    *this, source, offsets, getMixed(sizes),
                    getAsIndexOpFoldResult(getContext(), steps)),
                sizes);
  }
  return createGeneric(
      sizes, type, {}, {}, [&](ImplicitLocOpBuilder &body, ValueRange) {
        SmallVector<Value> position;
        for (auto [dim, start, step] : llvm::enumerate(starts, steps)) {
          Value index = linalg::IndexOp::create(body, dim);
          index = body.createOrFold<arith::MulIOp>(index, getIndex(step));
          position.push_back(
              body.createOrFold<arith::AddIOp>(index, getIndex(start)));
        }
        return tensor::ExtractOp::create(body, source, position);
      });
}

Tensor Builder::slice(const Tensor &input, int64_t axis, const Size &start,
                      const Size &size) {
  if (!input)
    return {};
  Shape starts(input.getRank(), 0), sizes(input.getShape());
  starts[axis] = start;
  sizes[axis] = size;
  return slice(input, starts, sizes, SmallVector<int64_t>(input.getRank(), 1));
}

Tensor Builder::pad(const Tensor &input, ArrayRef<Size> low,
                    ArrayRef<Size> high, const Tensor &filler) {
  if (!input || !filler)
    return {};
  Shape shape;
  for (auto [size, before, after] :
       llvm::zip_equal(input.getShape(), low, high))
    shape.push_back(before + size + after);
  if (ArrayRef(shape) == input.getShape())
    return input;
  if (llvm::is_contained(input.getShape(), 0))
    return broadcast(reshape(filler, {}), shape);
  if (input.isKnown() && filler.isKnown() && areConstant(low) && isSmall(shape))
    return tabulate(
        input.getElementType(), shape, [&](ArrayRef<int64_t> position) {
          SmallVector<int64_t> source;
          for (auto [index, before, size] :
               llvm::zip_equal(position, low, input.getShape())) {
            source.push_back(index - before.getConstantTerm());
            if (source.back() < 0 || source.back() >= size.getConstantTerm())
              return filler.getElements().front();
          }
          return input.getElement(source);
        });

  Value source = getValue(input);
  Value scalar = createOrFold<tensor::ExtractOp>(getValue(reshape(filler, {})),
                                                 ValueRange());
  SmallVector<OpFoldResult> before = getMixed(low);
  return wrap(tensor::PadOp::create(*this, Type(), source, before,
                                    getMixed(high), scalar),
              shape);
}

/// `element` as another type, if that can be told at import.
static std::optional<Size> convertElement(const Size &element, Type from,
                                          Type to) {
  if (isa<FloatType>(from)) {
    double value = decodeFloat(element);
    if (to.isInteger(1))
      return Size(value != 0);
    return Tensor::getScalar(to, value).getElements().front();
  }
  if (element.isConstant()) {
    int64_t value = element.getConstantTerm();
    if (!isa<FloatType>(to))
      return encodeInteger(to, value);
    return encodeFloat(to, to.isF64() ? static_cast<double>(value)
                                      : static_cast<float>(value));
  }
  if (to.isInteger(1))
    return min(max(element, -element), 1);
  // A model that keeps sizes in 32 bits means them to fit.
  if (to.isInteger(32) || to.isInteger(64))
    return element;
  return std::nullopt;
}

Tensor Builder::convert(const Tensor &input, Type elementType) {
  if (!input || input.getElementType() == elementType)
    return input;
  if (input.isKnown()) {
    std::vector<Size> elements;
    for (const Size &element : input.getElements())
      if (std::optional<Size> converted =
              convertElement(element, input.getElementType(), elementType))
        elements.push_back(*converted);
    if (elements.size() == input.getElements().size())
      return Tensor(elementType, input.getShape(), std::move(elements));
  }
  if (input.getCountStart() &&
      (elementType.isInteger(32) || elementType.isInteger(64)))
    return count(*input.getCountStart(), input.getShape(), elementType);
  if (input.storage->castSizes && isa<IntegerType>(elementType))
    return convert(input.getWholeNumbers(), elementType);
  Tensor result = createElementwise<CastOp>(input, elementType);
  // Likewise, a size is meant to be exact in these.
  if (input.isKnown() && (elementType.isF32() || elementType.isF64()))
    result.storage->castSizes = input.getElements().vec();
  return result;
}

} // namespace mlir::fuse::importer
