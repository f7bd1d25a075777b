//===- Groups.h - SME2's ops on groups of vectors -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_GROUPS_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_GROUPS_H

#include "CodeGen/Common/StridedView.h"

namespace mlir::fuse::sme {

/// The instructions that the `arm_sme` dialect lacks. A group is two or four
/// scalable vectors, and ZA's tiles and vectors go by their numbers.
class Groups {
public:
  explicit Groups(ImplicitLocOpBuilder &b) : b(b) {}

  /// Adjacent vectors from `at` in `view`. Only the first `active` elements are
  /// moved, or without that all.
  Values load(const StridedView &view, Index at, int64_t count,
              std::optional<Index> active);
  void store(ValueRange vectors, const StridedView &view, Index at,
             Index active);

  /// The 32 bits from `at`.
  Value loadWord(const StridedView &view, Index at);

  /// Makes `unpackNibbles` possible.
  void loadNibbleTable();
  /// The low and the high halves of `bytes`.
  Values unpackNibbles(Value bytes);

  void zeroZA();
  /// `count` rows of a tile, from `first` on: one, or four.
  Values readRows(VectorType type, int tile, Index first, int64_t count);

  /// Adds `columns` times `row`, lane by lane, to a group of ZA's vectors.
  void addToVectors(int group, ValueRange columns, Value row,
                    bool columnsUnsigned, bool rowUnsigned);
  Values readVectors(VectorType type, int group, int64_t count);

  /// If each four of `vectors` are a maximum or minimum with one other vector,
  /// as after a ReLU, takes them at once.
  void clampTogether(MutableArrayRef<Value> vectors);

private:
  Values call(const Twine &name, Type result, int64_t count,
              ValueRange operands);
  Value getAddress(const StridedView &view, Index at);
  Value createPredicate(Type element, int64_t count,
                        std::optional<Index> active);
  Value createI32(Index value);

  ImplicitLocOpBuilder &b;
};

/// The scalable vector that fills a register.
VectorType getRegisterType(Type element);

} // namespace mlir::fuse::sme

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_SME_GROUPS_H
