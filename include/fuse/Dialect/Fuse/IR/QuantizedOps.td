//===- QuantizedOps.td - Between floats and narrow integers ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_QUANTIZEDOPS_TD
#define FUSE_DIALECT_FUSE_IR_QUANTIZEDOPS_TD

include "fuse/Dialect/Fuse/IR/GraphOps.td"

class Fuse_QuantizedOp<string mnemonic, Type from, Type to>
    : Fuse_IndexedOp<mnemonic> {
  let arguments = (ins
    from:$input,
    Fuse_FloatTensor:$scale,
    Optional<Fuse_NumberTensor>:$zero_point,
    OptionalAttr<DenseI64ArrayAttr>:$blocks
  );
  let results = (outs to:$result);
  let resultElementType = "Type()";
}

def Fuse_QuantizeOp : Fuse_QuantizedOp<"quantize", Fuse_FloatTensor,
                                       TensorOf<Fuse_QuantizedTypes>> {
  let summary = "Rounds floats to multiples of a scale";
  let description = [{
    `round(x / scale) + zero_point`, with ties to even, and clamped to the range
    of the result's element type. NaN gives the lowest value. The zero point has
    that type too, and is 0 by default. `scale`, `zero_point` and `blocks` are
    as for `fuse.dequantize`.

    ```mlir
    %q = fuse.quantize %x, %scale, %zero : (tensor<?x8xf32>, tensor<f32>, tensor<ui8>) -> tensor<?x8xui8>
    ```
  }];
}

def Fuse_DequantizeOp : Fuse_QuantizedOp<"dequantize",
    TensorOf<Fuse_QuantizedTypes # [I32]>, Fuse_FloatTensor> {
  let summary = "The floats that quantized integers stand for";
  let description = [{
    `(q - zero_point) * scale`, computed in f32, or in f64 if the scale or the
    result has that type. The zero point has the element type of `q` or is a
    float, and is 0 by default.

    `scale` and `zero_point` broadcast to the input, so one may serve a whole
    tensor or each place along an axis. `blocks` has a size for each dimension
    of the input: so many neighbours share a scale and a zero point. The last
    block may be short.

    ```mlir
    // A scale for each 32 rows of each column.
    %w = fuse.dequantize %q, %scales {blocks = array<i64: 32, 1>}
        : (tensor<128x8xi4>, tensor<4x8xf32>) -> tensor<128x8xf32>
    ```
  }];
}

#endif // FUSE_DIALECT_FUSE_IR_QUANTIZEDOPS_TD
