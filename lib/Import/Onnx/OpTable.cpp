//===- OpTable.cpp - The ops that can be imported -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Node.h"

using namespace mlir::fuse;
using namespace mlir::fuse::importer;

OpTable importer::createOpTable() {
  OpTable table;
  addGatherOps(table);
  addMovementOps(table);
  addShapeOps(table);
  return table;
}
