//===- StateOps.td - Ops for what a model keeps between calls -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_STATEOPS_TD
#define FUSE_DIALECT_FUSE_IR_STATEOPS_TD

include "fuse/Dialect/Fuse/IR/FuseDialect.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Fuse_StateOp : Fuse_Op<"state"> {
  let summary = "A buffer that keeps its elements from one call to the next";
  let description = [{
    It stands at the top level of an entry point, and the memory plan puts it in
    the caller's state. `sizes` are its dynamic sizes, but for the dimension
    that `grows`: that one has room for at least `fuse.capacity` elements.

    ```mlir
    %keys = fuse.state(%batch) grows 2 : memref<?x4x?x64xf32>
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$growing_dim);
  let results = (outs Res<AnyMemRef, "", [MemAlloc]>:$buffer);
  let assemblyFormat = [{
    `(` $sizes `)` (`grows` $growing_dim^)? attr-dict `:` type($buffer)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The room is a multiple of this, and so of most tiles' widths.
    static constexpr int64_t kGranule = 192;
  }];
}

def Fuse_CapacityOp : Fuse_Op<"capacity", [Pure]> {
  let summary = "The longest that the caller lets a state grow";
  let results = (outs Index:$capacity);
  let assemblyFormat = "attr-dict";
}

#endif // FUSE_DIALECT_FUSE_IR_STATEOPS_TD
