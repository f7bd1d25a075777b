//===- PoolOps.cpp - Pooling, in windows and global -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "Import/Onnx/Ops/Window.h"

namespace mlir::fuse::importer {

static FailureOr<Window> readPoolWindow(Builder &builder, Node &node) {
  Tensor image = node.getInput(0);
  if (failed(requireMinRank(builder, image, 3)))
    return failure();
  if (!node.hasAttr("kernel_shape"))
    return builder.fail("needs the attribute 'kernel_shape'");
  FailureOr<SmallVector<int64_t>> sizes =
      readSteps(builder, node, "kernel_shape", image.getRank() - 2, 1);
  if (failed(sizes))
    return failure();
  FailureOr<Window> window =
      readWindow(builder, node, Shape(sizes->begin(), sizes->end()),
                 node.getInt("ceil_mode", 0));
  if (failed(window))
    return failure();
  // Some models pool a whole image with one far larger window.
  for (WindowAxis &axis : *window) {
    Size padded = axis.padBefore + axis.imageSize + axis.padAfter;
    if (axis.count == 1 && padded.isConstant())
      axis.windowSize = min(axis.windowSize, ceilDiv(padded, axis.dilation));
  }
  return window;
}

/// Combines the elements in each window of the last dimensions of `images`,
/// which are padded, in the form of linalg's pooling ops. `term` gets an
/// element of each image, and then of `perWindow`, if there is one. The last
/// image gives the element type.
static Tensor pool(Builder &builder, arith::AtomicRMWKind kind,
                   ArrayRef<Tensor> images, const Window &window,
                   const Tensor &perWindow = {}, Builder::BodyFn term = {}) {
  if (!images.front() || !images.back())
    return {};
  Type type = images.back().getElementType();
  Shape shape = getResultShape(
      images.front().getShape().drop_back(window.size()), window);
  size_t rank = shape.size(), first = rank - window.size();
  AffineMap loops = builder.getMultiDimIdentityMap(rank + window.size());
  AffineMap resultMap = loops.getMajorSubMap(rank),
            placeMap = loops.getMinorSubMap(window.size());
  SmallVector<AffineExpr> indices(resultMap.getResults());
  Shape windowShape;
  for (auto [axis, index, place] : llvm::zip_equal(
           window, llvm::drop_begin(indices, first), placeMap.getResults())) {
    index = axis.getPosition(index, place);
    windowShape.push_back(axis.windowSize);
  }

  SmallVector<Tensor> inputs(images);
  SmallVector<AffineMap> maps;
  for (const Tensor &image : images)
    maps.push_back(AffineMap::get(loops.getNumDims(), 0,
                                  ArrayRef(indices).take_back(image.getRank()),
                                  builder.getContext()));
  if (perWindow) {
    inputs.push_back(perWindow);
    maps.push_back(resultMap);
  }
  // This operand only gives the loops over a window their sizes.
  inputs.push_back(
      builder.wrap(builder.createEmpty(windowShape, type), windowShape));
  maps.append({placeMap, resultMap});
  return createReduction(builder, kind, shape, type, inputs, maps, term);
}

static Shape getImageShape(const Window &window) {
  Shape shape;
  for (const WindowAxis &axis : window)
    shape.push_back(axis.imageSize);
  return shape;
}

//===----------------------------------------------------------------------===//
// AveragePool
//===----------------------------------------------------------------------===//

static Tensor sumWindows(Builder &builder, const Tensor &image,
                         const Window &window) {
  return pool(builder, arith::AtomicRMWKind::addf,
              padImage(builder, image, window, getScalarLike(image, 0)),
              window);
}

/// The number of elements that each window averages. What overhangs the padding
/// never counts.
static Tensor countElements(Builder &builder, Window window, bool countsPadding,
                            Type type) {
  bool areAllFull = true;
  Size full = 1;
  for (WindowAxis &axis : window) {
    if (countsPadding) {
      axis.imageSize = axis.padBefore + axis.imageSize + axis.padAfter;
      axis.padBefore = axis.padAfter = 0;
    }
    areAllFull &= axis.padBefore + axis.padAfter + axis.getOverhang() == 0;
    full = full * axis.windowSize;
  }
  if (areAllFull)
    return convertSize(builder, full, type);
  return sumWindows(
      builder,
      builder.broadcast(Tensor::getScalar(type, 1), getImageShape(window)),
      window);
}

static LogicalResult importAveragePool(Builder &builder, Node &node) {
  Tensor image = node.getInput(0);
  FailureOr<Window> window = readPoolWindow(builder, node);
  if (failed(window) || failed(requireFloats(builder, image)))
    return failure();
  Tensor sums = sumWindows(builder, widen(builder, image), *window);
  if (!sums)
    return failure();
  Tensor counts =
      countElements(builder, *window, node.getInt("count_include_pad", 0),
                    sums.getElementType());
  return node.setOutput(builder.convert(apply<DivOp>(builder, sums, counts),
                                        image.getElementType()));
}

//===----------------------------------------------------------------------===//
// MaxPool
//===----------------------------------------------------------------------===//

/// The row-major position of each element in a tensor of the given shape.
static Tensor createPositions(Builder &builder, ArrayRef<Size> shape) {
  return builder.createGeneric(
      shape, builder.getI64Type(), {}, {},
      [&](ImplicitLocOpBuilder &body, ValueRange) {
        Value position = createPosition(body, 0);
        for (size_t loop : llvm::seq<size_t>(1, shape.size())) {
          Value size = arith::IndexCastOp::create(
              body, body.getI64Type(), builder.getIndex(shape[loop]));
          Value start = arith::MulIOp::create(body, position, size);
          position =
              arith::AddIOp::create(body, start, createPosition(body, loop));
        }
        return position;
      });
}

/// Turns row-major `positions` in an image into column-major ones.
static Tensor makeColumnMajor(Builder &builder, Tensor positions,
                              const Window &window) {
  Tensor result = getScalarLike(positions, 0);
  for (const WindowAxis &axis : llvm::reverse(window)) {
    Tensor size = convertSize(builder, axis.imageSize, builder.getI64Type());
    Tensor outer = apply<DivOp>(builder, positions, size);
    Tensor index =
        apply<SubOp>(builder, positions, apply<MulOp>(builder, outer, size));
    result = apply<AddOp>(builder, apply<MulOp>(builder, result, size), index);
    positions = outer;
  }
  return result;
}

/// The position in the whole input of each window's first maximum.
static Tensor locateMaxima(Builder &builder, const Tensor &padded,
                           const Tensor &maxima, const Window &window,
                           bool isColumnMajor) {
  Shape imageShape = getImageShape(window);
  auto least = arith::AtomicRMWKind::mins;
  Tensor candidates =
      padImage(builder, createPositions(builder, imageShape), window,
               getIdentity(builder, least, builder.getI64Type()));
  Tensor positions =
      pool(builder, least, {padded, candidates}, window, maxima,
           [&](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
             Value isHit = createIsExtreme(body, elements[0], elements[2]);
             Value miss = arith::ConstantIntOp::create(body, INT64_MAX, 64);
             return arith::SelectOp::create(body, isHit, elements[1], miss);
           });
  if (isColumnMajor)
    positions = makeColumnMajor(builder, positions, window);

  Shape images(padded.getShape().take_front(2));
  images.append(window.size(), 1);
  Tensor starts = apply<MulOp>(
      builder, createPositions(builder, images),
      convertSize(builder, getProduct(imageShape), builder.getI64Type()));
  return apply<AddOp>(builder, starts, positions);
}

static LogicalResult importMaxPool(Builder &builder, Node &node) {
  Type type = node.getInput(0).getElementType();
  FailureOr<Window> window = readPoolWindow(builder, node);
  Tensor image = widen(builder, node.getInput(0));
  if (failed(window) || !image)
    return failure();
  arith::AtomicRMWKind kind = getArithKind(Combiner::Max, type);
  Tensor padded = padImage(builder, image, *window,
                           getIdentity(builder, kind, image.getElementType()));
  Tensor maxima = pool(builder, kind, padded, *window);
  if (failed(node.setOutput(builder.convert(maxima, type))))
    return failure();
  bool isColumnMajor = node.getInt("storage_order", 0);
  if (!node.hasOutput(1))
    return success();
  return node.setOutput(
      locateMaxima(builder, padded, maxima, *window, isColumnMajor), 1);
}

//===----------------------------------------------------------------------===//
// Global pools
//===----------------------------------------------------------------------===//

static LogicalResult importGlobalAveragePool(Builder &builder, Node &node) {
  Tensor image = node.getInput(0);
  if (failed(requireMinRank(builder, image, 2)) ||
      failed(requireFloats(builder, image)))
    return failure();
  return node.setOutput(reduceMean(builder, image, getAxesFrom(2, image)));
}

static LogicalResult importGlobalMaxPool(Builder &builder, Node &node) {
  Tensor image = node.getInput(0);
  if (failed(requireMinRank(builder, image, 2)))
    return failure();
  return node.setOutput(
      reduce(builder, Combiner::Max, image, getAxesFrom(2, image)));
}

void addPoolOps(OpTable &table) {
  table["AveragePool"] = {importAveragePool, 1, 1};
  table["GlobalAveragePool"] = {importGlobalAveragePool, 1, 1};
  table["GlobalMaxPool"] = {importGlobalMaxPool, 1, 1};
  table["MaxPool"] = {importMaxPool, 1, 1};
}

} // namespace mlir::fuse::importer
