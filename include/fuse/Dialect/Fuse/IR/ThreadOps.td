//===- ThreadOps.td - Ops for code that runs on several threads -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_THREADOPS_TD
#define FUSE_DIALECT_FUSE_IR_THREADOPS_TD

include "fuse/Dialect/Fuse/IR/FuseDialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Fuse_ThreadCountOp : Fuse_Op<"thread_count", [Pure]> {
  let summary = "The number of threads that the caller's environment allows";
  let description = [{
    The code generator divides work by it under `--threads=auto`. It becomes a
    call of `omp_get_max_threads`.
  }];
  let results = (outs Index:$count);
  let assemblyFormat = "attr-dict";
}

#endif // FUSE_DIALECT_FUSE_IR_THREADOPS_TD
