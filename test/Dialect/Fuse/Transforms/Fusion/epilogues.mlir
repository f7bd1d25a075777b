// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-epilogues --mlir-print-local-scope | FileCheck %s

!square = tensor<4x4xf32>
!row = tensor<4xf32>
#id = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @chain(
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} extras(%arg1, %arg0 : tensor<4xf32>, tensor<4x4xf32>)
//  CHECK-NEXT: ^bb0(%[[SUM:.*]]: f32, %[[BIAS:.*]]: f32, %[[X:.*]]: f32):
//  CHECK-NEXT:   %[[V0:.*]] = arith.subf %[[BIAS]], %[[SUM]]
//  CHECK-NEXT:   %[[V1:.*]] = math.tanh %[[V0]]
//  CHECK-NEXT:   %[[V2:.*]] = arith.mulf %[[V1]], %[[X]]
//  CHECK-NEXT:   %[[V3:.*]] = arith.addf %[[V2]], %[[X]]
//  CHECK-NEXT:   fuse.yield %[[V3]] : f32
//       CHECK: return %[[Y]]
func.func @chain(%x: !square, %bias: !row) -> !square {
  %0 = fuse.matmul %x, %x : (!square, !square) -> !square
  %1 = fuse.sub %bias, %0 : (!row, !square) -> !square
  %2 = fuse.tanh %1 : (!square) -> !square
  %3 = fuse.mul %2, %x : (!square, !square) -> !square
  %4 = fuse.add %3, %x : (!square, !square) -> !square
  return %4 : !square
}

// The second matmul moves behind the fused kernel.
// CHECK-LABEL: @second_result(
//       CHECK: %[[Y:.*]]:2 = fuse.gemm
//       CHECK:   fuse.yield %sum, %{{.*}} : f32, f32
//       CHECK: %[[Z:.*]] = fuse.gemm {{.*}} ins(%[[Y]]#0, %arg0 :
//       CHECK: return %[[Z]], %[[Y]]#1
func.func @second_result(%x: !square) -> (!square, !square) {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %z = fuse.matmul %y, %x : (!square, !square) -> !square
  %t = fuse.tanh %y : (!square) -> !square
  return %z, %t : !square, !square
}

// CHECK-LABEL: @residual_picks_the_later(
//       CHECK: %[[Y:.*]] = fuse.gemm
//       CHECK: %[[Z:.*]] = fuse.gemm {{.*}} ins(%[[Y]], %arg0 : {{.*}}) extras(%[[Y]] :
//       CHECK: return %[[Z]]
func.func @residual_picks_the_later(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %z = fuse.matmul %y, %x : (!square, !square) -> !square
  %sum = fuse.add %z, %y : (!square, !square) -> !square
  return %sum : !square
}

// CHECK-LABEL: @producers_of_extras(
//       CHECK: linalg.generic
//  CHECK-NEXT: ^bb0
//  CHECK-NEXT:   math.exp
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm
//       CHECK:   math.tanh
//   CHECK-NOT: linalg.generic
func.func @producers_of_extras(%x: !square, %bias: !row) -> !square {
  %broadcast = fuse.exp %bias : (!row) -> !row
  %whole = fuse.tanh %x : (!square) -> !square
  %0 = fuse.matmul %x, %x : (!square, !square) -> !square
  %1 = fuse.add %0, %broadcast : (!square, !row) -> !square
  %2 = fuse.add %1, %whole : (!square, !square) -> !square
  return %2 : !square
}

// CHECK-LABEL: @uniform_operands(
//  CHECK-SAME:   %[[S:[a-z0-9]*]]: f32)
//       CHECK: %[[HALF:.*]] = arith.constant 5.0{{.*}} : f32
//       CHECK: fuse.gemm
//  CHECK-NEXT: ^bb0(%sum: f32):
//  CHECK-NEXT:   %[[V:.*]] = arith.mulf %sum, %[[HALF]]
//  CHECK-NEXT:   arith.addf %[[V]], %[[S]]
func.func @uniform_operands(%x: !square, %s: f32) -> !square {
  %half = arith.constant dense<0.5> : !row
  %e = tensor.empty() : !square
  %filled = linalg.fill ins(%s : f32) outs(%e : !square) -> !square
  %0 = fuse.matmul %x, %x : (!square, !square) -> !square
  %1 = fuse.mul %0, %half : (!square, !row) -> !square
  %2 = fuse.add %1, %filled : (!square, !square) -> !square
  return %2 : !square
}

// CHECK-LABEL: @init_that_is_read(
//       CHECK: fuse.gemm
//       CHECK:   arith.subf %sum, %extra
//   CHECK-NOT: linalg.generic
func.func @init_that_is_read(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %z = linalg.generic #unary ins(%x : !square) outs(%y : !square) {
  ^bb0(%in: f32, %out: f32):
    %0 = arith.subf %out, %in : f32
    linalg.yield %0 : f32
  } -> !square
  return %z : !square
}

// CHECK-LABEL: @through_a_cast(
//       CHECK: fuse.gemm
//       CHECK:   math.tanh
//   CHECK-NOT: linalg.generic
func.func @through_a_cast(%x: tensor<?x4xf32>, %w: !square) -> !square {
  %y = fuse.matmul %x, %w : (tensor<?x4xf32>, !square) -> tensor<?x4xf32>
  %c = tensor.cast %y : tensor<?x4xf32> to !square
  %t = fuse.tanh %c : (!square) -> !square
  return %t : !square
}

// CHECK-LABEL: @assertion_that_always_holds(
//       CHECK: fuse.gemm
//       CHECK:   arith.divf
//   CHECK-NOT: linalg.generic
func.func @assertion_that_always_holds(%x: !square) -> !square {
  %zero = arith.constant 0.0 : f32
  %wide = arith.constant 3.0 : f64
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %z = linalg.generic #unary ins(%y : !square) outs(%x : !square) {
  ^bb0(%in: f32, %out: f32):
    %three = arith.truncf %wide : f64 to f32
    %ok = arith.cmpf one, %three, %zero : f32
    cf.assert %ok, "division by zero"
    %0 = arith.divf %in, %three : f32
    linalg.yield %0 : f32
  } -> !square
  return %z : !square
}

// CHECK-LABEL: @assertion_stays_outside(
//       CHECK: fuse.yield %sum
//       CHECK: linalg.generic
//       CHECK:   cf.assert
func.func @assertion_stays_outside(%x: !square, %ok: i1) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %z = linalg.generic #unary ins(%y : !square) outs(%x : !square) {
  ^bb0(%in: f32, %out: f32):
    cf.assert %ok, "unknown"
    %0 = arith.negf %in : f32
    linalg.yield %0 : f32
  } -> !square
  return %z : !square
}

// CHECK-LABEL: @enlarging_consumer_stays_outside(
//       CHECK: fuse.yield %sum
//       CHECK: linalg.generic
func.func @enlarging_consumer_stays_outside(%x: !square, %w: tensor<4x1xf32>, %b: !row) -> !square {
  %y = fuse.matmul %x, %w : (!square, tensor<4x1xf32>) -> tensor<4x1xf32>
  %z = fuse.add %y, %b : (tensor<4x1xf32>, !row) -> !square
  return %z : !square
}
