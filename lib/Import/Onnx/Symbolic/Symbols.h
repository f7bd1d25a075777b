//===- Symbols.h - The dynamic sizes of a model's inputs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SYMBOLS_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SYMBOLS_H

#include "Import/Onnx/Symbolic/Size.h"
#include "llvm/ADT/StringMap.h"

#include <set>
#include <utility>

namespace mlir::fuse::importer {

/// The dynamic sizes of the inputs, and what the graph demands of them.
///
/// A graph reveals late that, say, `seq` must not exceed its 512 positions,
/// after it has computed `min(seq, 512)`. So such facts are noted here, and the
/// import starts over with them, and asserts them on entry.
class Symbols {
public:
  /// No tensor with elements can have a larger size.
  static constexpr Interval kAnySize = {0, int64_t(1) << 48};

  struct Symbol {
    /// Unique, and unlike any formula.
    std::string name;
    /// Where it first appears.
    unsigned argument, dim;
    Interval bounds = kAnySize;
    /// The symbol that it must equal: an earlier one, or itself.
    unsigned leader;
  };

  /// The index of the size `name`, which is new if `name` is empty.
  unsigned declare(StringRef name, unsigned argument, unsigned dim);
  ArrayRef<Symbol> getAll() const { return symbols; }
  /// The simplest expression of a symbol.
  Size getSize(unsigned index) const;

  /// These note what follows from a demand. That may be less than the demand,
  /// which the caller must check too, but is never more.
  void learnNonNegative(const Size &size);
  void learnEqual(const Size &lhs, const Size &rhs);
  /// Notes that `size` must be 1 or `target`. It returns whether that is new,
  /// but does not count as news.
  bool noteBroadcastsTo(const Size &size, const Size &target);

  /// Whether `size` may be 1 while `other` is not.
  bool mayStretch(const Size &size, const Size &other) const;

  /// Whether a demand was noted since the last call.
  bool takeNews() { return std::exchange(hasNews, false); }
  void stopLearning() { isLearning = false; }

private:
  unsigned findLeader(unsigned index) const;
  LogicalResult restrict(unsigned index, Interval bounds);
  void learnBounds(const Size &size, Interval wanted);
  void learnEqualSymbols(const Size &difference);
  void learnBroadcastResult(const Size &broadcast, const Size &result);
  bool isKnownToBroadcastTo(const Size &size, const Size &target) const;

  std::vector<Symbol> symbols;
  llvm::StringMap<unsigned> indices;
  /// The texts of a size, and of one that it must equal unless it is 1.
  std::set<std::pair<std::string, std::string>> broadcasts;
  bool hasNews = false;
  bool isLearning = true;
};

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_SYMBOLS_H
