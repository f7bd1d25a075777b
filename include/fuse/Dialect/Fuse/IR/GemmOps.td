//===- GemmOps.td - The fused contraction ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_GEMMOPS_TD
#define FUSE_DIALECT_FUSE_IR_GEMMOPS_TD

include "fuse/Dialect/Fuse/IR/FuseAttrs.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/IndexingMapOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/TilingInterface.td"
include "mlir/IR/OpAsmInterface.td"

def Fuse_GemmElement : AnyTypeOf<[F16, BF16, F32, F64, AnySignlessInteger]>;
def Fuse_GemmOperand : AnyTypeOf<[RankedTensorOf<[Fuse_GemmElement]>,
                                  StridedMemRefOf<[Fuse_GemmElement]>]>;

def Fuse_GemmOp : Fuse_Op<"gemm", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    IndexingMapOpInterface, RecursiveMemoryEffects, SingleBlock,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>,
    DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                              ["reifyResultShapes"]>,
    DeclareOpInterfaceMethods<TilingInterface, [
      "generateResultTileValue", "getIterationDomain",
      "getIterationDomainTileFromResultTile", "getLoopIteratorTypes",
      "getResultTilePosition", "getTiledImplementation"]>]> {
  let summary = "A contraction with an epilogue";
  let description = [{
    Multiplies `lhs` by `rhs`, sums over the loops listed in `reduce`, and
    passes each finished sum through the epilogue. The epilogue takes the sum
    and one element of each of the `extras`, and yields one element of each
    result. It may use scalars from outside, and has no side effects.

    The type of the epilogue's first argument is the type of the sum. Both
    operands widen to it before they are multiplied; integers widen with their
    sign unless `lhs_unsigned` or `rhs_unsigned` is set. The `inits` give only
    the results' shapes and storage: their elements are never read.

    There is one indexing map for each operand, in order. Each of its results
    is a loop, at most once, or 0 for a dimension of size 1. Extras and inits
    use no reduction loop, and an init uses every other loop whose size is not
    known to be 1. Dimensions that share a loop have the same size.

    Tiling sees only the parallel loops, so no epilogue gets a partial sum.

    ```mlir
    // relu(a @ transpose(w) + bias)
    %y = fuse.gemm
        maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
              affine_map<(m, n, k) -> (n)>, affine_map<(m, n, k) -> (m, n)>]
        reduce [2] ins(%a, %w : tensor<8x4xf32>, tensor<6x4xf32>)
        extras(%bias : tensor<6xf32>) outs(%empty : tensor<8x6xf32>) {
    ^bb0(%sum: f32, %b: f32):
      %0 = arith.addf %sum, %b : f32
      %1 = arith.maximumf %0, %zero : f32
      fuse.yield %1 : f32
    } -> tensor<8x6xf32>
    ```
  }];

  let arguments = (ins
    Fuse_GemmOperand:$lhs,
    Fuse_GemmOperand:$rhs,
    Variadic<Fuse_GemmOperand>:$extras,
    Variadic<Fuse_GemmOperand>:$inits,
    AffineMapArrayAttr:$indexing_maps,
    DenseI64ArrayAttr:$reduction_loops,
    UnitAttr:$lhs_unsigned,
    UnitAttr:$rhs_unsigned,
    OptionalAttr<Fuse_ScheduleAttr>:$schedule
  );
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$epilogue);

  let builders = [
    // The caller fills the epilogue, which starts without a block.
    OpBuilder<(ins "Value":$lhs, "Value":$rhs, "ValueRange":$extras,
                   "ValueRange":$inits, "ArrayRef<AffineMap>":$maps,
                   "ArrayRef<int64_t>":$reductionLoops,
                   CArg<"bool", "false">:$lhsUnsigned,
                   CArg<"bool", "false">:$rhsUnsigned)>
  ];

  let assemblyFormat = [{
    `maps` $indexing_maps `reduce` $reduction_loops
    `ins` `(` $lhs `,` $rhs `:` type($lhs) `,` type($rhs) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $inits `:` type($inits) `)`
    attr-dict-with-keyword $epilogue (`->` type($results)^)?
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;

  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getInitsMutable(); }

    ArrayRef<int64_t> getShape(OpOperand *operand) {
      return cast<ShapedType>(operand->get().getType()).getShape();
    }

    unsigned getNumLoops();
    bool isReductionLoop(unsigned loop);
    SmallVector<utils::IteratorType> getIteratorTypesArray();

    /// Each loop's size, or `ShapedType::kDynamic` if no operand fixes it.
    SmallVector<int64_t> getStaticLoopRanges();
    /// Each loop's size, as a constant where an operand fixes it.
    SmallVector<OpFoldResult> createLoopRanges(OpBuilder &builder);

    /// The type in which products are summed.
    Type getAccumulatorType() { return getBody()->getArgument(0).getType(); }
  }];
}

def Fuse_YieldOp : Fuse_Op<"yield", [
    HasParent<"GemmOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Ends an epilogue with one element of each result";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // FUSE_DIALECT_FUSE_IR_GEMMOPS_TD
