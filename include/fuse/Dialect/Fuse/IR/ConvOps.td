//===- ConvOps.td - Convolution and sliding windows -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_CONVOPS_TD
#define FUSE_DIALECT_FUSE_IR_CONVOPS_TD

include "fuse/Dialect/Fuse/IR/GraphOps.td"

def Fuse_Conv2DOp : Fuse_GraphOp<"conv2d"> {
  let summary = "A 2-D convolution";
  let description = [{
    The input and the result are NCHW, and the weights OIHW. `padding` is top,
    left, bottom and right. By default there is no padding, and the strides,
    the dilations and `groups` are 1. Products are summed as in `fuse.matmul`.
  }];
  let arguments = (ins
    Fuse_NumberTensor:$input,
    Fuse_NumberTensor:$weights,
    OptionalAttr<DenseI64ArrayAttr>:$strides,
    OptionalAttr<DenseI64ArrayAttr>:$dilations,
    OptionalAttr<DenseI64ArrayAttr>:$padding,
    OptionalAttr<I64Attr>:$groups
  );
  let results = (outs Fuse_NumberTensor:$result);
}

def Fuse_WindowOp : Fuse_GraphOp<"window",
    [AllElementTypesMatch<["input", "result"]>]> {
  let summary = "Sliding windows, as a view that copies nothing";
  let description = [{
    Each dimension in `axes` comes to count windows, and gains a dimension at
    the end of the result for the place in a window. Window `i`, place `j` is
    element `i * stride + j * dilation` of the input. `sizes` has one operand
    for each `?` of the result. Rewrites produce this op, so that a convolution
    is a `fuse.gemm` with plain maps.
  }];
  let arguments = (ins
    AnyRankedTensor:$input,
    Variadic<Index>:$sizes,
    DenseI64ArrayAttr:$axes,
    DenseI64ArrayAttr:$strides,
    DenseI64ArrayAttr:$dilations
  );
  let results = (outs AnyRankedTensor:$result);
}

#endif // FUSE_DIALECT_FUSE_IR_CONVOPS_TD
