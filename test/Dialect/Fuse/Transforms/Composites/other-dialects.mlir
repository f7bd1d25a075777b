// RUN: split-file %s %t
// DEFINE: %{merge} = --fuse-merge-composites="patterns=%t/patterns.mlir explain"
// RUN: fuse-opt %t/graph.mlir %{merge} --verify-diagnostics=only-expected -o %t/once.mlir
// RUN: FileCheck %t/graph.mlir < %t/once.mlir
// RUN: fuse-opt %t/once.mlir %{merge} 2> /dev/null | diff - %t/once.mlir

//--- patterns.mlir
!t = tensor<?x?xf32>
#id = affine_map<(i, j) -> (i, j)>

func.func @tosa_layer(%a: !t, %b: !t) -> !t {
  %0 = tosa.add %a, %b : (!t, !t) -> !t
  %1 = tosa.tanh %0 : (!t) -> !t
  return %1 : !t
}

func.func @linalg_layer(%a: !t, %w: !t, %bias: !t, %init: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %product = linalg.matmul ins(%a, %w : !t, !t) outs(%init : !t) -> !t
  %0 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !t, !t) outs(%init : !t) {
  ^bb0(%x: f32, %b: f32, %unused: f32):
    %sum = arith.addf %x, %b : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> !t
  return %0 : !t
}

//--- graph.mlir
!t = tensor<4x4xf32>
#id = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @tosa
// CHECK-NEXT: fuse.composite "tosa_layer"
// CHECK-NEXT: tosa.tanh
func.func @tosa(%a: !t, %b: !t) -> !t {
  %0 = tosa.add %a, %b : (!t, !t) -> !t
  %1 = tosa.tanh %0 : (!t) -> !t
  %2 = tosa.tanh %1 : (!t) -> !t
  return %2 : !t
}

// The body commutes, and holds its constant itself.
// CHECK-LABEL: @same_body
// CHECK-NEXT: fuse.composite "linalg_layer" %arg0, %arg1, %arg2, %arg3
// CHECK-NEXT: return
func.func @same_body(%a: !t, %w: !t, %bias: !t, %init: !t) -> !t {
  %product = linalg.matmul ins(%a, %w : !t, !t) outs(%init : !t) -> !t
  %0 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !t, !t) outs(%init : !t) {
  ^bb0(%x: f32, %b: f32, %unused: f32):
    %zero = arith.constant 0.0 : f32
    %sum = arith.addf %b, %x : f32
    %y = arith.maximumf %zero, %sum : f32
    linalg.yield %y : f32
  } -> !t
  return %0 : !t
}

// CHECK-LABEL: @other_body
// CHECK-NOT: fuse.composite
func.func @other_body(%a: !t, %w: !t, %bias: !t, %init: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %product = linalg.matmul ins(%a, %w : !t, !t) outs(%init : !t) -> !t
  // expected-remark @below {{needs a 'arith.addf' in place of the 'arith.subf'}}
  %0 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !t, !t) outs(%init : !t) {
  ^bb0(%x: f32, %b: f32, %unused: f32):
    %sum = arith.subf %x, %b : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> !t
  return %0 : !t
}

// CHECK-LABEL: func.func private @linalg_layer
// CHECK: linalg.matmul
// CHECK: linalg.generic
// CHECK: arith.maximumf
