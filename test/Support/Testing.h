//===- Testing.h - What the executed tests share --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SUPPORT_TESTING_H
#define FUSE_TEST_SUPPORT_TESTING_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Tensor.h"
#include "mlir/IR/BuiltinAttributeInterfaces.h"

#include <string>
#include <vector>

namespace mlir::fuse::test {

/// Compiles a copy of `model`, to run in this process.
llvm::Expected<std::unique_ptr<Executable>>
compileAndLoad(ModuleOp model, const CompileOptions &options);

/// Runs `executable` as harshly as the C interface
/// allows: each buffer touches an inaccessible page, first at its end and then
/// at its start; inputs are read-only; outputs and the workspace hold garbage.
/// Fails unless both runs give the same bits. A stray access is a crash.
llvm::Expected<std::vector<Tensor>> runGuarded(const Executable &executable,
                                               ArrayRef<Tensor> inputs);
llvm::Expected<std::vector<Tensor>> runGuarded(ModuleOp model,
                                               const CompileOptions &options,
                                               ArrayRef<Tensor> inputs);

/// Random inputs, given a value for each dynamic size.
std::vector<Tensor> createInputs(const Signature &signature,
                                 ArrayRef<int64_t> sizes);

/// Calls `executable` on guarded buffers with sizes that may be wrong. Any
/// status will do, but no access outside the buffers.
llvm::Error checkStaysInBounds(const Executable &executable,
                               ArrayRef<int64_t> sizes);

/// Whether a float is close enough to the wanted one. NaN matches only NaN,
/// and integers only themselves, without asking this.
using FloatMatcher = function_ref<bool(double got, double wanted)>;

/// Fails with a description of the elements that differ.
llvm::Error checkElements(const Tensor &got, const Tensor &wanted,
                          FloatMatcher matches);

/// Holds `data` for an `arith.constant`.
TypedAttr toDenseAttr(const Tensor &data);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_SUPPORT_TESTING_H
