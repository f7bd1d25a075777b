//===- FuseTransformOps.td - Fuse's rewrites in the transform dialect -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_TD
#define FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_TD

include "fuse/Dialect/Fuse/IR/FuseAttrs.td"
include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

// Stands for `populate<rewrite>Patterns`.
class Fuse_PatternsOp<string mnemonic, string rewrite, string text>
    : Op<Transform_Dialect, "apply_patterns.fuse." # mnemonic,
         [DeclareOpInterfaceMethods<PatternDescriptorOpInterface>]> {
  let summary = text;
  let description = "Collects the patterns of `populate" # rewrite #
                    "Patterns` for `transform.apply_patterns`.";
  let assemblyFormat = "attr-dict";

  // The arguments that follow the pattern set, each after a comma.
  code options = "";
  let extraClassDefinition = [{
    void $cppClass::populatePatterns(RewritePatternSet &patterns) {
      fuse::populate}] # rewrite # "Patterns(patterns" # options # [{);
    }
  }];
}

def ApplyFuseToLinalgPatternsOp
    : Fuse_PatternsOp<"to_linalg", "FuseToLinalg",
                      "Lowers graph ops to linalg and `fuse.gemm`">;

def ApplyFuseGemmToLinalgPatternsOp
    : Fuse_PatternsOp<"gemm_to_linalg", "GemmToLinalg",
                      "Lowers `fuse.gemm` to linalg">;

def ApplyFuseFromLinalgPatternsOp
    : Fuse_PatternsOp<"from_linalg", "LinalgToFuse",
                      "Raises linalg contractions to `fuse.gemm`">;

def ApplyFuseNormalizeKernelsPatternsOp
    : Fuse_PatternsOp<"normalize_kernels", "NormalizeKernel",
                      "Brings linalg ops into the form that fusion matches">;

def ApplyFuseSimplifyKernelsPatternsOp
    : Fuse_PatternsOp<"simplify_kernels", "SimplifyKernel",
                      "Drops uniform, unused and repeated operands">;

def ApplyFuseFoldTransposesPatternsOp
    : Fuse_PatternsOp<"fold_transposes", "FoldTranspose",
                      "Folds transposes and broadcasts into indexing maps">;

def ApplyFuseFoldReshapesPatternsOp
    : Fuse_PatternsOp<"fold_reshapes", "FoldReshape",
                      "Splits loops to remove reshapes between kernels">;

def ApplyFuseEpiloguesPatternsOp
    : Fuse_PatternsOp<"epilogues", "FuseEpilogue",
                      "Fuses elementwise ops into `fuse.gemm`s">;

def ApplyFuseElementwisePatternsOp
    : Fuse_PatternsOp<"elementwise", "FuseElementwise",
                      "Fuses elementwise ops with each other and reductions">;

def ApplyFuseFoldLogOfSoftmaxPatternsOp
    : Fuse_PatternsOp<"fold_log_of_softmax", "FoldLogOfSoftmax",
                      "Computes the logarithm of a softmax as `log_softmax`">;

def ApplyFuseHoistInvariantsPatternsOp
    : Fuse_PatternsOp<"hoist_invariants", "HoistInvariant",
                      "Computes once what a loop would only repeat">;

def ApplyFuseFlattenPatternsOp
    : Fuse_PatternsOp<"flatten", "Flatten",
                      "Merges contiguous loops, which undoes `fold_reshapes`">;

def ApplyFuseCombineMatmulsPatternsOp
    : Fuse_PatternsOp<"combine_matmuls", "CombineMatmul",
                      "Combines narrow `fuse.gemm`s that share an operand">;

def ApplyFuseFoldConstantsPatternsOp
    : Fuse_PatternsOp<"fold_constants", "FoldConstants",
                      "Evaluates kernels of constants">;

def ApplyFuseApproximateMathPatternsOp
    : Fuse_PatternsOp<"approximate_math", "ApproximateMath",
                      "Replaces math functions with branch-free arithmetic"> {
  let arguments = (ins UnitAttr:$fma, UnitAttr:$round, UnitAttr:$x86_min_max);
  let options = ", {getFma(), getRound(), getX86MinMax()}";
}

def ApplyFuseExpandNarrowFloatsPatternsOp
    : Fuse_PatternsOp<"expand_narrow_floats", "ExpandNarrowFloats",
                      "Computes f16 and bf16 in f32"> {
  let arguments = (ins UnitAttr:$native_f16);
  let options = ", {getNativeF16()}";
}

//===----------------------------------------------------------------------===//
// Schedules
//===----------------------------------------------------------------------===//

def FuseLowerKernelsOp : Op<Transform_Dialect, "fuse.lower_kernels", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let summary = "Replaces the kernels of modules by calls of tuned code";
  let description = [{
    Does what `--fuse-lower-kernels` does to each of `modules`, with
    options of the same names. The ops of `kept` stay as they are. Other kernels
    drop out of their handles.

    ```mlir
    transform.fuse.lower_kernels %module keep(%ops : !transform.any_op)
        {cpu = "haswell"} : !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$modules,
                       Optional<TransformHandleTypeInterface>:$kept,
                       DefaultValuedOptionalStrAttr<StrAttr, "">:$target,
                       DefaultValuedOptionalStrAttr<StrAttr, "">:$cpu,
                       DefaultValuedOptionalStrAttr<StrAttr, "">:$features,
                       DefaultValuedOptionalStrAttr<StrAttr, "1">:$threads,
                       UnitAttr:$openmp,
                       DefaultValuedOptionalStrAttr<StrAttr, "auto">:$weights,
                       DefaultValuedOptionalStrAttr<StrAttr, "f32">:$activations,
                       DefaultValuedOptionalStrAttr<StrAttr, "">:$tuning);
  let assemblyFormat = [{
    $modules (`keep` `(` $kept^ `:` type($kept) `)`)? attr-dict `:` type($modules)
  }];
}

def FuseSetScheduleOp : Op<Transform_Dialect, "fuse.set_schedule", [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<TransformOpInterface>]> {
  let summary = "Fixes the schedule of `fuse.gemm`s";
  let description = [{
    Gives each op of `target` the schedule, in place of any that it has.
    `--fuse-choose-schedules` keeps it, and checks it against the machine.

    The handle stays valid. If any of its ops is not a `fuse.gemm`, the failure
    is silenceable and nothing changes.

    ```mlir
    transform.fuse.set_schedule #fuse.schedule<instruction = "fma",
        tile_m = 2, tile_n = 8, block_m = 4, block_n = 8, block_k = 16>
        on %gemm : !transform.any_op
    ```
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       Fuse_ScheduleAttr:$schedule);
  let assemblyFormat =
      "qualified($schedule) `on` $target attr-dict `:` type($target)";
}

#endif // FUSE_DIALECT_FUSE_TRANSFORMOPS_FUSETRANSFORMOPS_TD
