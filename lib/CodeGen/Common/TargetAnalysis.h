//===- TargetAnalysis.h - The target and the threads of a module ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H
#define FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H

#include "Target/Threads.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Target/Target.h"
#include "mlir/Pass/AnalysisManager.h"

namespace mlir::fuse {

/// What `fuse.target`, `fuse.threads` and `fuse.gpu` say around an op. Without
/// them, that is this machine and one thread. It stays cached until they
/// change.
class TargetAnalysis {
public:
  /// Emits an error if the attributes name nothing that exists.
  explicit TargetAnalysis(Operation *op);

  /// The analysis of `op` or, if that is the same, of its parent.
  static const TargetAnalysis &get(Operation *op, AnalysisManager manager);

  bool isInvalidated(const AnalysisManager::PreservedAnalyses &) const {
    return findAttributes(op) != attributes;
  }

  bool isValid = true;
  Target target;
  Threads threads;
  /// Empty if the CPU runs the kernels.
  std::string gpu;

private:
  static std::tuple<TargetAttr, StringAttr, StringAttr>
  findAttributes(Operation *op);

  Operation *op;
  std::tuple<TargetAttr, StringAttr, StringAttr> attributes;
};

/// A pass that fails unless its op has a valid target.
template <typename PassBase>
struct TargetPass : PassBase {
  using PassBase::PassBase;

  virtual void runFor(const TargetAnalysis &analysis) = 0;

  void runOnOperation() final {
    // A copy, since running a nested pipeline drops the cached one.
    TargetAnalysis analysis =
        TargetAnalysis::get(this->getOperation(), this->getAnalysisManager());
    if (!analysis.isValid)
      return this->signalPassFailure();
    runFor(analysis);
  }
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H
