//===- GraphOps.td - Ops that people and importers write ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD
#define FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD

include "fuse/Dialect/Fuse/IR/FuseAttrs.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Types and base classes
//===----------------------------------------------------------------------===//

defvar Fuse_FloatTypes = [F16, BF16, F32, F64];
defvar Fuse_QuantizedTypes = [I<2>, UI<2>, I<4>, UI<4>, I8, UI8, I16, UI16];
defvar Fuse_NumberTypes = Fuse_FloatTypes # Fuse_QuantizedTypes # [I32, I64];

def Fuse_BoolTensor : TensorOf<[I1]>;
def Fuse_FloatTensor : TensorOf<Fuse_FloatTypes>;
def Fuse_NumberTensor : TensorOf<Fuse_NumberTypes>;
def Fuse_Tensor : TensorOf<Fuse_NumberTypes # [I1]>;

def Fuse_SpeculatableIfStatic : NativeOpTrait<"SpeculatableIfStatic"> {
  let cppNamespace = "::mlir::fuse";
}

def Fuse_Broadcasts : NativeOpTrait<"Broadcasts"> {
  let cppNamespace = "::mlir::fuse";
}

class Fuse_GraphOp<string mnemonic, list<Trait> traits = []>
    : Fuse_Op<mnemonic, traits # [
        NoMemoryEffect, ConditionallySpeculatable, Fuse_SpeculatableIfStatic,
        DeclareOpInterfaceMethods<InferShapedTypeOpInterface,
                                  ["inferReturnTypeComponents"]>,
        DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface,
                                  ["reifyResultShapes"]>]> {
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

// An op whose verifier, inference and reification all follow from the
// `IndexSpace` that its `inferSpace` returns.
class Fuse_IndexedOp<string mnemonic, list<Trait> traits = []>
    : Fuse_GraphOp<mnemonic, traits> {
  // The result's element type; null if the result type is free to pick it.
  code resultElementType = "getElementTypeOrSelf(operands.back())";
  code opDeclarations = "";
  code opDefinitions = "";

  let extraClassDeclaration = [{
    /// The loops of an op of this kind, whose operands must be ranked.
    static FailureOr<IndexSpace> inferSpace(const ShapeQuery &query,
                                            Adaptor adaptor);

    /// Checks the shapes of the operands and the result against each other.
    LogicalResult verifyShapes();
  }] # opDeclarations;

  let extraClassDefinition = [{
    LogicalResult $cppClass::verifyShapes() {
      return verifyIndexSpace(*this, [&](const ShapeQuery &query) {
        return inferSpace(query, Adaptor(*this));
      });
    }

    LogicalResult $cppClass::reifyResultShapes(
        OpBuilder &builder, ReifiedRankedShapedTypeDims &shapes) {
      return reifyIndexSpace(builder, *this, [&](const ShapeQuery &query) {
        return inferSpace(query, Adaptor(*this));
      }, shapes);
    }

    LogicalResult $cppClass::inferReturnTypeComponents(
        MLIRContext *context, std::optional<Location> location,
        ValueShapeRange operands, DictionaryAttr attributes,
        OpaqueProperties properties, RegionRange regions,
        SmallVectorImpl<ShapedTypeComponents> &components) {
      Adaptor adaptor(operands, attributes, properties, regions);
      return inferComponents(
          ShapeQuery(context, location, getOperationName(), operands),
          [&](const ShapeQuery &query) { return inferSpace(query, adaptor); },
          }] # resultElementType # [{, components);
    }
  }] # opDefinitions;
}

// An op whose operands broadcast to its result's shape.
class Fuse_ElementwiseOp<string mnemonic, list<Trait> traits = []>
    : Fuse_IndexedOp<mnemonic, traits # [Fuse_Broadcasts]> {
  let opDefinitions = [{
    FailureOr<IndexSpace> $cppClass::inferSpace(const ShapeQuery &query,
                                                Adaptor) {
      return inferElementwiseSpace(query);
    }

    LogicalResult $cppClass::verify() { return verifyShapes(); }
  }];
}

class Fuse_UnaryOp<string mnemonic, Type type>
    : Fuse_ElementwiseOp<mnemonic, [SameOperandsAndResultElementType]> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
}

class Fuse_BinaryOp<string mnemonic, Type type, list<Trait> traits = []>
    : Fuse_ElementwiseOp<mnemonic,
                         traits # [SameOperandsAndResultElementType]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
}

//===----------------------------------------------------------------------===//
// Products and layout
//===----------------------------------------------------------------------===//

def Fuse_MatmulOp : Fuse_IndexedOp<"matmul"> {
  let summary = "A matrix product, by NumPy's rules";
  let description = [{
    Multiplies the last two dimensions of the operands as matrices. The others
    are batch dimensions, and broadcast. A 1-D `lhs` is one row and a 1-D `rhs`
    is one column; that dimension is absent from the result.

    The operands are both floats or both integers. Floats sum in f32, or in f64
    if an operand or the result is f64. Two 8-bit operands sum in i32. Other
    integers sum in i64 if an operand or the result is i64 or the result is a
    float, and in i32 otherwise. The finished sum is converted to the result's
    element type as by `fuse.cast`.

    ```mlir
    %y = fuse.matmul %a, %b : (tensor<2x?x8xf16>, tensor<8x4xf16>) -> tensor<2x?x4xf32>
    ```
  }];
  let arguments = (ins Fuse_NumberTensor:$lhs, Fuse_NumberTensor:$rhs);
  let results = (outs Fuse_NumberTensor:$result);
  let resultElementType = "Type()";
  let opDeclarations = [{
    /// The type in which products are summed.
    Type getAccumulatorType();
  }];
}

def Fuse_TransposeOp
    : Fuse_IndexedOp<"transpose", [SameOperandsAndResultElementType]> {
  let summary = "Permutes dimensions";
  let description = [{
    Dimension `i` of the result is dimension `permutation[i]` of the input.
    `permutation` lists each dimension of the input once.

    ```mlir
    %y = fuse.transpose %x {permutation = array<i64: 2, 0, 1>}
        : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
    ```
  }];
  let arguments = (ins Fuse_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let results = (outs Fuse_Tensor:$result);
  let hasFolder = 1;
}

def Fuse_ReshapeOp
    : Fuse_GraphOp<"reshape", [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "The same elements, in row-major order, in another shape";
  let description = [{
    The result type gives the shape, and `sizes` has one operand for each `?`
    in it. If there is a single `?` and no other size is 0, its operand may be
    left out: it is then inferred from the number of elements.

    The input and the result have the same number of elements. What the types
    leave open is checked when the code runs.

    ```mlir
    %y = fuse.reshape %x : (tensor<?x6xf32>) -> tensor<?x2xf32>
    %z = fuse.reshape %x, %m, %n : (tensor<?x6xf32>, index, index) -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Fuse_Tensor:$input, Variadic<Index>:$sizes);
  let results = (outs Fuse_Tensor:$result);
  let hasFolder = 1;
}

//===----------------------------------------------------------------------===//
// Elementwise ops of several operands
//===----------------------------------------------------------------------===//

def Fuse_AddOp : Fuse_BinaryOp<"add", Fuse_Tensor, [Commutative]> {
  let summary = "Elementwise sum";
  let description = [{
    `lhs + rhs`, with broadcasting. Integers wrap. On booleans it is "or".
  }];
}

def Fuse_SubOp : Fuse_BinaryOp<"sub", Fuse_NumberTensor> {
  let summary = "Elementwise difference";
  let description = [{
    `lhs - rhs`, with broadcasting. Integers wrap.
  }];
}

def Fuse_MulOp : Fuse_BinaryOp<"mul", Fuse_Tensor, [Commutative]> {
  let summary = "Elementwise product";
  let description = [{
    `lhs * rhs`, with broadcasting. Integers wrap. On booleans it is "and".
  }];
}

def Fuse_DivOp : Fuse_BinaryOp<"div", Fuse_NumberTensor> {
  let summary = "Elementwise quotient";
  let description = [{
    `lhs / rhs`, with broadcasting. An integer quotient is truncated toward
    zero, `x / 0` is 0, and the smallest integer divided by -1 wraps to itself.
  }];
}

def Fuse_MaxOp : Fuse_BinaryOp<"max", Fuse_Tensor, [Commutative]> {
  let summary = "Elementwise maximum";
  let description = [{
    The larger of `lhs` and `rhs`, with broadcasting; NaN if either is NaN.
  }];
}

def Fuse_MinOp : Fuse_BinaryOp<"min", Fuse_Tensor, [Commutative]> {
  let summary = "Elementwise minimum";
  let description = [{
    The smaller of `lhs` and `rhs`, with broadcasting; NaN if either is NaN.
  }];
}

def Fuse_PowOp : Fuse_BinaryOp<"pow", Fuse_NumberTensor> {
  let summary = "Elementwise power";
  let description = [{
    `lhs` to the power `rhs`, with broadcasting. Floats follow C's `pow`.
    Integers wrap, and a negative exponent gives 0 unless the base is 1 or -1.
  }];
}

def Fuse_CompareOp
    : Fuse_ElementwiseOp<"compare", [AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Elementwise comparison";
  let description = [{
    Whether `lhs` and `rhs`, with broadcasting, are in the relation `eq`, `ne`,
    `lt`, `le`, `gt` or `ge`. Only `ne` holds if either is NaN. False is less
    than true.

    ```mlir
    %y = fuse.compare lt, %a, %b : (tensor<4xf32>, tensor<f32>) -> tensor<4xi1>
    ```
  }];
  let arguments = (ins Fuse_PredicateAttr:$predicate, Fuse_Tensor:$lhs,
                       Fuse_Tensor:$rhs);
  let results = (outs Fuse_BoolTensor:$result);
  let resultElementType = "IntegerType::get(context, 1)";
  let assemblyFormat = [{
    $predicate `,` operands attr-dict `:` functional-type(operands, results)
  }];
}

def Fuse_SelectOp : Fuse_ElementwiseOp<"select", [
    AllElementTypesMatch<["on_true", "on_false", "result"]>]> {
  let summary = "Elementwise choice";
  let description = [{
    `on_true` where `condition` holds and `on_false` elsewhere. All three
    broadcast. A NaN that is not chosen does not reach the result.
  }];
  let arguments = (ins Fuse_BoolTensor:$condition, Fuse_Tensor:$on_true,
                       Fuse_Tensor:$on_false);
  let results = (outs Fuse_Tensor:$result);
}

//===----------------------------------------------------------------------===//
// Elementwise ops of one operand
//===----------------------------------------------------------------------===//

def Fuse_NegOp : Fuse_UnaryOp<"neg", Fuse_NumberTensor> {
  let summary = "Elementwise negation";
  let description = "`-x`. Integers wrap.";
}

def Fuse_AbsOp : Fuse_UnaryOp<"abs", Fuse_NumberTensor> {
  let summary = "Elementwise absolute value";
  let description = "`|x|`. The smallest signed integer wraps to itself.";
}

def Fuse_ExpOp : Fuse_UnaryOp<"exp", Fuse_FloatTensor> {
  let summary = "Elementwise exponential";
  let description = "e to the power `x`.";
}

def Fuse_LogOp : Fuse_UnaryOp<"log", Fuse_FloatTensor> {
  let summary = "Elementwise natural logarithm";
  let description = "`ln(x)`: -Inf at 0, and NaN below 0.";
}

def Fuse_SqrtOp : Fuse_UnaryOp<"sqrt", Fuse_FloatTensor> {
  let summary = "Elementwise square root";
  let description = "The square root of `x`: NaN below 0.";
}

def Fuse_TanhOp : Fuse_UnaryOp<"tanh", Fuse_FloatTensor> {
  let summary = "Elementwise hyperbolic tangent";
  let description = "`tanh(x)`, from -1 to 1.";
}

def Fuse_ErfOp : Fuse_UnaryOp<"erf", Fuse_FloatTensor> {
  let summary = "Elementwise error function";
  let description = "`erf(x)`, from -1 to 1.";
}

def Fuse_SigmoidOp : Fuse_UnaryOp<"sigmoid", Fuse_FloatTensor> {
  let summary = "Elementwise logistic function";
  let description = "`1 / (1 + exp(-x))`.";
}

def Fuse_ReluOp : Fuse_UnaryOp<"relu", Fuse_NumberTensor> {
  let summary = "Rectified linear unit";
  let description = "`max(x, 0)`. NaN stays NaN.";
}

def Fuse_GeluOp : Fuse_UnaryOp<"gelu", Fuse_FloatTensor> {
  let summary = "Gaussian error linear unit";
  let description = "`x / 2 * (1 + erf(x / sqrt(2)))`.";
}

def Fuse_GeluTanhOp : Fuse_UnaryOp<"gelu_tanh", Fuse_FloatTensor> {
  let summary = "The tanh approximation of `fuse.gelu`";
  let description =
      "`x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))`.";
}

def Fuse_SiluOp : Fuse_UnaryOp<"silu", Fuse_FloatTensor> {
  let summary = "Sigmoid linear unit, also called swish";
  let description = "`x * sigmoid(x)`.";
}

def Fuse_HardswishOp : Fuse_UnaryOp<"hardswish", Fuse_FloatTensor> {
  let summary = "The piecewise approximation of `fuse.silu`";
  let description = "`x * min(max(x / 6 + 1 / 2, 0), 1)`.";
}

def Fuse_RoundOp : Fuse_UnaryOp<"round", Fuse_NumberTensor> {
  let summary = "Elementwise rounding to a whole number";
  let description = "The whole number nearest to `x`; ties go to the even one.";
}

def Fuse_CastOp : Fuse_ElementwiseOp<"cast"> {
  let summary = "Converts each element to the result's element type";
  let description = [{
    | conversion | rule |
    |---|---|
    | to a float | rounds to nearest, ties to even; integers reach f16 and bf16 through f32 |
    | float to integer | truncates toward zero and saturates; NaN gives 0 |
    | integer to integer | keeps the value if it fits, and wraps otherwise |
    | to `i1` | true unless the element is 0; NaN gives true |
    | from `i1` | 0 or 1 |
  }];
  let arguments = (ins Fuse_Tensor:$input);
  let results = (outs Fuse_Tensor:$result);
  let resultElementType = "Type()";
  let hasFolder = 1;
}

#endif // FUSE_DIALECT_FUSE_IR_GRAPHOPS_TD
