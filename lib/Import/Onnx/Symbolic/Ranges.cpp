//===- Ranges.cpp - What a demand on a formula says of its variables ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Ranges.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace mlir::fuse::importer {

using Atom = Size::Atom;

/// A formula with more variables is not narrowed.
constexpr size_t kMaxVariables = 4;
/// A bound beyond this is of no use, and formulas may overflow there.
constexpr int64_t kMaxUsefulBound = int64_t(1) << 30;
/// The most combinations of values that are tried one by one.
constexpr int64_t kMaxPoints = 64;

static bool isVariable(const Atom &atom) {
  return atom.isTextHashed ||
         !llvm::is_contained(
             {Atom::Kind::FloorDiv, Atom::Kind::Min, Atom::Kind::Max},
             atom.kind);
}

static const Range *findRange(ArrayRef<Range> ranges, const Atom &variable) {
  const Range *found = llvm::find_if(ranges, [&](const Range &range) {
    return range.variable->text == variable.text;
  });
  return found == ranges.end() ? nullptr : found;
}

static void collectRanges(const Size &size, SmallVectorImpl<Range> &ranges) {
  for (const Size::Term &term : size.getTerms()) {
    for (const auto &atom : term.factors) {
      if (!isVariable(*atom)) {
        collectRanges(atom->lhs, ranges);
        collectRanges(atom->rhs, ranges);
      } else if (!findRange(ranges, *atom)) {
        ranges.push_back({atom.get(), atom->bounds});
      }
    }
  }
}

SmallVector<Range> getRanges(const Size &size) {
  SmallVector<Range> ranges;
  collectRanges(size, ranges);
  return ranges;
}

static Size simplify(const Size &size, ArrayRef<Range> ranges);

static Size simplify(const Atom &atom, ArrayRef<Range> ranges) {
  if (isVariable(atom)) {
    // Only the text and the bounds matter, so it may as well be a symbol.
    const Range *range = findRange(ranges, atom);
    return Size::getSymbol(0, atom.text, range ? range->bounds : atom.bounds);
  }
  Size lhs = simplify(atom.lhs, ranges), rhs = simplify(atom.rhs, ranges);
  if (atom.kind == Atom::Kind::Min)
    return min(lhs, rhs);
  if (atom.kind == Atom::Kind::Max)
    return max(lhs, rhs);
  // `floorDiv` cancels factors, which is not exact where they are 0.
  if (!rhs.isConstant() && !isAtMost(1, rhs))
    return Size::getSymbol(0, atom.text, atom.bounds);
  return floorDiv(lhs, rhs);
}

/// `size`, given that its variables are within `ranges`. The result serves
/// only for comparisons.
static Size simplify(const Size &size, ArrayRef<Range> ranges) {
  Size sum = size.getConstantTerm();
  for (const Size::Term &term : size.getTerms()) {
    Size product = term.coefficient;
    for (const auto &atom : term.factors)
      product = product * simplify(*atom, ranges);
    sum = sum + product;
  }
  return sum;
}

static bool isOutside(const Size &size, Interval wanted) {
  return isLess(size, wanted.lower) ||
         (wanted.upper != INT64_MAX && isAtMost(wanted.upper + 1, size));
}

/// Bisects for a large count up to `limit` of which `holds` is true; else 0.
static int64_t findLargest(int64_t limit, function_ref<bool(int64_t)> holds) {
  if (limit < 1 || !holds(1))
    return 0;
  int64_t good = 1, bad = limit + 1;
  while (bad - good > 1) {
    int64_t middle = good + (bad - good) / 2;
    (holds(middle) ? good : bad) = middle;
  }
  return good;
}

/// Cuts off the ends of `bounds` in which `isImpossible` finds no solution.
static Interval trim(Interval bounds,
                     function_ref<bool(Interval)> isImpossible) {
  int64_t top = std::min(bounds.upper, kMaxUsefulBound);
  bounds.lower += findLargest(top - bounds.lower + 1, [&](int64_t count) {
    return isImpossible({bounds.lower, bounds.lower + count - 1});
  });
  int64_t excess = findLargest(top - bounds.lower + 1, [&](int64_t count) {
    return isImpossible({top - count + 1, bounds.upper});
  });
  if (excess > 0)
    bounds.upper = top - excess;
  return bounds;
}

LogicalResult narrowRanges(MutableArrayRef<Range> ranges, const Size &size,
                           Interval wanted) {
  // One variable's bounds can tighten another's, as in `a*b == 1`.
  constexpr unsigned kNumPasses = 2;
  if (ranges.size() > kMaxVariables)
    return success();
  for (unsigned pass = 0; pass < kNumPasses; ++pass) {
    for (Range &range : ranges) {
      if (range.bounds.lower < 0)
        continue;
      range.bounds = trim(range.bounds, [&](Interval part) {
        range.bounds = part;
        return isOutside(simplify(size, ranges), wanted);
      });
      if (range.bounds.lower > range.bounds.upper)
        return failure();
    }
  }
  return success();
}

bool isOneOnlyWith(const Size &size, const Size &other) {
  constexpr Interval kOne = {1, 1};
  if (isOutside(size, kOne))
    return true;
  SmallVector<Range> ranges = getRanges(size);
  // The commonest case needs no search.
  if (size.getAtom() && isVariable(*size.getAtom()))
    ranges.front().bounds = kOne;
  else if (failed(narrowRanges(ranges, size, kOne)))
    return true;

  int64_t numPoints = 1;
  for (auto [variable, bounds] : ranges) {
    if (bounds.lower < 0 || bounds.upper - bounds.lower >= kMaxPoints)
      return simplify(other, ranges) == 1;
    numPoints *= bounds.upper - bounds.lower + 1;
    if (numPoints > kMaxPoints)
      return simplify(other, ranges) == 1;
  }
  return llvm::all_of(llvm::seq(numPoints), [&](int64_t index) {
    SmallVector<Range> point(ranges);
    for (auto &[variable, bounds] : point) {
      int64_t count = bounds.upper - bounds.lower + 1;
      bounds.upper = bounds.lower += index % count;
      index /= count;
    }
    return isOutside(simplify(size, point), kOne) ||
           simplify(other, point) == 1;
  });
}

} // namespace mlir::fuse::importer
