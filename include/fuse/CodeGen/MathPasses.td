//===- MathPasses.td - Passes that expand arithmetic ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_MATHPASSES_TD
#define FUSE_CODEGEN_MATHPASSES_TD

include "mlir/Pass/PassBase.td"

def ApproximateMath : Pass<"fuse-approximate-math"> {
  let summary = "Replace math functions with branch-free arithmetic";
  let description = [{
    Rewrites `exp`, `exp2`, `expm1`, `log`, `log2`, `log10`, `log1p`, `tanh`,
    `erf`, `powf`, `fpowi`, `rsqrt`, `sin` and `cos` of the `math` dialect, so
    that they vectorize and call no library. It takes scalars and vectors, fixed
    or scalable, of f32 and f64, and computes f16 and bf16 in f32.
    `docs/numbers.md` gives the error bounds.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
  let options = [
    Option<"fma", "fma", "bool", "false",
           "The target has a fused multiply-add; without one, math.fma "
           "becomes a product and a sum">,
    Option<"round", "round", "bool", "false",
           "The target has instructions that round to an integral value">,
    Option<"x86MinMax", "x86-min-max", "bool", "false",
           "Write maximumf and minimumf in the form of x86's instructions">
  ];
}

def ExpandNarrowFloats : Pass<"fuse-expand-narrow-floats"> {
  let summary = "Compute f16 and bf16 in f32, and move them as integers";
  let description = [{
    Leaves LLVM no reason to call a runtime library for f16 or bf16. Arithmetic,
    comparisons and integer conversions are done in f32. Extension and
    truncation become integer ops, which round once, to nearest even. Ops that
    only move values, such as loads, selects and loops, move i16.

    A memref keeps its type, and is accessed through an unrealized cast that
    `--reconcile-unrealized-casts` removes after the conversion to LLVM.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
  let options = [
    Option<"nativeF16", "native-f16", "bool", "false",
           "The target has instructions that convert between f16 and f32">
  ];
}

#endif // FUSE_CODEGEN_MATHPASSES_TD
