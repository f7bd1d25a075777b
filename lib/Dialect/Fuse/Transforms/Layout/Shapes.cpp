//===- Shapes.cpp - Sizes, and what reshapes do to them -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Layout/Shapes.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

/// Keeps the work for each use of a reshape constant.
static constexpr unsigned kMaxReshapeChain = 16;

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

Sizes fuse::getSizes(Value tensor) {
  Sizes sizes;
  for (unsigned dim : llvm::seq<unsigned>(getShapeOf(tensor).size()))
    sizes.push_back(Size::ofDim(tensor, dim));
  return sizes;
}

bool fuse::hasDynamicSize(ArrayRef<Size> sizes) {
  return llvm::any_of(sizes, [](Size size) { return size.isDynamic(); });
}

SmallVector<OpFoldResult>
fuse::materializeSizes(OpBuilder &builder, Location loc, ArrayRef<Size> sizes) {
  return llvm::map_to_vector(
      sizes, [&](Size size) { return size.materialize(builder, loc); });
}

Value fuse::createEmptyLike(OpBuilder &builder, Location loc, Value tensor) {
  return tensor::EmptyOp::create(
      builder, loc, materializeSizes(builder, loc, getSizes(tensor)),
      getElementTypeOrSelf(tensor));
}

//===----------------------------------------------------------------------===//
// Reshapes
//===----------------------------------------------------------------------===//

SmallVector<Operation *> fuse::getReshapeChain(Value value) {
  SmallVector<Operation *> chain;
  while (chain.size() < kMaxReshapeChain &&
         isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
             value.getDefiningOp())) {
    chain.push_back(value.getDefiningOp());
    value = chain.back()->getOperand(0);
  }
  return chain;
}

Value fuse::skipReshapes(Value value) {
  SmallVector<Operation *> chain = getReshapeChain(value);
  return chain.empty() ? value : chain.back()->getOperand(0);
}

using Piece = ShapeMatch::Piece;

static SmallVector<Sizes> groupPieces(ArrayRef<Piece> pieces,
                                      unsigned Piece::*dim, unsigned rank) {
  SmallVector<Sizes> groups(rank);
  for (const Piece &piece : pieces)
    groups[piece.*dim].push_back(piece.size);
  return groups;
}

static bool repeatsDim(ArrayRef<Piece> pieces, unsigned Piece::*dim) {
  return std::adjacent_find(pieces.begin(), pieces.end(),
                            [&](const Piece &a, const Piece &b) {
                              return a.*dim == b.*dim;
                            }) != pieces.end();
}

SmallVector<Sizes> ShapeMatch::getSourcePieces(unsigned rank) const {
  return groupPieces(pieces, &Piece::sourceDim, rank);
}

SmallVector<Sizes> ShapeMatch::getResultPieces(unsigned rank) const {
  return groupPieces(pieces, &Piece::resultDim, rank);
}

bool ShapeMatch::splitsSource() const {
  return repeatsDim(pieces, &Piece::sourceDim);
}

bool ShapeMatch::splitsResult() const {
  return repeatsDim(pieces, &Piece::resultDim);
}

namespace {
/// What no piece has yet taken of a dimension.
struct Remainder {
  unsigned dim;
  Size size;
};
using Remainders = SmallVector<Remainder>;
} // namespace

/// The dimensions whose size is not 1, outermost first.
static Remainders getRemainders(ArrayRef<Size> sizes) {
  Remainders remainders;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (size.getStatic() != 1)
      remainders.push_back({static_cast<unsigned>(dim), size});
  return remainders;
}

/// Takes common factors off the ends of both lists for as long as there are
/// any, and returns them in that order.
static SmallVector<Piece> peelPieces(Remainders &source, Remainders &result) {
  SmallVector<Piece> pieces;
  while (!source.empty() && !result.empty()) {
    Size a = source.back().size, b = result.back().size;
    auto [small, large] = std::minmax({a.getStatic(), b.getStatic()});
    if (hasDynamicSize({a, b}) ? !(a == b) : large % small != 0)
      break;
    Size common = a == b ? a : Size(small);
    pieces.push_back({source.back().dim, result.back().dim, common});
    for (Remainders *side : {&source, &result}) {
      if (side->back().size == common)
        side->pop_back();
      else
        side->back().size = Size(large / small);
    }
  }
  return pieces;
}

static bool hasDynamicRemainder(ArrayRef<Remainder> remainders) {
  return llvm::any_of(remainders, [](const Remainder &remainder) {
    return remainder.size.isDynamic();
  });
}

std::optional<ShapeMatch> fuse::matchShapes(Value source, Value result) {
  return matchShapes(getSizes(source), getSizes(result));
}

std::optional<ShapeMatch> fuse::matchShapes(ArrayRef<Size> source,
                                            ArrayRef<Size> result) {
  if (llvm::is_contained(source, Size(0)) ||
      llvm::is_contained(result, Size(0)))
    return std::nullopt;

  Remainders from = getRemainders(source), to = getRemainders(result);
  SmallVector<Piece> inner = peelPieces(from, to);
  std::reverse(from.begin(), from.end());
  std::reverse(to.begin(), to.end());
  ShapeMatch match{peelPieces(from, to), {}};

  // Both sides of the middle hold the same number of elements, so a lone
  // dynamic size there is the product of the other side.
  bool isDynamic = hasDynamicRemainder(from);
  if (isDynamic != hasDynamicRemainder(to))
    return std::nullopt;
  if (isDynamic && to.size() == 1) {
    for (const Remainder &part : llvm::reverse(from))
      match.pieces.push_back({part.dim, to.front().dim, part.size});
  } else if (isDynamic && from.size() == 1) {
    for (const Remainder &part : llvm::reverse(to))
      match.pieces.push_back({from.front().dim, part.dim, part.size});
  } else if (from.size() > 1 && to.size() > 1) {
    for (const Remainder &part : llvm::reverse(to))
      match.tangledDims.push_back(part.dim);
  } else if (!from.empty() || !to.empty()) {
    return std::nullopt;
  }
  llvm::append_range(match.pieces, llvm::reverse(inner));
  return match;
}
