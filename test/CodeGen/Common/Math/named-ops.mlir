// A named linalg op implies its body, so one whose body changes becomes generic.

// RUN: fuse-opt %s --fuse-expand-narrow-floats | fuse-opt | FileCheck %s --check-prefix=NARROW
// RUN: fuse-opt %s --fuse-approximate-math | fuse-opt | FileCheck %s --check-prefix=MATH
// RUN: fuse-run %s --check --entry=named
// RUN: fuse-opt %s --fuse-approximate-math --fuse-expand-narrow-floats -o %t.mlir
// RUN: fuse-run %t.mlir --check --entry=named

!h = tensor<4x4xf16>
!s = tensor<4x4xf32>

// NARROW-NOT: linalg.matmul
// NARROW: iterator_types = ["parallel", "parallel", "reduction"]
// NARROW: arith.mulf {{.*}} : f32
// NARROW-NOT: linalg.{{exp|select|copy}}
// NARROW: math.exp {{.*}} : f32
// NARROW-NOT: linalg.{{select|copy}}
// NARROW: linalg.transpose
// NARROW: linalg.tanh
// NARROW: linalg.add

// MATH: linalg.matmul
// MATH-NOT: {{linalg|math}}.exp
// MATH: linalg.select
// MATH: linalg.copy
// MATH: linalg.transpose
// MATH-NOT: {{linalg|math}}.tanh
// MATH: linalg.add
func.func @named(%a: !h, %b: !h, %which: tensor<4x4xi1>, %wide: !s) -> (!h, !s) {
  %0 = linalg.matmul ins(%a, %b : !h, !h) outs(%a : !h) -> !h
  %1 = linalg.exp ins(%0 : !h) outs(%a : !h) -> !h
  %2 = linalg.select ins(%which, %1, %b : tensor<4x4xi1>, !h, !h) outs(%a : !h) -> !h
  %3 = linalg.copy ins(%b : !h) outs(%wide : !s) -> !s
  %4 = linalg.transpose ins(%2 : !h) outs(%a : !h) permutation = [1, 0]
  %5 = linalg.tanh ins(%3 : !s) outs(%wide : !s) -> !s
  %6 = linalg.add ins(%5, %wide : !s, !s) outs(%wide : !s) -> !s
  return %4, %6 : !h, !s
}
