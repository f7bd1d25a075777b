//===- Launch.h - What every kernel is made of ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_LAUNCH_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_LAUNCH_H

#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/Index.h"

namespace mlir::fuse::cuda {

constexpr int64_t kWarpSize = 32;
/// The most that one access of a thread moves.
constexpr int64_t kChunkBytes = 16;

/// A thread in a launch of one dimension.
struct Thread {
  Index getLane() const { return index % kWarpSize; }
  Index getWarp() const { return index / kWarpSize; }

  Index block, index;
  int64_t blockSize;
  /// A pointer to the block's shared memory, if it has any.
  Value shared;
};

void emitLaunch(ImplicitLocOpBuilder &b, Index blocks, int64_t blockSize,
                int64_t sharedBytes, function_ref<void(const Thread &)> body);

Value isLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs);

/// Emits only one side if `condition` is constant.
Values emitIfElse(ImplicitLocOpBuilder &b, Value condition, TypeRange types,
                  function_ref<Values()> yes, function_ref<Values()> no);

Value advance(ImplicitLocOpBuilder &b, Value pointer, Index bytes);

/// These move neighbouring elements by accesses of up to a chunk, which must be
/// aligned.
Values loadAdjacent(ImplicitLocOpBuilder &b, Value pointer, Type element,
                    int64_t count);
void storeAdjacent(ImplicitLocOpBuilder &b, Value pointer, ValueRange elements);

/// Gives each of so many neighbouring lanes what their values combine to.
Value combineLanes(ImplicitLocOpBuilder &b, Value value,
                   const Combiner &combiner, int64_t lanes);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_LAUNCH_H
