// RUN: fuse-opt %s --fuse-optimize --mlir-print-local-scope | FileCheck %s

!x = tensor<4x8xf32>
!row = tensor<4x1xf32>
!heads = tensor<2x3x4x4xf32>
#id = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>

// The exponentials are stored and summed in one pass.
// CHECK-LABEL: @spelled_out_softmax(
//       CHECK: %[[MAX:.*]] = linalg.generic {{.*}}"reduction"]} ins(%arg0 :
//       CHECK: %[[E:.*]]:2 = linalg.generic {{.*}}"reduction"]} ins(%arg0, %[[MAX]] :
//       CHECK:   arith.subf
//  CHECK-NEXT:   math.exp
//  CHECK-NEXT:   arith.addf
//       CHECK: %[[Y:.*]] = linalg.generic {{.*}}"parallel"]} ins(%[[E]]#0, %[[E]]#1 :
//       CHECK: return %[[Y]]
func.func @spelled_out_softmax(%x: !x) -> !x {
  %m = fuse.reduce_max %x {axis = -1} : (!x) -> !row
  %d = fuse.sub %x, %m : (!x, !row) -> !x
  %e = fuse.exp %d : (!x) -> !x
  %s = fuse.reduce_sum %e {axis = -1} : (!x) -> !row
  %y = fuse.div %e, %s : (!x, !row) -> !x
  return %y : !x
}

// CHECK-LABEL: @transposed_producer(
//   CHECK-NOT: linalg.generic
//       CHECK: %[[Y:.*]] = linalg.generic {{.*}}"reduction"]} ins(%arg0 : tensor<8x4xf32>) outs(%{{[^,]*}} :
//       CHECK:   math.tanh
//       CHECK: return %[[Y]]
func.func @transposed_producer(%x: tensor<8x4xf32>) -> !row {
  %t = fuse.transpose %x {permutation = array<i64: 1, 0>} : (tensor<8x4xf32>) -> !x
  %e = fuse.tanh %t : (!x) -> !x
  %s = fuse.reduce_sum %e {axis = 1} : (!x) -> !row
  return %s : !row
}

// CHECK-LABEL: @through_reshape(
//   CHECK-NOT: math.tanh
//       CHECK: linalg.generic {{.*}}"reduction"]}
//       CHECK:   math.tanh
func.func @through_reshape(%x: tensor<32xf32>) -> !row {
  %e = fuse.tanh %x : (tensor<32xf32>) -> tensor<32xf32>
  %r = fuse.reshape %e : (tensor<32xf32>) -> !x
  %s = fuse.reduce_sum %r {axis = 1} : (!x) -> !row
  return %s : !row
}

// CHECK-LABEL: @epilogue_comes_first(
//       CHECK: fuse.gemm
//       CHECK:   math.exp
//       CHECK: linalg.generic {{.*}}"reduction"]}
//   CHECK-NOT:   math.exp
func.func @epilogue_comes_first(%x: !x, %w: tensor<8x8xf32>) -> !row {
  %y = fuse.matmul %x, %w : (!x, tensor<8x8xf32>) -> !x
  %e = fuse.exp %y : (!x) -> !x
  %s = fuse.reduce_sum %e {axis = 1} : (!x) -> !row
  return %s : !row
}

// CHECK-LABEL: @row_work_stays_apart(
//       CHECK: linalg.generic {{.*}}"parallel"]} ins(%arg1 :
//       CHECK:   math.sqrt
//       CHECK: linalg.generic {{.*}}"reduction"]}
//       CHECK:   arith.mulf
func.func @row_work_stays_apart(%x: !x, %r: !row) -> !row {
  %q = fuse.sqrt %r : (!row) -> !row
  %p = fuse.mul %x, %q : (!x, !row) -> !x
  %s = fuse.reduce_sum %p {axis = 1} : (!x) -> !row
  return %s : !row
}

// Without its operand, the sum would have no length.
// CHECK-LABEL: @uniform_operand_stays(
//       CHECK: linalg.generic {{.*}}"reduction"]} ins(%{{.*}} : tensor<4x?xf32>)
func.func @uniform_operand_stays(%n: index, %v: f32) -> !row {
  %e = tensor.empty(%n) : tensor<4x?xf32>
  %f = linalg.fill ins(%v : f32) outs(%e : tensor<4x?xf32>) -> tensor<4x?xf32>
  %t = fuse.tanh %f : (tensor<4x?xf32>) -> tensor<4x?xf32>
  %s = fuse.reduce_sum %t {axis = 1} : (tensor<4x?xf32>) -> !row
  return %s : !row
}

// CHECK-LABEL: @dead_argmax(
//       CHECK: %[[MAX:.*]] = linalg.generic {{.*}} outs(%arg1 : tensor<4xf32>)
//  CHECK-NEXT: ^bb0
//  CHECK-NEXT:   arith.maximumf
//  CHECK-NEXT:   linalg.yield
//   CHECK-NOT: tensor.expand_shape
//       CHECK: linalg.generic {{.*}} ins(%arg0, %[[MAX]] :
func.func @dead_argmax(%x: !x, %low: tensor<4xf32>, %zero: tensor<4xi64>) -> !x {
  %m:2 = linalg.generic {indexing_maps = [#id, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%low, %zero : tensor<4xf32>, tensor<4xi64>) {
  ^bb0(%in: f32, %max: f32, %at: i64):
    %j = linalg.index 1 : index
    %0 = arith.index_cast %j : index to i64
    %1 = arith.maximumf %in, %max : f32
    %2 = arith.cmpf ogt, %in, %max : f32
    %3 = arith.select %2, %0, %at : i64
    linalg.yield %1, %3 : f32, i64
  } -> (tensor<4xf32>, tensor<4xi64>)
  %r = tensor.expand_shape %m#0 [[0, 1]] output_shape [4, 1] : tensor<4xf32> into !row
  %d = fuse.sub %x, %r : (!x, !row) -> !x
  return %d : !x
}

// CHECK-LABEL: @argmax_needs_the_maximum(
//       CHECK: %[[M:.*]]:2 = linalg.generic
//       CHECK: return %[[M]]#1
func.func @argmax_needs_the_maximum(%x: !x, %low: tensor<4xf32>, %zero: tensor<4xi64>) -> tensor<4xi64> {
  %m:2 = linalg.generic {indexing_maps = [#id, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x : !x) outs(%low, %zero : tensor<4xf32>, tensor<4xi64>) {
  ^bb0(%in: f32, %max: f32, %at: i64):
    %j = linalg.index 1 : index
    %0 = arith.index_cast %j : index to i64
    %1 = arith.maximumf %in, %max : f32
    %2 = arith.cmpf ogt, %in, %max : f32
    %3 = arith.select %2, %0, %at : i64
    linalg.yield %1, %3 : f32, i64
  } -> (tensor<4xf32>, tensor<4xi64>)
  return %m#1 : tensor<4xi64>
}

// CHECK-LABEL: @named_reduce(
//   CHECK-NOT: math.exp
//       CHECK: linalg.generic {{.*}}"reduction"]} ins(%arg0 : {{.*}} outs(%arg1 :
//       CHECK:   math.exp
func.func @named_reduce(%x: !x, %init: tensor<4xf32>) -> tensor<4xf32> {
  %e = fuse.exp %x : (!x) -> !x
  %s = linalg.reduce { arith.addf } ins(%e : !x) outs(%init : tensor<4xf32>) dimensions = [1]
  return %s : tensor<4xf32>
}

// No exponential is stored, and each row takes one logarithm.
// CHECK-LABEL: @log_of_softmax(
//       CHECK: %[[MAX:.*]] = linalg.generic
//       CHECK: %[[SUM:[0-9]*]] = linalg.generic {{.*}}"reduction"]}
//       CHECK: %[[LOG:.*]] = linalg.generic {{.*}} ins(%[[SUM]] :
//       CHECK:   math.log
//       CHECK: linalg.generic {{.*}} ins(%arg0, %[[MAX]], %[[LOG]] :
//   CHECK-NOT:   math.
//       CHECK: return
func.func @log_of_softmax(%x: !x) -> !x {
  %p = fuse.softmax %x {axis = -1} : (!x) -> !x
  %y = fuse.log %p : (!x) -> !x
  return %y : !x
}

// CHECK-LABEL: @log_of_another_quotient(
//       CHECK: arith.divf
//  CHECK-NEXT: math.log
func.func @log_of_another_quotient(%x: !x, %m: !row) -> (!x, !row) {
  %d = fuse.sub %x, %m : (!x, !row) -> !x
  %e = fuse.exp %d : (!x) -> !x
  %s = fuse.reduce_sum %e {axis = -1} : (!x) -> !row
  %p = fuse.div %e, %m : (!x, !row) -> !x
  %y = fuse.log %p : (!x) -> !x
  return %y, %s : !x, !row
}

// CHECK-LABEL: @norm_between_layers(
//       CHECK: fuse.gemm {{.*}} tensor<?x8xf32>, tensor<8x8xf32>
//   CHECK-NOT: _shape
//       CHECK: fuse.gemm {{.*}} tensor<?x8xf32>, tensor<8x8xf32>
func.func @norm_between_layers(%x: tensor<?x3x8xf32>, %w: tensor<8x8xf32>, %s: tensor<8xf32>) -> tensor<?x3x8xf32> {
  %a = fuse.matmul %x, %w : (tensor<?x3x8xf32>, tensor<8x8xf32>) -> tensor<?x3x8xf32>
  %n = fuse.layer_norm %a, %s, %s {epsilon = 1.0e-5 : f32} : (tensor<?x3x8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<?x3x8xf32>
  %b = fuse.matmul %n, %w : (tensor<?x3x8xf32>, tensor<8x8xf32>) -> tensor<?x3x8xf32>
  return %b : tensor<?x3x8xf32>
}

// The softmax merges batch and heads, as the matmuls do, and keeps its rows apart from them.
// CHECK-LABEL: @attention(
//       CHECK: fuse.gemm {{.*}} tensor<6x4x4xf32>, tensor<6x4x4xf32>
//   CHECK-NOT: tensor<24x
//   CHECK-NOT: tensor.expand_shape
//       CHECK: fuse.gemm {{.*}} tensor<6x4x4xf32>, tensor<6x4x4xf32>
func.func @attention(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %s = fuse.matmul %q, %k : (!heads, !heads) -> !heads
  %p = fuse.softmax %s {axis = -1} : (!heads) -> !heads
  %y = fuse.matmul %p, %v : (!heads, !heads) -> !heads
  return %y : !heads
}

// Neither the maxima, the exponentials nor the repair need a transposed copy.
// CHECK-LABEL: @log_matmul_of_a_transpose(
//       CHECK: scf.for
//       CHECK: tensor.extract_slice %arg0[%{{.*}}, 0] [1, 8]
//       CHECK: tensor.extract_slice %arg1[%{{.*}}, 0] [1, 8]
func.func @log_matmul_of_a_transpose(%a: !x, %b: !x) -> tensor<4x4xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (!x) -> tensor<8x4xf32>
  %y = fuse.log_matmul %a, %t : (!x, tensor<8x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// The squares of a norm are never stored.
// CHECK-LABEL: @squares_of_a_product(
//       CHECK: %[[Y:[0-9]+]] = fuse.gemm
//   CHECK-NOT:   arith.mulf
//       CHECK: "reduction"]} ins(%[[Y]] :
//       CHECK:   arith.mulf
func.func @squares_of_a_product(%x: !x, %w: tensor<8x8xf32>) -> (!x, !row) {
  %y = fuse.matmul %x, %w : (!x, tensor<8x8xf32>) -> !x
  %squares = fuse.mul %y, %y : (!x, !x) -> !x
  %s = fuse.reduce_sum %squares {axis = -1} : (!x) -> !row
  return %y, %s : !x, !row
}
