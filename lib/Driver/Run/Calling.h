//===- Calling.h - What all callers of an entry point share ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_RUN_CALLING_H
#define FUSE_LIB_DRIVER_RUN_CALLING_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Tensor.h"

namespace mlir::fuse {

/// The dynamic sizes that `inputs` give, if they suit `signature`. Those that
/// no input has are among `otherSizes`.
llvm::Expected<SmallVector<int64_t>>
getDynamicSizes(const Signature &signature, ArrayRef<Tensor> inputs,
                const llvm::StringMap<int64_t> &otherSizes = {});

/// Allocates the outputs, given what NAME_output_shapes wrote.
llvm::Expected<std::vector<Tensor>> allocateOutputs(const Signature &signature,
                                                    ArrayRef<int64_t> dims);

/// The number of sizes that NAME_output_shapes writes.
size_t countOutputDims(const Signature &signature);

/// Describes the status of a call with these sizes, unless it is a success.
llvm::Error checkStatus(int64_t status, const Signature &signature,
                        ArrayRef<int64_t> sizes);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_RUN_CALLING_H
