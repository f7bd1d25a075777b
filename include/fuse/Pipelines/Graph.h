//===- Graph.h - The pipelines that know no CPU ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_PIPELINES_GRAPH_H
#define FUSE_PIPELINES_GRAPH_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::fuse {

struct OptimizeOptions : PassPipelineOptions<OptimizeOptions> {
  Option<bool> explain{
      *this, "explain",
      llvm::cl::desc("Emit a remark for each kernel and each declined rewrite"),
      llvm::cl::init(false)};
};

/// Adds `--fuse-optimize`, every graph rewrite, to a pass manager of modules.
void buildOptimizePipeline(OpPassManager &pm, const OptimizeOptions &options);

/// Adds the way from graph ops to linalg, without any fusion, to a pass manager
/// of modules.
void buildReferencePipeline(OpPassManager &pm);

void registerGraphPipelines();

} // namespace mlir::fuse

#endif // FUSE_PIPELINES_GRAPH_H
