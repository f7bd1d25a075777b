// RUN: fuse-opt %s --convert-fuse-to-linalg | FileCheck %s

// Three passes, with f32 between them and one division for each row.
// CHECK-LABEL: @softmax(
//       CHECK: %[[MAX:.*]] = linalg.generic {{.*}}["parallel", "reduction", "parallel"]
//       CHECK: -> tensor<?x1x3xf32>
//       CHECK: %[[E:.*]]:2 = linalg.generic {{.*}} ins(%arg0, %[[MAX]] :
//       CHECK: -> (tensor<?x5x3xf32>, tensor<?x1x3xf32>)
//       CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%[[E]]#1 :
//       CHECK:   arith.divf
//       CHECK: linalg.generic {{.*}} ins(%[[E]]#0, %[[R]] :
//       CHECK:   arith.mulf
//  CHECK-NEXT:   arith.truncf
func.func @softmax(%x: tensor<?x5x3xf16>) -> tensor<?x5x3xf16> {
  %y = fuse.softmax %x {axis = -2} : (tensor<?x5x3xf16>) -> tensor<?x5x3xf16>
  return %y : tensor<?x5x3xf16>
}

// CHECK-LABEL: @softmax_on_buffers_stays(
//  CHECK-NEXT: linalg.softmax
func.func @softmax_on_buffers_stays(%x: memref<4xf32>, %y: memref<4xf32>) {
  linalg.softmax dimension(0) ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  return
}

// CHECK-LABEL: @log_matmul(
//       CHECK: fuse.gemm
//       CHECK:   math.log
//       CHECK: scf.for
//   CHECK-NOT: tensor.empty
//       CHECK: return
func.func @log_matmul(%a: tensor<?x5xf32>, %b: tensor<5x7xf32>) -> tensor<?x7xf32> {
  %y = fuse.log_matmul %a, %b : (tensor<?x5xf32>, tensor<5x7xf32>) -> tensor<?x7xf32>
  return %y : tensor<?x7xf32>
}
