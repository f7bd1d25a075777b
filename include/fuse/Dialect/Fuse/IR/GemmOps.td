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
    is a loop, at most once, or 0 for a dimension of size 1. Inits and the
    epilogue's extras use no reduction loop, and an init uses every other loop whose size is not
    known to be 1. Dimensions that share a loop have the same size.

    A factor may have a decoder, `decode_lhs` or `decode_rhs`: a region without
    side effects that turns each stored element into the value to multiply. Its
    further arguments are its parameters, such as scales and zero points. They
    are the first of the `extras`, those of `lhs` before those of `rhs`, and the
    epilogue does not see them. A parameter may use reduction loops, and uses no
    parallel loop that only the other factor has. A sum in blocks has two
    reduction loops, and its scales use the outer one.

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

    // 4-bit weights, with a scale for each block of 32
    %z = fuse.gemm
        maps [affine_map<(m, n, g, i) -> (m, g, i)>, affine_map<(m, n, g, i) -> (n, g, i)>,
              affine_map<(m, n, g, i) -> (n, g)>, affine_map<(m, n, g, i) -> (m, n)>]
        reduce [2, 3] ins(%x, %q : tensor<8x4x32xf32>, tensor<6x4x32xi4>)
        extras(%scales : tensor<6x4xf32>) outs(%empty : tensor<8x6xf32>) {
    ^bb0(%sum: f32):
      fuse.yield %sum : f32
    } decode_rhs {
    ^bb0(%stored: i4, %scale: f32):
      %0 = arith.sitofp %stored : i4 to f32
      %1 = arith.mulf %0, %scale : f32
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
  // There are no decoders, or one for each factor, which may be empty.
  let regions = (region SizedRegion<1>:$epilogue,
                        VariadicRegion<MaxSizedRegion<1>>:$decoders);

  let builders = [
    // The caller fills the epilogue, which starts without a block.
    OpBuilder<(ins "Value":$lhs, "Value":$rhs, "ValueRange":$extras,
                   "ValueRange":$inits, "ArrayRef<AffineMap>":$maps,
                   "ArrayRef<int64_t>":$reductionLoops,
                   CArg<"bool", "false">:$lhsUnsigned,
                   CArg<"bool", "false">:$rhsUnsigned)>,
    // These three are the generated builders, for a gemm without decoders.
    OpBuilder<(ins "TypeRange":$results, "Value":$lhs, "Value":$rhs,
                   "ValueRange":$extras, "ValueRange":$inits, "ArrayAttr":$maps,
                   "ArrayRef<int64_t>":$reductionLoops, "bool":$lhsUnsigned,
                   "bool":$rhsUnsigned, "ScheduleAttr":$schedule), [{
      build($_builder, $_state, results, lhs, rhs, extras, inits, maps,
            reductionLoops, lhsUnsigned, rhsUnsigned, schedule, 0);
    }]>,
    OpBuilder<(ins "TypeRange":$results, "Value":$lhs, "Value":$rhs,
                   "ValueRange":$extras, "ValueRange":$inits, "ArrayAttr":$maps,
                   "DenseI64ArrayAttr":$reductionLoops, "UnitAttr":$lhsUnsigned,
                   "UnitAttr":$rhsUnsigned, "ScheduleAttr":$schedule), [{
      build($_builder, $_state, results, lhs, rhs, extras, inits, maps,
            reductionLoops, lhsUnsigned, rhsUnsigned, schedule, 0);
    }]>,
    OpBuilder<(ins "TypeRange":$results, "ValueRange":$operands,
                   CArg<"ArrayRef<NamedAttribute>", "{}">:$attributes), [{
      build($_builder, $_state, results, operands, attributes, 0);
    }]>
  ];

  let assemblyFormat = [{
    `maps` $indexing_maps `reduce` $reduction_loops
    `ins` `(` $lhs `,` $rhs `:` type($lhs) `,` type($rhs) `)`
    (`extras` `(` $extras^ `:` type($extras) `)`)?
    `outs` `(` $inits `:` type($inits) `)`
    attr-dict-with-keyword $epilogue `` custom<Decoders>($decoders)
    (`->` type($results)^)?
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

    Region &getRegion() { return getEpilogue(); }

    /// The decoder of operand 0 or 1, or null.
    Block *getDecoder(unsigned factor);
    /// The parameters of that decoder.
    MutableArrayRef<OpOperand> getParameters(unsigned factor);
    /// The factors and all parameters, which come first among the operands.
    unsigned getNumSummedOperands();
    /// The type of a factor's elements once they are decoded.
    Type getDecodedType(unsigned factor);
    /// Whether they widen without a sign.
    bool isUnsigned(unsigned factor) {
      return factor == 0 ? getLhsUnsigned() : getRhsUnsigned();
    }
  }];
}

def Fuse_YieldOp : Fuse_Op<"yield", [
    HasParent<"GemmOp">, Pure, ReturnLike, Terminator]> {
  let summary = "Ends an epilogue with one element of each result, or a decoder";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif // FUSE_DIALECT_FUSE_IR_GEMMOPS_TD
