//===- OpTable.cpp - The ops that can be imported -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"

using namespace mlir::fuse;
using namespace mlir::fuse::importer;

OpTable importer::createOpTable() {
  OpTable table;
  addActivationOps(table);
  addAttentionOps(table);
  addConvOps(table);
  addConvTransposeOps(table);
  addEinsumOps(table);
  addElementwiseOps(table);
  addFusedOps(table);
  addGatherOps(table);
  addLossOps(table);
  addMatmulOps(table);
  addMovementOps(table);
  addNormOps(table);
  addPoolOps(table);
  addQuantizedOps(table);
  addBlockQuantizedOps(table);
  addReductionOps(table);
  addResizeOps(table);
  addScatterOps(table);
  addShapeOps(table);
  return table;
}
