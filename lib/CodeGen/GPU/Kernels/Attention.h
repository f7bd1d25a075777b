//===- Attention.h - Two gemms with row steps between them ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_ATTENTION_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_ATTENTION_H

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "CodeGen/GPU/Kernels/RowChain.h"
#include "CodeGen/GPU/Schedule/GemmLoops.h"

namespace mlir::fuse::cuda {

/// A gemm whose rows go through reductions, such as those of a softmax, and are
/// then a factor of another gemm. Its kernel holds no matrix of scores: each
/// pass over the keys computes them again, a block at a time.
class Attention {
public:
  static std::optional<Attention> match(GemmOp first);

  GemmOp getFirst() const { return cast<GemmOp>(scores.view.getOp()); }
  GemmOp getSecond() const { return cast<GemmOp>(values.view.getOp()); }

  /// Gives both gemms schedules that fit together, unless one has its own.
  void chooseSchedules() const;
  bool doSchedulesFit() const;

  /// Replaces all its ops by one launch.
  void emit(DeviceViews &views);

private:
  Attention(RowChain chain, GemmLoops scores, GemmLoops values)
      : chain(std::move(chain)), scores(std::move(scores)),
        values(std::move(values)) {}

  /// Starts with the first gemm, and ends before the second.
  RowChain chain;
  GemmLoops scores, values;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_ATTENTION_H
