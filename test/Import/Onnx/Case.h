//===- Case.h - An ONNX model with its inputs and wanted outputs ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_IMPORT_ONNX_CASE_H
#define FUSE_TEST_IMPORT_ONNX_CASE_H

#include "mlir/IR/BuiltinOps.h"
#include "onnx/onnx_pb.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::fuse::test {

struct Case {
  onnx::ModelProto model;
  std::vector<onnx::TensorProto> inputs, outputs;
};

/// Runs `imported`, the model of `testCase`, with and without optimization, and
/// compares the outputs with the wanted ones.
llvm::Error runCase(const Case &testCase, ModuleOp imported);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_IMPORT_ONNX_CASE_H
