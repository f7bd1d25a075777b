//===- Testing.h - What the executed tests share --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SUPPORT_TESTING_H
#define FUSE_TEST_SUPPORT_TESTING_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Tensor.h"

#include "mlir/IR/BuiltinAttributeInterfaces.h"

#include <string>
#include <vector>

namespace mlir::fuse::test {

/// Compiles `model` and runs it in this process, as harshly as the C interface
/// allows: each buffer touches an inaccessible page, first at its end and then
/// at its start; inputs are read-only; outputs and the workspace hold garbage.
/// Fails unless both runs give the same bits. A stray access is a crash.
llvm::Expected<std::vector<Tensor>> runGuarded(ModuleOp model,
                                               const CompileOptions &options,
                                               ArrayRef<Tensor> inputs);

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
