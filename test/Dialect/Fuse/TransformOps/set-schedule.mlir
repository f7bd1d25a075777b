// RUN: fuse-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

// The handle outlives the first schedule, which the second replaces.
// CHECK-LABEL: func @gemms(
// CHECK-COUNT-2: fuse.gemm {{.*}}schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 4, block_n = 8, block_k = 16>
func.func @gemms(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = fuse.matmul %a, %a : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = fuse.matmul %0, %a : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.fuse.to_linalg
    } : !transform.any_op
    %gemms = transform.structured.match ops{["fuse.gemm"]} in %func : (!transform.any_op) -> !transform.any_op
    transform.fuse.set_schedule #fuse.schedule<instruction = "fma", tile_m = 1, tile_n = 8, block_m = 1, block_n = 8, block_k = 1> on %gemms : !transform.any_op
    transform.fuse.set_schedule #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 4, block_n = 8, block_k = 16> on %gemms : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{the target}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    // expected-error @below {{needs a 'fuse.gemm', but has 'builtin.module'}}
    transform.fuse.set_schedule #fuse.schedule<instruction = "fma", tile_m = 1, tile_n = 8, block_m = 1, block_n = 8, block_k = 1> on %root : !transform.any_op
    transform.yield
  }
}
