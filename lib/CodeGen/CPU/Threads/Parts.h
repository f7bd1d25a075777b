//===- Parts.h - Divides a kernel's work among threads --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_THREADS_PARTS_H
#define FUSE_LIB_CODEGEN_CPU_THREADS_PARTS_H

#include "CodeGen/Common/Kernels.h"
#include "Target/Threads.h"

namespace mlir::fuse {

/// Those of `all` threads that `op` may divide its work among: only one if it
/// already runs as a part.
inline Threads getThreadsAt(Operation *op, Threads all) {
  return findParts(op) ? Threads() : all;
}

/// Whether work of this many cycles can be worth a second thread.
bool isWorthThreads(double cycles);

/// The parts into which `emitParts` cuts such work.
int64_t countParts(double cycles, int64_t threads);

/// One thread's share of a kernel.
struct Part {
  Index index = 0;
  Index count = 1;
  int64_t maxCount = 1;
};

/// Emits `body` in an `scf.forall`, with as many parts as work of `cycles`
/// keeps busy. Work that is known to be small gets no loop.
void emitParts(ImplicitLocOpBuilder &b, Threads threads, Index cycles,
               function_ref<void(Part)> body);

/// A loop that may be cut at multiples of `granule`.
struct Axis {
  Index size;
  int64_t granule = 1;
};

/// Gives `part` an equal share of the granules of `axes`, in row-major order,
/// and emits `body` for each of the few boxes that make that share up. So any
/// number of threads is in balance, and the first axes are divided first. A box
/// may be empty.
void forEachBox(ImplicitLocOpBuilder &b, Part part, ArrayRef<Axis> axes,
                function_ref<void(ArrayRef<Span>)> body);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_THREADS_PARTS_H
