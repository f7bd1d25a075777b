//===- Inputs.h - The tensors that the command line names -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TOOLS_FUSE_RUN_INPUTS_H
#define FUSE_TOOLS_FUSE_RUN_INPUTS_H

#include "Common/Tool.h"
#include "fuse/Driver/Tensor.h"

#include <vector>

namespace mlir::fuse {

/// Reads the files that `option` names, one for each of `types` or none at all.
/// Floats that are wider than their type asks for are rounded, with a note.
std::vector<Tensor> readTensors(Tool &tool, OptionID option,
                                ArrayRef<RankedTensorType> types);

struct Inputs {
  std::vector<Tensor> tensors;
  /// By name, with those that only a state has.
  llvm::StringMap<int64_t> sizes;
};

/// The tensors of --input, or else random ones, shaped by --size.
Inputs getInputs(Tool &tool, ModuleOp model, const Signature &signature);

/// The files that `option` names, of which there must be `count` or none.
std::vector<std::string> getPaths(const Tool &tool, OptionID option,
                                  size_t count);

} // namespace mlir::fuse

#endif // FUSE_TOOLS_FUSE_RUN_INPUTS_H
