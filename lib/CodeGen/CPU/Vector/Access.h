//===- Access.h - Vector loads and stores, with tails ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_ACCESS_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_ACCESS_H

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/Common/Lanes.h"
#include "CodeGen/Common/StridedView.h"

namespace mlir::fuse {

/// Reads and writes a view, by distance from its first element. Inactive lanes
/// read as zero, and touch no memory.
class Access {
public:
  Access(ImplicitLocOpBuilder &b, const StridedView &view,
         const Machine &machine);

  Value loadScalar(Index at) const;
  void storeScalar(Value scalar, Index at) const;
  Value load(Index at, Index stride, const Lanes &lanes) const;
  void store(Value vector, Index at, Index stride, const Lanes &lanes) const;
  /// Loads each lane from its own offset. A `Mode` cannot.
  Value gather(Index at, Value offsets, const Lanes &lanes) const;
  /// The values are LLVM's for locality.
  enum class Cache : unsigned { L2 = 2, L1 = 3 };
  /// Fetches the lines of `count` adjacent elements into the cache.
  void prefetch(Index at, int64_t count, Cache cache = Cache::L2) const;

  /// Loads `depth` adjacent elements for each lane, and returns a vector for
  /// each depth. Lanes from `active` on repeat the last one before.
  Values loadTransposed(Index at, Index stride, int64_t lanes, int64_t active,
                        int64_t depth) const;
  /// Stores the first lane of each vector, then the second of each, and so on.
  void storeInterleaved(ValueRange vectors, Index at, const Lanes &lanes) const;

private:
  Value fromMemory(Value value) const;
  Value loadBits(Index at, Index stride, const Lanes &lanes) const;
  Values forEachLane(const Lanes &lanes, ValueRange inits,
                     function_ref<Values(Index, ValueRange)> body) const;
  Value gatherBits(Index at, Value offsets, const Lanes &lanes) const;
  Value createOffsets(Index stride, const Lanes &lanes) const;
  /// The active lanes' count, if moving just those beats a mask.
  std::optional<int64_t> getUnmaskedCount(Index stride,
                                          const Lanes &lanes) const;

  ImplicitLocOpBuilder &b;
  int64_t lineBytes;
  bool hasCheapMasks;
  /// Whether the function runs in a mode that has no gather or scatter.
  bool lacksGathers;
  /// Narrower integers are bytes in memory, where their vectors would be
  /// packed.
  Type element, stored;
  Value memory;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_ACCESS_H
