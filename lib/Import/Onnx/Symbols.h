//===- Symbols.h - The dynamic sizes of a model's inputs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLS_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLS_H

#include "Import/Onnx/Size.h"
#include "llvm/ADT/StringMap.h"

#include <string>
#include <utility>
#include <vector>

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

  /// These note a demand, and return false if it is not of a kind to be noted.
  bool learnNonNegative(const Size &size);
  bool learnEqual(const Size &lhs, const Size &rhs);

  /// Whether a demand was noted since the last call.
  bool takeNews() { return std::exchange(hasNews, false); }
  void stopLearning() { isLearning = false; }

private:
  unsigned findLeader(unsigned index) const;
  bool restrict(unsigned index, Interval bounds);

  std::vector<Symbol> symbols;
  llvm::StringMap<unsigned> indices;
  bool hasNews = false;
  bool isLearning = true;
};

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLS_H
