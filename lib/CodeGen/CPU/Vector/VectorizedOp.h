//===- VectorizedOp.h - A linalg op, one vector at a time -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_VECTORIZEDOP_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_VECTORIZEDOP_H

#include "CodeGen/CPU/Vector/ScalarBody.h"

namespace mlir::fuse {

/// Emits the loads, the body and the stores of a linalg op on memrefs, for one
/// vector. The caller supplies the loops.
class VectorizedOp {
public:
  /// An operand that is in memory. One that is neither read nor written is
  /// prefetched.
  struct Stream {
    OpOperand *operand;
    /// Has a dimension for each loop.
    StridedView view;
    bool isRead, isWritten;
    Access access;

    Index getStride(unsigned loop) const { return view.dims[loop].stride; }
    bool isStrided(unsigned loop) const {
      return !getStride(loop).is(0) && !getStride(loop).is(1);
    }
  };

  /// A vector that starts at `positions` and lies along `loop`.
  struct Place {
    SmallVector<Index> positions;
    unsigned loop;
    Lanes lanes;
  };

  VectorizedOp(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
               const Machine &machine);

  /// The op's loops, and then one of size 1, so that there is always one to lie
  /// along.
  ArrayRef<Index> getSizes() const { return sizes; }
  ArrayRef<Stream> getStreams() const { return streams; }
  ArrayRef<Stream> getResults() const {
    return getStreams().take_back(numResults);
  }

  /// Moves the trips of each loop into the next one, where the two are
  /// contiguous in every stream.
  void mergeContiguousLoops();

  /// A vector, or a scalar where the stream is broadcast; null if the body does
  /// not read it.
  Value load(const Stream &stream, const Place &place) const;
  /// Runs the body on an element of each stream, and returns a vector for each
  /// result.
  Values compute(ValueRange elements, const Place &place);
  void store(const Stream &stream, Value vector, const Place &place) const;

  /// Loads, computes and stores. Where `given` has a value for a stream, it
  /// stands for the load.
  void emit(const Place &place, ValueRange given = {});

  bool hasAssertions() const { return body.hasAssertions(); }
  /// Makes once the checks that a whole row of vectors along the place's loop
  /// shares, and runs `row` if they hold.
  void emitCheckedRow(const Place &place, function_ref<void()> row);
  /// Reports the assertions that failed. This comes after the loops.
  void emitVerdict() { body.emitVerdict(); }

  /// For each load in the body, the distance between the elements of lanes
  /// along `loop`, if it is regular.
  SmallVector<std::optional<Index>> getLoadStrides(unsigned loop) const {
    return body.getLoadStrides(findSteps(loop));
  }

private:
  Steps findSteps(unsigned loop) const;
  ImplicitLocOpBuilder &b;
  linalg::LinalgOp op;
  unsigned numResults;

  SmallVector<Index> sizes;
  std::vector<Stream> streams;
  ScalarBody body;
  /// The values of the body that are the same in all the vectors being emitted.
  IRMapping shared;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_VECTORIZEDOP_H
