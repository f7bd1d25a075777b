//===- GraphOps.td - The ops that people and importers write --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD
#define FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD

include "fuse/Dialect/Fuse/IR/FuseAttrs.td"

#endif // FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD
