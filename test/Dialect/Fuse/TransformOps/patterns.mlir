// RUN: fuse-opt %s --transform-interpreter --split-input-file | FileCheck %s

// CHECK-LABEL: func @to_linalg(
// CHECK: fuse.gemm
// CHECK: linalg.generic
// CHECK: math.exp
func.func @to_linalg(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>) -> tensor<4x6xf32> {
  %0 = fuse.matmul %a, %b : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  %y = fuse.exp %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @gemm_to_linalg(
// CHECK: linalg.fill
// CHECK: linalg.generic {{.*}}"reduction"
// CHECK-NOT: fuse.gemm
// CHECK: return
func.func @gemm_to_linalg(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>) -> tensor<4x6xf32> {
  %y = fuse.matmul %a, %b : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.gemm_to_linalg
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @from_linalg(
// CHECK: fuse.gemm {{.*}} ins(%arg0, %arg1
func.func @from_linalg(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %y = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.from_linalg
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @normalize_kernels(
// CHECK: %[[EMPTY:.*]] = tensor.empty
// CHECK: linalg.generic {{.*}} outs(%[[EMPTY]]
func.func @normalize_kernels(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %y = linalg.exp ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.normalize_kernels
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @simplify_kernels(
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<4xf32>)
func.func @simplify_kernels(%a: tensor<4xf32>) -> tensor<4xf32> {
  %y = fuse.mul %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.simplify_kernels
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @fold_transposes(
// CHECK-NOT: linalg.generic
// CHECK: fuse.gemm {{.*}} ins(%arg0, %arg1
func.func @fold_transposes(%a: tensor<4x8xf32>, %w: tensor<6x8xf32>) -> tensor<4x6xf32> {
  %b = fuse.transpose %w {permutation = array<i64: 1, 0>} : (tensor<6x8xf32>) -> tensor<8x6xf32>
  %y = fuse.matmul %a, %b : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.fold_transposes
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @fold_reshapes(
// CHECK: %[[SPLIT:.*]] = tensor.expand_shape %arg0
// CHECK: fuse.gemm {{.*}} ins(%[[SPLIT]], %arg1
func.func @fold_reshapes(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>) -> tensor<2x2x6xf32> {
  %0 = fuse.matmul %a, %b : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  %1 = fuse.reshape %0 : (tensor<4x6xf32>) -> tensor<2x2x6xf32>
  %y = fuse.exp %1 : (tensor<2x2x6xf32>) -> tensor<2x2x6xf32>
  return %y : tensor<2x2x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.normalize_kernels
      transform.apply_patterns.fuse.fold_reshapes
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @epilogues(
// CHECK: fuse.gemm
// CHECK-NOT: linalg.generic
// CHECK: math.exp
// CHECK: fuse.yield
func.func @epilogues(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>) -> tensor<4x6xf32> {
  %0 = fuse.matmul %a, %b : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  %y = fuse.exp %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.epilogues
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @elementwise(
// CHECK: math.exp
// CHECK-NEXT: math.tanh
func.func @elementwise(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = fuse.exp %a : (tensor<4xf32>) -> tensor<4xf32>
  %y = fuse.tanh %0 : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.elementwise
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @fold_log_of_softmax(
// CHECK: linalg.map { math.log } ins(%{{.*}} : tensor<4x1xf32>)
// CHECK-NOT: math.log
// CHECK: return
func.func @fold_log_of_softmax(%a: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = fuse.softmax %a {axis = 1} : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = fuse.log %0 : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.simplify_kernels
      transform.apply_patterns.fuse.elementwise
      transform.apply_patterns.fuse.fold_log_of_softmax
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @flatten(
// CHECK: fuse.gemm {{.*}} : tensor<8x8xf32>, tensor<8x6xf32>)
func.func @flatten(%a: tensor<2x4x8xf32>, %b: tensor<8x6xf32>) -> tensor<2x4x6xf32> {
  %y = fuse.matmul %a, %b : (tensor<2x4x8xf32>, tensor<8x6xf32>) -> tensor<2x4x6xf32>
  return %y : tensor<2x4x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.flatten
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @combine_matmuls(
// CHECK: fuse.gemm {{.*}} : tensor<64x2xf32>, tensor<{{2x4|4x2}}xf32>)
// CHECK-NOT: fuse.gemm
// CHECK: return
func.func @combine_matmuls(%a: tensor<64x2xf32>) -> (tensor<64x2xf32>, tensor<64x2xf32>) {
  %v = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %w = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : tensor<2x2xf32>
  %0 = fuse.matmul %a, %v : (tensor<64x2xf32>, tensor<2x2xf32>) -> tensor<64x2xf32>
  %1 = fuse.matmul %a, %w : (tensor<64x2xf32>, tensor<2x2xf32>) -> tensor<64x2xf32>
  return %0, %1 : tensor<64x2xf32>, tensor<64x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.combine_matmuls
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @fold_constants(
// CHECK-NEXT: arith.constant dense<[-1.000000e+00, -2.000000e+00]>
// CHECK-NEXT: return
func.func @fold_constants() -> tensor<2xf32> {
  %a = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %y = fuse.neg %a : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.fold_constants
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @approximate_math(
// CHECK-NOT: math.{{exp|fma}}
// CHECK: arith.mulf
// CHECK-NOT: math.{{exp|fma}}
// CHECK: return
func.func @approximate_math(%a: f32) -> f32 {
  %y = math.exp %a : f32
  return %y : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.approximate_math
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @approximate_math_with_fma(
// CHECK: math.fma
func.func @approximate_math_with_fma(%a: f32) -> f32 {
  %y = math.exp %a : f32
  return %y : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.approximate_math {fma}
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @expand_narrow_floats(
// CHECK-NOT: arith.extf
// CHECK: arith.addf {{.*}} : f32
func.func @expand_narrow_floats(%a: f16) -> f16 {
  %y = arith.addf %a, %a : f16
  return %y : f16
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.expand_narrow_floats
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: func @expand_native_f16(
// CHECK: arith.extf
// CHECK: arith.addf {{.*}} : f32
func.func @expand_native_f16(%a: f16) -> f16 {
  %y = arith.addf %a, %a : f16
  return %y : f16
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.expand_narrow_floats {native_f16}
    } : !transform.any_op
    transform.yield
  }
}
