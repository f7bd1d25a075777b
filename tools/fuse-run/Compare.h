//===- Compare.h - Judges outputs for --check and --expect ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TOOLS_FUSE_RUN_COMPARE_H
#define FUSE_TOOLS_FUSE_RUN_COMPARE_H

#include "Common/Tool.h"
#include "fuse/Driver/Tensor.h"

namespace mlir::fuse {

/// Exits unless `outputs` match `wanted`, which came from `source`. The entry
/// function must be the only public one of `model`.
void compareOutputs(const Tool &tool, ModuleOp model, ArrayRef<Tensor> outputs,
                    ArrayRef<Tensor> wanted, StringRef source);

/// Warns of each output that wrong code could well match, such as all zeros.
void warnOfFeaturelessOutputs(const Tool &tool, const Signature &signature,
                              ArrayRef<Tensor> outputs);

} // namespace mlir::fuse

#endif // FUSE_TOOLS_FUSE_RUN_COMPARE_H
