//===- Size.h - Integers in terms of a model's named sizes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SIZE_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SIZE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::fuse::importer {

struct FloatFormula;

/// The values that an integer may have. The ends of int64_t stand for "no
/// bound".
struct Interval {
  int64_t lower = INT64_MIN;
  int64_t upper = INT64_MAX;
};

/// An integer that is known at import as a polynomial over the dynamic sizes of
/// the inputs, and over quotients, minima and maxima of such polynomials. The
/// form is canonical, so `==` means "evidently equal", and `!=` only that they
/// may differ. Arithmetic wraps.
class Size {
public:
  struct Atom;
  using Factors = std::vector<std::shared_ptr<const Atom>>;
  struct Term {
    int64_t coefficient;
    /// Sorted by their text.
    Factors factors;
  };

  Size(int64_t constant = 0) : constant(constant) {}
  explicit Size(Term term) : Size(std::vector<Term>{std::move(term)}) {}
  /// Gives `atom` a depth beyond that of its `operands`.
  static Size fromAtom(Atom atom, ArrayRef<Size> operands = {});
  /// The dynamic size number `index` of the inputs.
  static Size getSymbol(unsigned index, StringRef name, Interval bounds);

  bool isConstant() const { return terms.empty(); }
  std::optional<int64_t> getConstant() const {
    return isConstant() ? std::optional(constant) : std::nullopt;
  }
  /// The constant, or `ShapedType::kDynamic`.
  int64_t getTypeSize() const;
  Interval getBounds() const;
  /// Whether it has outgrown the limit on formulas, and lost its meaning.
  bool isTooComplex() const;

  int64_t getConstantTerm() const { return constant; }
  ArrayRef<Term> getTerms() const { return terms; }
  /// The atom that this is, if it is nothing more.
  const Atom *getAtom() const;

  /// The largest product that divides each term of all `sizes`.
  static Term getCommonFactor(ArrayRef<Size> sizes);
  /// `factor` must divide each term.
  Size divideExactly(const Term &factor) const;

  /// As in messages: `2*batch*seq + 1`.
  std::string str() const;

  friend Size operator+(const Size &lhs, const Size &rhs);
  friend Size operator*(const Size &lhs, const Size &rhs);
  friend bool operator==(const Size &lhs, const Size &rhs);
  friend Size floorDiv(const Size &lhs, const Size &rhs);

private:
  explicit Size(std::vector<Term> unsorted);
  static Size getTooComplex();
  /// With the constant as a term without factors.
  std::vector<Term> getAllTerms() const;

  int64_t constant = 0;
  /// Sorted by their factors.
  std::vector<Term> terms;
};

using Shape = SmallVector<Size, 4>;

/// A factor that a polynomial cannot express.
struct Size::Atom {
  enum class Kind {
    Symbol,
    FloorDiv,
    Min,
    Max,
    /// These two stand for polynomials with too many terms to spell out.
    Sum,
    Product,
    /// The one of `parts` that is not 1.
    Broadcast,
    /// The result of `floatFormula`.
    Float,
    TooComplex
  };
  Kind kind;
  /// Identifies the atom, and shows it in messages. A long one is replaced by
  /// its hash.
  std::string text;
  Interval bounds;
  Size lhs = 0, rhs = 0;
  unsigned symbol = 0;
  /// How deeply atoms nest in this one.
  unsigned depth = 0;
  bool isTextHashed = false;
  /// All sizes that meet in a broadcast, sorted by their text.
  std::vector<Size> parts = {};
  std::shared_ptr<const FloatFormula> floatFormula = nullptr;
};

Size operator+(const Size &lhs, const Size &rhs);
Size operator*(const Size &lhs, const Size &rhs);
bool operator==(const Size &lhs, const Size &rhs);
inline Size operator-(const Size &size) { return size * -1; }
inline Size operator-(const Size &lhs, const Size &rhs) { return lhs + -rhs; }
inline bool operator!=(const Size &lhs, const Size &rhs) {
  return !(lhs == rhs);
}

/// A quotient by 0 is 0.
Size floorDiv(const Size &lhs, const Size &rhs);
Size ceilDiv(const Size &lhs, const Size &rhs);
/// Rounds toward zero.
Size truncDiv(const Size &lhs, const Size &rhs);
Size min(const Size &lhs, const Size &rhs);
Size max(const Size &lhs, const Size &rhs);

/// The size that `lhs` and `rhs` broadcast to, where either may be 1. It has a
/// meaning only if they are equal or one is 1, which the caller must check.
Size broadcastSizes(const Size &lhs, const Size &rhs);
/// The sizes that broadcast to `size`, or else just itself.
ArrayRef<Size> getBroadcastParts(const Size &size);

/// 1 if the relation holds, and 0 otherwise.
Size testAtMost(const Size &lhs, const Size &rhs);
Size testEqual(const Size &lhs, const Size &rhs);
/// `condition` is 0 or 1.
Size choose(const Size &condition, const Size &onTrue, const Size &onFalse);

/// Whether `lhs <= rhs` evidently holds for all sizes of the inputs.
bool isAtMost(const Size &lhs, const Size &rhs);
/// Whether `lhs < rhs` evidently does.
bool isLess(const Size &lhs, const Size &rhs);

bool areConstant(ArrayRef<Size> sizes);
/// Whether a size is the constant 0.
bool isEmpty(ArrayRef<Size> shape);
/// Whether at most one size is not 1.
bool isLine(ArrayRef<Size> shape);
Size getProduct(ArrayRef<Size> sizes);
SmallVector<int64_t> getTypeShape(ArrayRef<Size> shape);
/// As in messages: `[batch, 3]`.
std::string toString(ArrayRef<Size> shape);

/// Lets `formatv` print a size.
raw_ostream &operator<<(raw_ostream &os, const Size &size);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SIZE_H
