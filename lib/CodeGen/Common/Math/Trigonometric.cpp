//===- Trigonometric.cpp - sin and cos ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::fuse::approx {

// (sin r / r - 1) / r^2 and cos r in r^2, for |r| <= pi / 4.
constexpr double kSinTailF32[] = {-0.166666552, 0.00833217334, -0.000195166576};
constexpr double kSinTailF64[] = {
    -0.16666666666666632,  0.008333333333322316,   -0.00019841269829725275,
    2.755731366206165e-06, -2.505075326371666e-08, 1.589650487098675e-10};
constexpr double kCosF32[] = {1, -0.5, 0.0416666195, -0.00138866727,
                              2.43827217e-05};
constexpr double kCosF64[] = {1,
                              -0.5,
                              0.04166666666666647,
                              -0.0013888888888861728,
                              2.4801587283953634e-05,
                              -2.7557313080427276e-07,
                              2.087557740783772e-09,
                              -1.1353045994538923e-11};

/// The sum of these is pi / 2. All but the last have 26 bits, so their products
/// with an integer up to 2^27 are exact.
constexpr double kHalfPiParts[] = {0x1.921fb5p+0, 0x1.110b46p-26,
                                   0x1.1a6263p-54, 0x1.8a2e03707344ap-81};

/// sin(x + quarterTurns * pi / 2).
static Expr shiftedSin(Expr x, int quarterTurns) {
  Expr r = x.toFloat(64);
  Rounded n = roundProduct(r, 2 * llvm::numbers::inv_pi, quarterTurns);
  for (double part : kHalfPiParts)
    r = mulAdd(n.value, -part, r);
  Expr quadrant = n.bits;
  if (x.isF32()) {
    r = r.toFloat(32);
    quadrant = quadrant.toInt(32);
  }
  // Where x is too large to reduce, this keeps the result in [-1, 1].
  r = clamp(r, -1, 1);

  Expr square = r * r;
  Expr tail = x.isF32() ? polynomial(square, kSinTailF32)
                        : polynomial(square, kSinTailF64);
  Expr sine = mulAdd(r * square, tail, r);
  Expr cosine =
      x.isF32() ? polynomial(square, kCosF32) : polynomial(square, kCosF64);
  Expr result = select((quadrant & 1) == 0, sine, cosine);
  unsigned signBit = x.getElementType().getIntOrFloatBitWidth() - 1;
  Expr sign = (quadrant >> 1) << signBit;
  return (result.asBits() ^ sign).asFloat();
}

Expr sin(Expr x) {
  // The polynomial loses the sign of -0.
  Expr result = shiftedSin(x, 0);
  return select(x == 0.0, x, result);
}

Expr cos(Expr x) { return shiftedSin(x, 1); }

} // namespace mlir::fuse::approx
