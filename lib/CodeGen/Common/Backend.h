//===- Backend.h - What differs between a CPU and a GPU -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_BACKEND_H
#define FUSE_LIB_CODEGEN_COMMON_BACKEND_H

#include "CodeGen/Common/TargetAnalysis.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fuse {

struct BackendOptions {
  bool optimize, explain, profile;
  std::string tuning, conv = "direct";
};

/// The stages of `--fuse-to-llvm` that are not shared. They come in this order,
/// after the graph passes and bufferization, and around the memory plan.
class Backend {
public:
  explicit Backend(BackendOptions options) : options(std::move(options)) {}
  virtual ~Backend() = default;

  /// Prepares gemms and linalg ops on memrefs, but gives none a schedule.
  virtual void addPreparingPasses(OpPassManager &pm) const = 0;
  /// Replaces each of them by a call or a launch.
  virtual void addKernelPasses(OpPassManager &pm) const = 0;
  /// Wraps planned functions in their C interface.
  virtual void addEntryPasses(OpPassManager &pm) const = 0;

protected:
  BackendOptions options;
};

/// The size that a dynamic loop is expected to have.
struct SizeHint {
  unsigned loop;
  int64_t size;
};

/// The schedules of one machine, as tuning sees them.
class Scheduler {
public:
  virtual ~Scheduler() = default;

  /// Some that suit `gemm`, from the one that is expected to run fastest.
  virtual SmallVector<ScheduleAttr>
  rank(GemmOp gemm, ArrayRef<SizeHint> hints = {}) const = 0;
  /// Those that differ little from `schedule`. Some may not verify.
  virtual SmallVector<ScheduleAttr>
  listNeighbours(GemmOp gemm, ScheduleAttr schedule) const = 0;
  /// Emits an error unless the machine can carry `schedule` out.
  virtual LogicalResult verify(GemmOp gemm, ScheduleAttr schedule) const = 0;
  /// The gemms under `root` that share a kernel, and so cannot be timed alone.
  virtual DenseSet<Operation *> findInseparable(Operation *root) const {
    return {};
  }
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_BACKEND_H
