//===- FuseOps.td - All ops of the fuse dialect ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_FUSEOPS_TD
#define FUSE_DIALECT_FUSE_IR_FUSEOPS_TD

include "fuse/Dialect/Fuse/IR/CompositeOps.td"
include "fuse/Dialect/Fuse/IR/ConvOps.td"
include "fuse/Dialect/Fuse/IR/GemmOps.td"
include "fuse/Dialect/Fuse/IR/GraphOps.td"
include "fuse/Dialect/Fuse/IR/QuantizedOps.td"
include "fuse/Dialect/Fuse/IR/RowOps.td"
include "fuse/Dialect/Fuse/IR/StateOps.td"
include "fuse/Dialect/Fuse/IR/ThreadOps.td"
include "fuse/Dialect/Fuse/IR/TileOps.td"

#endif // FUSE_DIALECT_FUSE_IR_FUSEOPS_TD
