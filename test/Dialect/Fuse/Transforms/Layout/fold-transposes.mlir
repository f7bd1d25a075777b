// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-fold-transposes --mlir-print-local-scope | FileCheck %s

!square = tensor<4x4xf32>
!cube = tensor<5x5x5xf32>

// CHECK-LABEL: @both_operands(
//  CHECK-SAME:   %[[A:.*]]: tensor<4x4xf32>, %[[B:.*]]: tensor<4x4xf32>)
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm maps [{{.*}} -> (d2, d0)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>] reduce [2] ins(%[[A]], %[[B]] :
func.func @both_operands(%a: !square, %b: !square) -> !square {
  %at = fuse.transpose %a {permutation = array<i64: 1, 0>} : (!square) -> !square
  %bt = fuse.transpose %b {permutation = array<i64: 1, 0>} : (!square) -> !square
  %y = fuse.matmul %at, %bt : (!square, !square) -> !square
  return %y : !square
}

// CHECK-LABEL: @other_users(
//       CHECK: %[[T:.*]] = linalg.generic
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} -> (d1, d2)>, {{.*}} ins(%arg0, %arg1 :
//       CHECK: return %[[Y]], %[[T]]
func.func @other_users(%a: !square, %b: !square) -> (!square, !square) {
  %bt = fuse.transpose %b {permutation = array<i64: 1, 0>} : (!square) -> !square
  %y = fuse.matmul %a, %bt : (!square, !square) -> !square
  return %y, %bt : !square, !square
}

// A rotation is not its own inverse, so this tells the two apart.
// CHECK-LABEL: @result(
//       CHECK: %[[Y:.*]] = fuse.gemm maps [{{.*}} -> (d1, d2, d0)>] reduce [3]
//   CHECK-NOT: linalg.generic
//       CHECK: return %[[Y]]
func.func @result(%a: !cube, %b: !cube) -> !cube {
  %y = fuse.matmul %a, %b : (!cube, !cube) -> !cube
  %t = fuse.transpose %y {permutation = array<i64: 1, 2, 0>} : (!cube) -> !cube
  return %t : !cube
}

// CHECK-LABEL: @prefers_the_reader(
//       CHECK: %[[Y:.*]] = fuse.gemm maps [{{.*}} -> (d0, d1)>] reduce
//       CHECK: fuse.gemm {{.*}} -> (d1, d2)>, {{.*}} ins(%arg0, %[[Y]] :
func.func @prefers_the_reader(%a: !square) -> !square {
  %y = fuse.matmul %a, %a : (!square, !square) -> !square
  %t = fuse.transpose %y {permutation = array<i64: 1, 0>} : (!square) -> !square
  %z = fuse.matmul %a, %t : (!square, !square) -> !square
  return %z : !square
}

// CHECK-LABEL: @inverse_pair(
//  CHECK-NEXT: return %arg0
func.func @inverse_pair(%a: !cube) -> !cube {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 2, 0>} : (!cube) -> !cube
  %1 = fuse.transpose %0 {permutation = array<i64: 2, 0, 1>} : (!cube) -> !cube
  return %1 : !cube
}

// CHECK-LABEL: @pair_that_does_not_cancel(
//       CHECK: %[[T:.*]] = linalg.generic {{.*}} ins(%arg0 :
//       CHECK: return %[[T]]
func.func @pair_that_does_not_cancel(%a: !cube) -> !cube {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 2, 0>} : (!cube) -> !cube
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 2, 0>} : (!cube) -> !cube
  return %1 : !cube
}

// CHECK-LABEL: @through_elementwise(
//       CHECK: %[[N:.*]] = linalg.generic {{.*}} -> (d0, d1)>, {{.*}} -> (d0, d1)>], {{.*}} ins(%arg0 : tensor<4x3xf32>) outs(%{{.*}} : tensor<4x3xf32>)
//       CHECK: fuse.gemm maps [{{.*}} -> (d2, d0)>, {{.*}} ins(%[[N]], %arg1 :
func.func @through_elementwise(%a: tensor<4x3xf32>, %b: !square) -> tensor<3x4xf32> {
  %t = fuse.transpose %a {permutation = array<i64: 1, 0>} : (tensor<4x3xf32>) -> tensor<3x4xf32>
  %n = fuse.neg %t : (tensor<3x4xf32>) -> tensor<3x4xf32>
  %y = fuse.matmul %n, %b : (tensor<3x4xf32>, !square) -> tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

// The sum splits in two, so that the heads are read in place.
// CHECK-LABEL: @through_reshape(
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm {{.*}} reduce [2, 3] ins(%arg0, %{{.*}} : tensor<2x5x3xf32>, tensor<2x3x7xf32>)
func.func @through_reshape(%heads: tensor<2x5x3xf32>, %w: tensor<6x7xf32>) -> tensor<5x7xf32> {
  %t = fuse.transpose %heads {permutation = array<i64: 1, 0, 2>} : (tensor<2x5x3xf32>) -> tensor<5x2x3xf32>
  %r = fuse.reshape %t : (tensor<5x2x3xf32>) -> tensor<5x6xf32>
  %y = fuse.matmul %r, %w : (tensor<5x6xf32>, tensor<6x7xf32>) -> tensor<5x7xf32>
  return %y : tensor<5x7xf32>
}

// CHECK-LABEL: @widening_casts(
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm {{.*}} tensor<4x4xi8>, tensor<4x4xi8>) {{.*}} attributes {lhs_unsigned} {
func.func @widening_casts(%a: tensor<4x4xui8>, %b: tensor<4x4xi8>) -> tensor<4x4xi32> {
  %0 = fuse.cast %a : (tensor<4x4xui8>) -> tensor<4x4xi32>
  %1 = fuse.cast %b : (tensor<4x4xi8>) -> tensor<4x4xi32>
  %y = fuse.matmul %0, %1 : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi32>
  return %y : tensor<4x4xi32>
}

// CHECK-LABEL: @narrowing_cast_stays(
//       CHECK: arith.truncf
//       CHECK: fuse.gemm {{.*}} tensor<4x4xf32>, tensor<4x4xf32>)
func.func @narrowing_cast_stays(%a: tensor<4x4xf64>, %b: !square) -> !square {
  %0 = fuse.cast %a : (tensor<4x4xf64>) -> !square
  %y = fuse.matmul %0, %b : (!square, !square) -> !square
  return %y : !square
}

// The second broadcast is all that gives the length of the sum.
// CHECK-LABEL: @keeps_loop_sizes(
//       CHECK: %[[B:.*]] = linalg.generic
//       CHECK: fuse.gemm {{.*}} ins(%[[B]], %arg0 : tensor<4x4xf32>, tensor<4xf32>)
func.func @keeps_loop_sizes(%v: tensor<4xf32>) -> !square {
  %e = tensor.empty() : !square
  %rows = linalg.broadcast ins(%v : tensor<4xf32>) outs(%e : !square) dimensions = [1]
  %columns = linalg.broadcast ins(%v : tensor<4xf32>) outs(%e : !square) dimensions = [0]
  %y = fuse.matmul %rows, %columns : (!square, !square) -> !square
  return %y : !square
}

// CHECK-LABEL: @into_a_loop(
//   CHECK-NOT: linalg.
//       CHECK: scf.for
//       CHECK:   fuse.gemm {{.*}} -> (d1, d2)>, {{.*}}, %arg0 :
func.func @into_a_loop(%w: !square, %n: index) -> !square {
  %e = tensor.empty() : !square
  %c = linalg.copy ins(%w : !square) outs(%e : !square) -> !square
  %t = linalg.transpose ins(%c : !square) outs(%e : !square) permutation = [1, 0]
  %r = scf.for %i = %n to %n step %n iter_args(%x = %w) -> !square {
    %y = fuse.matmul %x, %t : (!square, !square) -> !square
    scf.yield %y : !square
  }
  return %r : !square
}
