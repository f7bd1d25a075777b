// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-elementwise --mlir-print-local-scope | FileCheck %s

!square = tensor<4x4xf32>
!indices = tensor<4x4xindex>
#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: @diamond(
//       CHECK: %[[Y:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<?xf32>)
//       CHECK:   %[[E:.*]] = math.exp
//  CHECK-NEXT:   %[[T:.*]] = math.tanh %[[E]]
//  CHECK-NEXT:   %[[D:.*]] = arith.subf %[[E]], %[[T]]
//  CHECK-NEXT:   linalg.yield %[[D]] : f32
//       CHECK: return %[[Y]]
func.func @diamond(%x: tensor<?xf32>) -> tensor<?xf32> {
  %e = fuse.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %t = fuse.tanh %e : (tensor<?xf32>) -> tensor<?xf32>
  %d = fuse.sub %e, %t : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %d : tensor<?xf32>
}

// CHECK-LABEL: @named_ops(
//       CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<4x4xf32>)
//  CHECK-NEXT: ^bb0
//  CHECK-NEXT:   arith.addf
//  CHECK-NEXT:   math.absf
//  CHECK-NEXT:   math.exp
//  CHECK-NEXT:   linalg.yield
func.func @named_ops(%x: !square) -> !square {
  %e = tensor.empty() : !square
  %0 = linalg.add ins(%x, %x : !square, !square) outs(%e : !square) -> !square
  %1 = linalg.map { math.absf } ins(%0 : !square) outs(%e : !square)
  %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%1 : !square) outs(%1 : !square) -> !square
  return %2 : !square
}

// The producer's first loop is the result's second.
// CHECK-LABEL: @loop_indices(
//       CHECK: linalg.generic
//   CHECK-DAG:   %[[ROW:.*]] = linalg.index 0
//   CHECK-DAG:   %[[COLUMN:.*]] = linalg.index 1
//       CHECK:   arith.subi %[[COLUMN]], %[[ROW]]
//   CHECK-NOT: linalg.generic
func.func @loop_indices() -> !indices {
  %e = tensor.empty() : !indices
  %0 = linalg.generic {indexing_maps = [#swap], iterator_types = ["parallel", "parallel"]} outs(%e : !indices) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> !indices
  %1 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%0 : !indices) outs(%e : !indices) {
  ^bb0(%in: index, %out: index):
    %i = linalg.index 0 : index
    %d = arith.subi %in, %i : index
    linalg.yield %d : index
  } -> !indices
  return %1 : !indices
}

// CHECK-LABEL: @unused_result(
//       CHECK: linalg.generic {{.*}} ins(%arg1 : tensor<4x4xf32>) outs(%{{[^,]*}} : tensor<4x4xf32>)
//  CHECK-NEXT: ^bb0
//  CHECK-NEXT:   math.tanh
//  CHECK-NEXT:   linalg.yield
func.func @unused_result(%x: !square, %y: !square) -> !square {
  %0:2 = linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : !square, !square) outs(%x, %x : !square, !square) {
  ^bb0(%a: f32, %b: f32, %out0: f32, %out1: f32):
    %e = math.exp %a : f32
    %t = math.tanh %b : f32
    linalg.yield %e, %t : f32, f32
  } -> (!square, !square)
  return %0#1 : !square
}

// CHECK-LABEL: @broadcast_is_not_recomputed(
// CHECK-COUNT-2: linalg.generic
func.func @broadcast_is_not_recomputed(%x: !square, %row: tensor<4xf32>) -> !square {
  %e = fuse.exp %row : (tensor<4xf32>) -> tensor<4xf32>
  %y = fuse.add %x, %e : (!square, tensor<4xf32>) -> !square
  return %y : !square
}

// CHECK-LABEL: @leaves_matmuls(
//       CHECK: fuse.yield %sum
//       CHECK: linalg.generic
func.func @leaves_matmuls(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %t = fuse.tanh %y : (!square) -> !square
  return %t : !square
}
