//===- BuildMovement.cpp - Moves elements, at import or at run time -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Quantizers.h"
#include "Import/Onnx/Symbolic/Fold.h"
#include "Import/Onnx/Symbolic/Symbols.h"
#include "Support/SubBytes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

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

Tensor Builder::getEmpty(ArrayRef<Size> shape, Type elementType) {
  assert(isEmpty(shape) && "the elements would be undefined");
  return isSmall(shape) ? Tensor(elementType, shape, {})
                        : Tensor(createEmpty(shape, elementType), shape);
}

Tensor Builder::reshape(const Tensor &input, ArrayRef<Size> shape) {
  if (!input || input.getShape() == shape)
    return input;
  Type type = input.getElementType();
  if (input.isKnown() && isSmall(shape) &&
      getProduct(shape) == llvm::size(input.getElements()))
    return Tensor(type, shape, input.getElements().vec());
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

Tensor Builder::unpack(const Tensor &bytes, unsigned bits) {
  if (!bytes || bits == 8)
    return bytes;
  Type type = getIntegerType(bits, /*isSigned=*/false);
  Shape shape(bytes.getShape());
  shape.back() = shape.back() * countPerByte(type);
  auto unpacked = RankedTensorType::get(getTypeShape(shape), type);

  // Weights are packed as a resource of such elements is.
  Value value = getValue(bytes), source = value;
  while (auto reshaped = source.getDefiningOp<ReshapeOp>())
    source = reshaped.getInput();
  if (ElementsAttr weight;
      matchPattern(source, m_Constant(&weight)) && unpacked.hasStaticShape()) {
    if (auto resource = dyn_cast<DenseResourceElementsAttr>(weight))
      return Tensor(
          DenseResourceElementsAttr::get(unpacked, resource.getRawHandle()));
    if (auto dense = cast<DenseElementsAttr>(weight);
        isSmall(bytes.getShape())) {
      std::vector<char> elements(unpacked.getNumElements());
      unpackElements(unpacked,
                     llvm::to_vector_of<char>(dense.getValues<uint8_t>()),
                     elements.data());
      return Tensor(DenseElementsAttr::getFromRawBuffer(unpacked, elements));
    }
  }
  Shape split(bytes.getShape());
  split.push_back(countPerByte(type));
  return reshape(wrap(createUnpacking(*this, value, type), split), shape);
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

/// For `x` of shape [a, 4], and the shape [n, 4]:
///
///   linalg.generic outs(%empty : tensor<?x4xf32>) {
///     %row = arith.minui %i, %a_minus_1 : index
///     %element = tensor.extract %x[%row, %j] : tensor<?x4xf32>
///     linalg.yield %element : f32
///   }
Tensor Builder::stretch(const Tensor &input, ArrayRef<Size> shape) {
  if (!input)
    return {};
  assert(input.getRank() <= llvm::size(shape) && "cannot broadcast to it");
  Shape stretched(input.getShape());
  for (auto [size, target] :
       llvm::zip(llvm::reverse(stretched), llvm::reverse(shape)))
    if (!size.isConstant() && size != target &&
        symbols.mayStretch(size, target))
      size = target;
  if (input.getShape() == ArrayRef(stretched))
    return input;
  if (input.storage->recipe)
    return input.storage->recipe->compute(*this, stretched);
  return createGeneric(
      stretched, input.getElementType(), {}, {},
      [&](ImplicitLocOpBuilder &body, ValueRange) {
        SmallVector<Value> position;
        for (auto [dim, size] : llvm::enumerate(input.getShape())) {
          Value index = linalg::IndexOp::create(body, dim);
          if (size != stretched[dim])
            index = arith::MinUIOp::create(body, index, getIndex(size - 1));
          position.push_back(index);
        }
        return tensor::ExtractOp::create(body, getValue(input), position);
      });
}

SmallVector<Tensor> Builder::stretchAll(ArrayRef<Tensor> inputs,
                                        ArrayRef<Size> shape) {
  return llvm::map_to_vector(
      inputs, [&](const Tensor &input) { return stretch(input, shape); });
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
  Tensor source = stretch(input, shape);
  if (source.getShape() == shape)
    return source;
  // A constant that fills its tensor is read as a scalar.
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
  if (isEmpty(sizes))
    return getEmpty(sizes, type);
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

static FailureOr<Shape> getConcatShape(Builder &builder, ArrayRef<Tensor> parts,
                                       int64_t axis) {
  Shape shape(parts.front().getShape());
  for (const Tensor &part : parts.drop_front()) {
    if (part.getRank() != llvm::size(shape) ||
        part.getElementType() != parts.front().getElementType())
      return builder.fail("cannot join a {0} and a {1}",
                          parts.front().getType(), part.getType());
    for (int64_t dim : llvm::seq(part.getRank())) {
      FailureOr<Size> size =
          dim == axis ? FailureOr<Size>(shape[dim] + part.getSize(dim))
                      : builder.unify(shape[dim], part.getSize(dim),
                                      "the sizes of axis " + Twine(dim));
      if (failed(size))
        return failure();
      shape[dim] = *size;
    }
  }
  return shape;
}

static Tensor concatKnown(ArrayRef<Tensor> parts, int64_t axis,
                          ArrayRef<Size> shape) {
  return tabulate(
      parts.front().getElementType(), shape, [&](ArrayRef<int64_t> position) {
        SmallVector<int64_t> source(position);
        const Tensor *part = parts.begin();
        for (; source[axis] >= part->getSize(axis).getConstantTerm(); ++part)
          source[axis] -= part->getSize(axis).getConstantTerm();
        return part->getElement(source);
      });
}

Tensor Builder::concat(ArrayRef<Tensor> inputs, int64_t axis) {
  if (!llvm::all_of(
          inputs, [](const Tensor &input) { return static_cast<bool>(input); }))
    return {};
  FailureOr<Shape> shape = getConcatShape(*this, inputs, axis);
  if (failed(shape))
    return {};
  SmallVector<Tensor> parts = llvm::filter_to_vector(
      inputs, [&](const Tensor &part) { return part.getSize(axis) != 0; });
  if (parts.size() <= 1)
    return parts.empty() ? inputs.front() : parts.front();
  if (isSmall(*shape) &&
      llvm::all_of(parts, [](const Tensor &part) { return part.isKnown(); }))
    return concatKnown(parts, axis, *shape);

  SmallVector<Value> values = llvm::map_to_vector(
      parts, [&](const Tensor &part) { return getValue(part); });
  auto type = RankedTensorType::get(getTypeShape(*shape),
                                    parts.front().getElementType());
  return Tensor(tensor::ConcatOp::create(*this, type, axis, values), *shape);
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
  if (isEmpty(input.getShape()))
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

Tensor Builder::convert(const Tensor &input, Type elementType) {
  if (!input || input.getElementType() == elementType)
    return input;
  if (Tensor known = foldCast(input, elementType))
    return known;
  if (input.getCountStart() &&
      (elementType.isInteger(32) || elementType.isInteger(64)))
    return count(*input.getCountStart(), input.getShape(), elementType);
  return createElementwise<CastOp>(input, elementType);
}

} // namespace mlir::fuse::importer
