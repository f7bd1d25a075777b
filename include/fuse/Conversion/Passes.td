//===- Passes.td - Conversion passes --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CONVERSION_PASSES_TD
#define FUSE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertFuseToLinalg : Pass<"convert-fuse-to-linalg"> {
  let summary = "Lower graph ops to linalg, tensor reshapes and fuse.gemm";
  let description = [{
    Elementwise ops and transposes become parallel `linalg.generic`s,
    `fuse.matmul` becomes `fuse.gemm`, and `fuse.reshape` becomes
    `tensor.expand_shape` and `tensor.collapse_shape`, behind a `cf.assert` if
    its sizes may disagree. f16 and bf16 are computed in f32. Unsigned
    integers become signless, with a `tensor.bitcast` where other ops produce or
    use them. `arith` and `math` ops on tensors become generics too, as do
    `quant.qcast` and `quant.dcast`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def ConvertGemmToLinalg : Pass<"convert-gemm-to-linalg"> {
  let summary = "Lower fuse.gemm to plain linalg";
  let description = [{
    Each `fuse.gemm` becomes a `linalg.fill`, a `linalg.generic` that sums, and
    a `linalg.generic` for the epilogue. This is the reference for tuned code.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def ConvertLinalgToFuse : Pass<"convert-linalg-to-fuse"> {
  let summary = "Raise linalg contractions to fuse.gemm";
  let description = [{
    Recognizes contractions on tensors by their indexing maps and body, whether
    named or generic. An init of zeros vanishes, and any other is added by the
    epilogue. f16 and bf16 sum in f32, and narrow integers in i32.
    Other sums of f16 and bf16 stay linalg ops, and also run in f32.
    `linalg.pack` and `linalg.unpack` become pads, reshapes and transposes.
  }];
  let options = [
    Option<"memrefs", "memrefs", "bool", "false",
           "Raise those on strided memrefs, and not those on tensors">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::fuse::FuseDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def ConvertTosa : Pass<"fuse-convert-tosa"> {
  let summary = "Lower TOSA ops to linalg, tensor, scf and arith";
  let description = [{
    Applies upstream's conversions, and reports each TOSA op that they leave.
    Nothing is folded, so weights are not copied. The indices of gathers and
    scatters get a `cf.assert`, and a `?` does not stretch in a broadcast.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def MoveChannelsLast : Pass<"fuse-channels-last"> {
  let summary = "Pool and concatenate images with their channels last";
  let description = [{
    A pooling of 8 or more channels, named or generic, gets transposes around
    it, which cancel those of the convolutions beside it. A concatenation that
    is only read with its channels last is made in that order. Insertions of
    slices that tile a tensor count as a concatenation.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // FUSE_CONVERSION_PASSES_TD
