//===- Passes.td - Transforms passes --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMS_PASSES_TD
#define FUSE_DIALECT_FUSE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Fuse_KernelPass<string name> : Pass<name> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::fuse::FuseDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def FoldTransposes : Fuse_KernelPass<"fuse-fold-transposes"> {
  let summary = "Fold transposes, broadcasts and widening casts into maps";
  let description = [{
    A kernel that reads a transpose, a broadcast or a copy reads its source
    instead, through the composed map, even if the value has other users. A
    transpose that no kernel reads folds into its producer's result map. A gemm
    also reads the source of a widening cast. Loops are split where a reshape is
    in the way.
  }];
}

def RaiseLogMatmul : Pass<"fuse-raise-log-matmul"> {
  let summary = "Find `fuse.log_matmul` where linalg ops spell it out";
  let description = [{
    Takes a sum of `exp(a + b)` of which only the logarithm is used. The
    exponent may also subtract a shift that is the same throughout the sum.
  }];
  let dependentDialects = ["FuseDialect"];
}

def HoistInvariants : Fuse_KernelPass<"fuse-hoist-invariants"> {
  let summary = "Compute once what a loop would only repeat";
  let description = [{
    A division or math function that stays the same along a loop of a
    `linalg.generic` moves into a kernel without that loop. So does a whole
    elementwise body, which leaves a broadcast. A row that is divided by the
    root of a sum is multiplied by its reciprocal instead. A constant that scales
    a concatenated or sliced factor scales the sums instead.
  }];
}

def FoldReshapes : Fuse_KernelPass<"fuse-fold-reshapes"> {
  let summary = "Split loops to remove reshapes between kernels";
  let description = [{
    Where only `tensor.expand_shape` and `tensor.collapse_shape` keep two
    kernels from fusing, gives both the finer shape. The reshapes move to their
    other operands and results, where they cost nothing.
  }];
}

def FuseEpilogues : Fuse_KernelPass<"fuse-epilogues"> {
  let summary = "Fuse elementwise ops into the epilogue of fuse.gemm";
  let description = [{
    Fuses elementwise consumers of a gemm, and the elementwise producers of its
    extra operands. A value that is needed elsewhere becomes another result.
  }];
}

def FuseElementwise : Fuse_KernelPass<"fuse-elementwise"> {
  let summary = "Fuse elementwise ops with each other and into reductions";
}

def FuseKernels : Fuse_KernelPass<"fuse-kernels"> {
  let summary = "Fold and fuse until nothing changes";
  let description = [{
    Applies the patterns of `--fuse-fold-transposes`, `--fuse-fold-reshapes`,
    `--fuse-epilogues`, `--fuse-elementwise` and `--fuse-hoist-invariants`
    together, since each makes work for the others. It also turns a
    concatenation of two slices of a tensor into a kernel that can fuse.
  }];
}

def Flatten : Fuse_KernelPass<"fuse-flatten"> {
  let summary = "Merge loops that are contiguous in every operand";
  let description = [{
    Flattens leading dimensions into M, and likewise for N, K, the batch and
    the loops of other kernels. The kernels around a reduction merge only what
    all of them, and the gemms beside them, can.
  }];
}

def MergeRepeats : Pass<"fuse-merge-repeats"> {
  let summary = "Run a repeated check, and what follows from it, only once";
  let description = [{
    Like `--cse`, for assertions, for kernels that hold one, and for equal ops
    on their results. It leaves all other repeats to fuse with their readers.
  }];
}

def NarrowToSlices : Fuse_KernelPass<"fuse-narrow-to-slices"> {
  let summary = "Compute only the slice that is used";
  let description = [{
    Where all uses of a kernel or a reshape take the same range of one dynamic
    dimension, it computes only that range, from such slices of its operands.
    An elementwise kernel also moves into a loop that takes one slice a trip.
  }];
}

def InlineMasks : Fuse_KernelPass<"fuse-inline-masks"> {
  let summary = "Compute a mask wherever it is read";
  let description = [{
    A cheap elementwise kernel whose result has more dynamic dimensions than any
    of its inputs moves into each elementwise kernel that reads it, so that
    memory does not grow with the product of those sizes.
  }];
}

def JoinRows : Fuse_KernelPass<"fuse-join-rows"> {
  let summary = "Make one product of those that share a run-time factor";
  let description = [{
    Where a few blocks of rows meet the same factor, as query heads meet their
    key head, they become the rows of one product, which reads it once.
  }];
}

def InsertSizeChecks : Pass<"fuse-insert-size-checks"> {
  let summary = "Assert that dynamic sizes and offsets fit";
  let description = [{
    Puts a `cf.assert` before each op on tensors for what it requires of sizes
    and offsets, unless that is known to hold: `fuse.gemm`, linalg ops, casts,
    slices, single elements, reshapes, padding and concatenation. It also traces
    each `tensor.dim` back to where its size comes from. Later rewrites may then
    drop or merge operands without losing a check. Sizes that are known not to
    fit are an error.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def FuseDecoders : Fuse_KernelPass<"fuse-decoders"> {
  let summary = "Decode quantized tensors in the kernels that read them";
  let description = [{
    Arithmetic that turns narrow integers into a gemm's factor becomes its
    decoder. Where scales and zero points stay the same along the sum, they move
    on to the epilogue, and two factors of bytes are multiplied as integers.
    Elementwise ops, reductions, poolings and gathers read the integers too.
    A gemm that has a schedule stays as it is.
  }];
}

def FoldConstants : Pass<"fuse-fold-constants"> {
  let summary = "Evaluate kernels whose operands are all constant";
  let description = [{
    Replaces elementwise ops, reductions, gemms, slices and paddings by
    constants: dense up to 1024 elements, and `dense_resource` above. It leaves
    a larger result that has over twice the bytes of its inputs, or that widens
    integers of up to 16 bits. It also leaves sums of over 2^26 terms in all,
    unless they read each element once.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CombineMatmuls : Fuse_KernelPass<"fuse-combine-matmuls"> {
  let summary = "Combine gemms that share their left operand";
  let description = [{
    Gemms with constant weights and equal epilogues become one gemm with the
    weights side by side, and a slice of its result for each. They must have few
    columns, or else few rows in a function that keeps a state.
  }];
  let options = [
    Option<"onlySteps", "only-steps", "bool", /*default=*/"false",
           "Visit only functions that keep a state, before their epilogues differ">
  ];
}

def ExplainFusion : Pass<"fuse-explain-fusion"> {
  let summary = "Emit a remark for each fold or fusion that is declined";
  let description = [{
    Asks the patterns' own legality checks about each pair of neighbouring
    kernels, and reports their reasons. Changes nothing.
  }];
}

def ExplainKernels : Pass<"fuse-explain-kernels"> {
  let summary = "Emit a remark with the source lines of each kernel";
  let description = [{
    Also says why matmuls that share a left operand are not combined. Changes
    nothing.
  }];
}

def MergeComposites : Pass<"fuse-merge-composites", "ModuleOp"> {
  let summary = "Replace each match of a pattern with a fuse.composite";
  let description = [{
    Each function in the file is a pattern. They apply in order, and the first
    to match an op takes it. `docs/composites.md` gives the rules.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect", "FuseDialect"];
  let options = [
    Option<"path", "patterns", "std::string", "", "The pattern file">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each match and each near match">
  ];
}

def GroupComposites : Pass<"fuse-group-composites", "ModuleOp"> {
  let summary = "Join the neighbouring composites of each back end";
  let description = [{
    Composites named `mylib.a` and `mylib.b`, of which one uses the other, move
    into the decomposition of one composite named `mylib`, unless that would
    close a cycle.
  }];
  let options = [
    ListOption<"backEnds", "back-ends", "std::string",
               "The back ends to group (default: all)">
  ];
}

def InlineComposites : Pass<"fuse-inline-composites", "ModuleOp"> {
  let summary = "Replace each fuse.composite with its decomposition";
  let options = [
    Option<"keepOffloaded", "keep-offloaded", "bool", "false",
           "Leave the composites that have a C symbol">
  ];
}

#endif // FUSE_DIALECT_FUSE_TRANSFORMS_PASSES_TD
