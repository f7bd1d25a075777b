//===- RowOps.td - Reductions, and the ops built from them ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_ROWOPS_TD
#define FUSE_DIALECT_FUSE_IR_ROWOPS_TD

include "fuse/Dialect/Fuse/IR/GraphOps.td"

class Fuse_AxisOp<string mnemonic, Type type>
    : Fuse_IndexedOp<mnemonic, [SameOperandsAndResultElementType]> {
  let arguments = (ins type:$input, I64Attr:$axis);
  let results = (outs type:$result);
}

def Fuse_ReduceSumOp : Fuse_AxisOp<"reduce_sum", Fuse_NumberTensor> {
  let summary = "The sum along an axis, which stays with size 1";
  let description = [{
    Adds the elements along `axis`; a negative axis counts from the end. The
    sum of no elements is 0, and integers wrap.

    ```mlir
    %y = fuse.reduce_sum %x {axis = -1} : (tensor<?x8xf32>) -> tensor<?x1xf32>
    ```
  }];
}

def Fuse_ReduceMaxOp : Fuse_AxisOp<"reduce_max", Fuse_NumberTensor> {
  let summary = "The maximum along an axis, which stays with size 1";
  let description = [{
    The largest element along `axis`, or NaN if any is NaN. A negative axis
    counts from the end.
  }];
}

def Fuse_ReduceMeanOp : Fuse_AxisOp<"reduce_mean", Fuse_FloatTensor> {
  let summary = "The mean along an axis, which stays with size 1";
  let description = [{
    The sum along `axis`, divided by the size of that axis. A negative axis
    counts from the end.
  }];
}

def Fuse_SoftmaxOp : Fuse_AxisOp<"softmax", Fuse_FloatTensor> {
  let summary = "exp(x) / sum(exp(x)) along an axis, without overflow";
  let description = [{
    Computes `exp(x - m) / sum(exp(x - m))`, where the maximum `m` and the sum
    run along `axis`. A negative axis counts from the end. The result has the
    shape of the input.
  }];
}

def Fuse_LogSoftmaxOp : Fuse_AxisOp<"log_softmax", Fuse_FloatTensor> {
  let summary = "x - log(sum(exp(x))) along an axis, without overflow";
  let description = [{
    Computes `x - m - log(sum(exp(x - m)))`, where the maximum `m` and the sum
    run along `axis`. A negative axis counts from the end. The result has the
    shape of the input.
  }];
}

def Fuse_SoftmaxCrossEntropyOp : Fuse_IndexedOp<"softmax_cross_entropy",
    [SameOperandsAndResultElementType]> {
  let summary = "The mean over rows of -sum(labels * log_softmax(logits))";
  let description = [{
    Both operands are rows by classes, and the result has the shape `1`. A
    label weight of zero adds 0, whatever its logit.
  }];
  let arguments = (ins Fuse_FloatTensor:$logits, Fuse_FloatTensor:$labels);
  let results = (outs Fuse_FloatTensor:$result);
}

def Fuse_LayerNormOp
    : Fuse_IndexedOp<"layer_norm", [SameOperandsAndResultElementType]> {
  let summary = "Normalizes the last axis to mean 0 and variance 1";
  let description = [{
    Computes `(x - mean) / sqrt(variance + epsilon) * scale + bias`.
  }];
  let arguments = (ins Fuse_FloatTensor:$input, Fuse_FloatTensor:$scale,
                       Fuse_FloatTensor:$bias, F32Attr:$epsilon);
  let results = (outs Fuse_FloatTensor:$result);
}

def Fuse_RmsNormOp
    : Fuse_IndexedOp<"rms_norm", [SameOperandsAndResultElementType]> {
  let summary = "Divides the last axis by its root mean square";
  let description = [{
    Computes `x / sqrt(mean(x * x) + epsilon) * scale`.
  }];
  let arguments = (ins Fuse_FloatTensor:$input, Fuse_FloatTensor:$scale,
                       F32Attr:$epsilon);
  let results = (outs Fuse_FloatTensor:$result);
}

def Fuse_LogMatmulOp
    : Fuse_IndexedOp<"log_matmul", [SameOperandsAndResultElementType]> {
  let summary = "A matrix product in log space";
  let description = [{
    Computes `log(sum over k of exp(lhs[i, k] + rhs[k, j]))`. Shapes are as for
    `fuse.matmul`, of rank 2 and up.
  }];
  let arguments = (ins Fuse_FloatTensor:$lhs, Fuse_FloatTensor:$rhs);
  let results = (outs Fuse_FloatTensor:$result);
}

#endif // FUSE_DIALECT_FUSE_IR_ROWOPS_TD
