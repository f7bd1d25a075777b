//===- Passes.td - CodeGen passes -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_PASSES_TD
#define FUSE_CODEGEN_PASSES_TD

include "fuse/CodeGen/GpuPasses.td"
include "fuse/CodeGen/MathPasses.td"
include "mlir/Pass/PassBase.td"

def SetTarget : Pass<"fuse-set-target", "ModuleOp"> {
  let summary = "Record the machine to compile for";
  let description = [{
    Resolves the options and writes them on the module as `fuse.target`, where
    the other passes read them. With no options, a target that the module
    already names is kept. More than one thread is recorded as `fuse.threads`,
    and a GPU as `fuse.gpu`.
  }];
  let dependentDialects = ["FuseDialect"];
  let options = [
    Option<"triple", "target", "std::string", "", "The target triple">,
    Option<"cpu", "cpu", "std::string", "", "The CPU">,
    Option<"features", "features", "std::string", "",
           "Features to add or remove, as in +a,-b">,
    Option<"threads", "threads", "std::string", [{"1"}],
           "The number of threads, or auto">,
    Option<"gpu", "gpu", "std::string", [{""}],
           "The architecture of the GPU that runs the kernels, as in sm_80">
  ];
}

def InlineGlobals : Pass<"fuse-inline-globals", "ModuleOp"> {
  let summary = "Replace each load of an ml_program.global by its value";
  let description = [{
    The globals are then removed. A store to one is an error.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def RefuseUnknownRegions : Pass<"fuse-refuse-unknown-regions"> {
  let summary = "Report each op of an unknown dialect that has a region";
  let description = [{
    Such an op cannot reach the LLVM dialect, and upstream's inliner crashes on
    it. Changes nothing.
  }];
}

def OffloadComposites : Pass<"fuse-offload-composites", "ModuleOp"> {
  let summary = "Turn each composite that has a C symbol into a fuse.offload";
  let description = [{
    Dynamic sizes of results, and the checks on sizes, come from a copy of the
    decomposition, whose other work is dead.
  }];
  let dependentDialects = ["arith::ArithDialect", "tensor::TensorDialect"];
  let options = [
    Option<"explain", "explain", "bool", "false", "Emit a remark for each call">
  ];
}

def LowerOffloads : Pass<"fuse-lower-offloads", "ModuleOp"> {
  let summary = "Turn each fuse.offload on memrefs into a C call";
  let description = [{
    Runs once functions hold no `scf`, since a failing call returns at once.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect"
  ];
}

def PackBuffers : Pass<"fuse-pack-buffers", "func::FuncOp"> {
  let summary = "Pass the 2- and 4-bit tensors of an entry point as bytes";
  let description = [{
    A caller packs such elements, low bits first. The function takes and returns
    the bytes, and has kernels that take them apart or put them together. Those
    fuse with their neighbours.
  }];
  let dependentDialects = [
    "arith::ArithDialect",
    "FuseDialect",
    "linalg::LinalgDialect",
    "tensor::TensorDialect"
  ];
}

def NarrowWeights : Pass<"fuse-narrow-weights"> {
  let summary = "Store the constant factor of each fuse.gemm in fewer bits";
  let description = [{
    With `auto`, f32 weights become bf16 or f16 where that holds every element
    exactly and the target is expected to gain. `f16` and `bf16` round to
    nearest even. `int8` rounds each column to multiples of a scale, by which
    the epilogue then multiplies the sum. `int4` has a scale for each block of 32
    steps of the sum, and gives the gemm a decoder. `f32` changes nothing.

    Weights that the type cannot hold stay as they are, with a warning. A gather
    from the same constant reads the narrow one, and other users keep the
    original.
  }];
  let dependentDialects = ["arith::ArithDialect", "tensor::TensorDialect"];
  let options = [
    Option<"type", "type", "std::string", [{"auto"}],
           "One of auto, f32, f16, bf16, int8 and int4">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each gemm that has weights">
  ];
}

def RoundActivations : Pass<"fuse-round-activations"> {
  let summary = "Round the run-time factors of each gemm";
  let description = [{
    With `int8`, graph ops round each block of a row to i8 and a scale, which
    the gemm gets a decoder for. Blocks are those of the weights, or else 32
    steps of the sum. With `bf16`, each f32 factor that comes at run time is
    rounded, if the target then multiplies faster. `f32` changes nothing.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "tensor::TensorDialect"
  ];
  let options = [
    Option<"type", "type", "std::string", [{"int8"}], "f32, bf16 or int8">,
    Option<"weights", "weights", "std::string", [{"auto"}],
           "The type that was asked of the weights, which must go with it">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each gemm that has weights">
  ];
}

def Bufferize : Pass<"fuse-bufferize", "ModuleOp"> {
  let summary = "Give every tensor a buffer";
  let description = [{
    Runs One-Shot Bufferize. Constants become globals of bytes. A public
    function that takes and returns only tensors is marked `fuse.entry`: its
    arguments are never written, and each result is an allocation of its own.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "bufferization::BufferizationDialect",
    "linalg::LinalgDialect", "memref::MemRefDialect", "scf::SCFDialect",
    "tensor::TensorDialect"
  ];
}

def KeepState : Pass<"fuse-keep-state", "ModuleOp"> {
  let summary = "Keep an argument and its next value in one buffer";
  let description = [{
    Each argument with a `fuse.state` attribute, and the result that it names,
    become a `fuse.state` buffer. A concatenation or padding that makes the
    argument longer, and insertions of slices after it, write in place.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "bufferization::BufferizationDialect",
    "cf::ControlFlowDialect", "linalg::LinalgDialect", "tensor::TensorDialect"
  ];
  let options = [
    Option<"type", "type", "std::string", [{"auto"}],
           "How wider floats are kept: auto, which is as they are, f32, f16 or bf16">
  ];
}

def PackState : Pass<"fuse-pack-state"> {
  let summary = "Keep a state in the panels that its gemms read";
  let description = [{
    Where only gemms read a `fuse.state`, and take its rows as their columns,
    new rows are written straight into panels, and no call packs the old ones.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "memref::MemRefDialect", "scf::SCFDialect"
  ];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each state">
  ];
}

def Winograd : Pass<"fuse-winograd", "ModuleOp"> {
  let summary = "Convolve with fewer multiplications";
  let description = [{
    A gemm on memrefs that convolves f32 with constant 3 x 3 filters becomes a
    batched gemm between two transforms, where the cost model finds that faster.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "memref::MemRefDialect", "scf::SCFDialect"
  ];
  let options = [
    Option<"conv", "conv", "std::string", [{"winograd"}],
           "With direct, change nothing">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each 3 x 3 convolution">
  ];
}

def FuseRowBlocks : Pass<"fuse-row-blocks"> {
  let summary = "Run consecutive kernels together, by blocks of rows";
  let description = [{
    Finds runs of gemms, reductions and elementwise ops on memrefs in which a
    row of each needs only the same row of those before it. Where the target's
    caches make it pay, the run becomes one loop over blocks of rows, and its
    intermediates shrink to one block.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "memref::MemRefDialect",
    "scf::SCFDialect"
  ];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each run, fused or not">
  ];
}

def ApplyTuning : Pass<"fuse-apply-tuning"> {
  let summary = "Give gemms the schedules that fuse-tune found";
  let description = [{
    Each `fuse.gemm` without a `#fuse.schedule` takes that of its record in a
    tuning file. Records for ranges of a dynamic M become branches around
    copies of the gemm. Warns if no record is used.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "FuseDialect", "memref::MemRefDialect",
    "scf::SCFDialect", "tensor::TensorDialect"
  ];
  let options = [
    Option<"path", "tuning", "std::string", "", "The tuning file">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark on each gemm's records">
  ];
}

def ChooseSchedules : Pass<"fuse-choose-schedules"> {
  let summary = "Decide how each fuse.gemm is to run";
  let description = [{
    Gives each `fuse.gemm` that has no `#fuse.schedule` the one that a model of
    the target expects to be fastest. A schedule that the target cannot carry
    out is an error.
  }];
}

def ExplainSchedules : Pass<"fuse-explain-schedules"> {
  let summary = "Emit a remark on how each kernel will run";
}

def TileGemms : Pass<"fuse-tile-gemms", "ModuleOp"> {
  let summary = "Carry out schedules as loops around register tiles";
  let description = [{
    Turns each scheduled `fuse.gemm` on memrefs into a `fuse.kernel`: loops over
    cache blocks, around `fuse.tile`s. Packing and the epilogue are linalg ops.
    Constant operands are packed at once, into new globals.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "memref::MemRefDialect",
    "scf::SCFDialect"
  ];
}

def TilesToLinalg : Pass<"fuse-tiles-to-linalg"> {
  let summary = "Spell out tiles and kernels as plain linalg";
  let description = [{
    Each `fuse.tile` becomes a fill, a `linalg.generic` and its epilogue, and
    each `fuse.kernel` an `scf.execute_region`. A pipeline that tiles with Fuse
    and lowers linalg in its own way runs this in between.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "linalg::LinalgDialect", "scf::SCFDialect"
  ];
}

def DivideKernels : Pass<"fuse-divide-kernels"> {
  let summary = "Divide each linalg op on memrefs among the threads";
  let description = [{
    Puts an op that has enough work into an `scf.forall` over parts of its
    parallel loops. Gemms and blocks of rows are divided as they are tiled.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "memref::MemRefDialect",
    "scf::SCFDialect"
  ];
}

def LowerThreads : Pass<"fuse-lower-threads", "ModuleOp"> {
  let summary = "Run loops over parts through OpenMP";
  let description = [{
    Consecutive loops, and branches between loops, share one parallel region.
    The first thread runs the small kernels that stand in between. A barrier
    parts two steps, unless that thread runs both alone.
  }];
  let dependentDialects = [
    "FuseDialect", "LLVM::LLVMDialect", "arith::ArithDialect",
    "memref::MemRefDialect", "omp::OpenMPDialect", "scf::SCFDialect"
  ];
}

def OutlineKernels : Pass<"fuse-outline-kernels", "ModuleOp"> {
  let summary = "Give each distinct kernel a function";
  let description = [{
    Equal kernels share one function, and so are compiled once. A kernel that
    holds an assertion returns a status, which its caller asserts to be 0.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "func::FuncDialect"
  ];
  let options = [
    Option<"profile", "profile", "bool", "false",
           "Call the profiling hook around each kernel">
  ];
}

def Vectorize : Pass<"fuse-vectorize", "func::FuncOp"> {
  let summary = "Turn linalg ops on memrefs into loops over vectors";
  let description = [{
    A `fuse.tile` becomes a loop that carries its sums in vectors. A linalg op
    is vectorized along its cheapest loop. Vectors
    have one dimension, and a size that depends only on the target. A tile that
    is scheduled for SME becomes `arm_sme` ops, and its function streaming.
    A `memref.load` in a body becomes a plain load where its lanes are adjacent.
    A failed `cf.assert` skips the rest of the body, and fails after the loops.
    Long float sums are added pairwise. A body that calls a library gets vectors
    of a fixed length, and keeps its function off SME.
  }];
  let dependentDialects = [
    "FuseDialect", "arith::ArithDialect", "arm_sme::ArmSMEDialect",
    "linalg::LinalgDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect", "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def LowerSums : Pass<"fuse-lower-sums", "func::FuncOp"> {
  let summary = "Turn float sums on memrefs into accurate scalar loops";
  let description = [{
    A linalg op that sums floats becomes scalar loops that add blocks of terms,
    and then add those pairwise. The error then grows with the logarithm of the
    sum's length. This serves `-O0`, and the ops that `--fuse-vectorize` leaves.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "math::MathDialect",
    "memref::MemRefDialect", "scf::SCFDialect"
  ];
}

def VectorizeOnTensors : Pass<"fuse-vectorize-on-tensors"> {
  let summary = "Tile and vectorize scheduled gemms, without bufferizing";
  let description = [{
    Turns each scheduled `fuse.gemm` on tensors into loops over cache blocks
    and register tiles. The loops of the sum carry one vector of the tile's
    size, the epilogue runs on it, and tails are masked. This is for a host
    that bufferizes by itself. It packs nothing, and is not the tuned path.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "linalg::LinalgDialect",
    "scf::SCFDialect", "tensor::TensorDialect", "ub::UBDialect",
    "vector::VectorDialect"
  ];
}

def ExpandForTarget : Pass<"fuse-expand-for-target"> {
  let summary = "Expand the arithmetic that the target has no instruction for";
  let description = [{
    Runs `--fuse-approximate-math` and `--fuse-expand-narrow-floats` with the
    options that the target's features call for, after spelling out the `math`
    ops that LLVM has no form of. An op that is left to a library, such as
    `math.atan`, is an error on a scalable vector or in an SME kernel.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
  let options = [
    Option<"approximate", "approximate", "bool", "true",
           "Approximate math functions; otherwise they call libm">
  ];
}

def LowerKernels : Pass<"fuse-lower-kernels", "ModuleOp"> {
  let summary = "Replace the kernels in a host's module by calls of tuned code";
  let description = [{
    Takes the output of `--fuse-optimize`, on tensors. Each run of gemms and
    linalg ops becomes a call of a private function on memrefs, whose kernels
    are those of `fuse-compile`, in the LLVM dialect. Signatures, control flow
    and unknown ops stay, and only upstream dialects are added. The host's own
    bufferization allocates the results and one workspace for each run.
  }];
  let options = [
    Option<"triple", "target", "std::string", "", "The target triple">,
    Option<"cpu", "cpu", "std::string", "", "The CPU">,
    Option<"features", "features", "std::string", "",
           "Features to add or remove, as in +a,-b">,
    Option<"threads", "threads", "std::string", [{"1"}],
           "The number of threads, or auto">,
    Option<"openmp", "openmp", "bool", "false",
           "Run threads through OpenMP; otherwise they stay an scf.forall">,
    Option<"weights", "weights", "std::string", [{"auto"}],
           "How weights are stored: auto, f32, f16, bf16, int8 or int4">,
    Option<"activations", "activations", "std::string", [{"f32"}],
           "How the other factor is rounded: f32, which is not at all, or int8">,
    Option<"tuning", "tuning", "std::string", "",
           "A file of schedules that fuse-tune wrote">,
    Option<"explain", "explain", "bool", "false", "Emit remarks on schedules">
  ];
}

def PlanMemory : Pass<"fuse-plan-memory", "ModuleOp"> {
  let summary = "Move an entry function's buffers into its caller's memory";
  let description = [{
    A `fuse.entry` function comes to take the bytes of each input and output,
    each dynamic size, and a workspace, and to return a status. Intermediates
    share the workspace by lifetime. A second function checks the sizes, and
    computes the workspace's size and the outputs' shapes from them. With a
    `fuse.state`, it also takes the state after its outputs, and the capacity
    after its sizes.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "cf::ControlFlowDialect",
    "memref::MemRefDialect", "tensor::TensorDialect"
  ];
}

def CountOps : Pass<"fuse-count-ops", "func::FuncOp"> {
  let summary = "Record a function's number of ops, for the summary";
}

def ExplainSummary : Pass<"fuse-explain-summary", "ModuleOp"> {
  let summary = "Emit a remark that sums up each planned entry function";
  let description = [{
    It gives the ops that `--fuse-count-ops` counted, the kernels, and the bytes
    of workspace: for dynamic sizes, with all of them at 1, 16 and 128.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

def CreateEntryPoints : Pass<"fuse-create-entry-points", "ModuleOp"> {
  let summary = "Wrap each planned entry function in its C functions";
  let dependentDialects = [
    "arith::ArithDialect", "cf::ControlFlowDialect", "LLVM::LLVMDialect",
    "memref::MemRefDialect", "scf::SCFDialect"
  ];
}

def LowerExpandShapes : Pass<"fuse-lower-expand-shapes"> {
  let summary = "Give each dynamic `memref.expand_shape` explicit strides";
  let description = [{
    `--expand-strided-metadata` infers the new sizes by division, and crashes
    where one dimension splits into several dynamic ones. This pass reads them
    from the op.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

def LowerAsserts : Pass<"fuse-lower-asserts", "func::FuncOp"> {
  let summary = "Make a failed assertion return a status";
  let description = [{
    Applies to the functions of `--fuse-plan-memory`, once they hold no `scf`.
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect"];
}

def Finalize : Pass<"fuse-finalize", "ModuleOp"> {
  let summary = "Check the LLVM dialect, and attach the target to it";
  let description = [{
    Rejects leftover ops, stack allocations without a bound, and heap
    allocations outside the workspace.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

#endif // FUSE_CODEGEN_PASSES_TD
