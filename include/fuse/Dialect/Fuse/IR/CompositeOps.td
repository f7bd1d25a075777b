//===- CompositeOps.td - Named subgraphs, and calls to C ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_COMPOSITEOPS_TD
#define FUSE_DIALECT_FUSE_IR_COMPOSITEOPS_TD

include "fuse/Dialect/Fuse/IR/FuseAttrs.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

def Fuse_CompositeOp : Fuse_Op<"composite", [
    NoMemoryEffect, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A named subgraph";
  let description = [{
    Computes what its `decomposition` does, a private function without side
    effects whose signature is the op's. That function may carry the same name
    as `fuse.name`. With `symbol`, compiled code calls that C function instead.

    ```mlir
    %y = fuse.composite "mylib.add_relu" %a, %b {decomposition = @add_relu}
        : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    ```
  }];
  let arguments = (ins
    Variadic<AnyType>:$inputs,
    StrAttr:$name,
    FlatSymbolRefAttr:$decomposition,
    OptionalAttr<StrAttr>:$symbol
  );
  let results = (outs Variadic<AnyType>:$results);
  let assemblyFormat =
      "$name $inputs attr-dict `:` functional-type($inputs, $results)";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// On a pattern or a decomposition: the name of its composites.
    static constexpr ::llvm::StringLiteral kNameAttrName = "fuse.name";

    /// Whether a C header could declare a function of this name.
    static bool isValidSymbol(::llvm::StringRef symbol);
  }];
}

def Fuse_OffloadOperand : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;

def Fuse_OffloadOp : Fuse_Op<"offload", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                              ["reifyResultShapes"]>]> {
  let summary = "A call to the C function of an offloaded composite";
  let description = [{
    The function reads `inputs` and fills `inits`. `element_types` lists the
    element type of each, with the signedness that buffers lack.
  }];
  let arguments = (ins
    StrAttr:$symbol,
    Variadic<Fuse_OffloadOperand>:$inputs,
    Variadic<Fuse_OffloadOperand>:$inits,
    TypeArrayAttr:$element_types
  );
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $symbol $element_types (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $inits `:` type($inits) `)` attr-dict (`->` type($results)^)?
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getInitsMutable(); }
  }];
}

#endif // FUSE_DIALECT_FUSE_IR_COMPOSITEOPS_TD
