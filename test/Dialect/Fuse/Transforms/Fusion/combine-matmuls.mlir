// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-epilogues --fuse-combine-matmuls | FileCheck %s

!x = tensor<?x2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @narrow(
//       CHECK: %[[W:.*]] = arith.constant dense<{{\[}}[1, 2, 9, 9, 9], [3, 4, 9, 9, 9]]>
//       CHECK: %[[B:.*]] = arith.constant dense<[10, 20, 30, 40, 50]>
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} ins(%arg0, %[[W]] : {{.*}}) extras(%[[B]] :
//   CHECK-NOT: fuse.gemm
//       CHECK: %[[Q:.*]] = tensor.extract_slice %[[Y]][0, 0] [%{{.*}}, 2]
//       CHECK: %[[K:.*]] = tensor.extract_slice %[[Y]][0, 2] [%{{.*}}, 3]
//   CHECK-NOT: fuse.gemm
//       CHECK: return %[[Q]], %[[K]]
func.func @narrow(%x: tensor<?x2xi8>) -> (tensor<?x2xi32>, tensor<?x3xi32>) {
  %wq = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %wk = arith.constant dense<9> : tensor<2x3xi8>
  %bq = arith.constant dense<[10, 20]> : tensor<2xi32>
  %bk = arith.constant dense<[30, 40, 50]> : tensor<3xi32>
  %0 = fuse.matmul %x, %wq : (tensor<?x2xi8>, tensor<2x2xi8>) -> tensor<?x2xi32>
  %q = fuse.add %0, %bq : (tensor<?x2xi32>, tensor<2xi32>) -> tensor<?x2xi32>
  %1 = fuse.matmul %x, %wk : (tensor<?x2xi8>, tensor<2x3xi8>) -> tensor<?x3xi32>
  %k = fuse.add %1, %bk : (tensor<?x3xi32>, tensor<3xi32>) -> tensor<?x3xi32>
  return %q, %k : tensor<?x2xi32>, tensor<?x3xi32>
}

// CHECK-LABEL: @wide(
// CHECK-COUNT-2: fuse.gemm
func.func @wide(%x: !x) -> (tensor<?x64xf32>, tensor<?x64xf32>) {
  %wq = arith.constant dense<1.0> : tensor<2x64xf32>
  %wk = arith.constant dense<2.0> : tensor<2x64xf32>
  %q = fuse.matmul %x, %wq : (!x, tensor<2x64xf32>) -> tensor<?x64xf32>
  %k = fuse.matmul %x, %wk : (!x, tensor<2x64xf32>) -> tensor<?x64xf32>
  return %q, %k : tensor<?x64xf32>, tensor<?x64xf32>
}

// CHECK-LABEL: @run_time_weight(
// CHECK-COUNT-2: fuse.gemm
func.func @run_time_weight(%x: !x, %wk: !w) -> (!x, !x) {
  %wq = arith.constant dense<1.0> : !w
  %q = fuse.matmul %x, %wq : (!x, !w) -> !x
  %k = fuse.matmul %x, %wk : (!x, !w) -> !x
  return %q, %k : !x, !x
}

// The epilogues differ only in a scalar that they capture.
// CHECK-LABEL: @different_epilogues(
// CHECK-COUNT-2: fuse.gemm
func.func @different_epilogues(%x: !x) -> (!x, !x) {
  %w = arith.constant dense<1.0> : !w
  %two = arith.constant dense<2.0> : tensor<f32>
  %three = arith.constant dense<3.0> : tensor<f32>
  %0 = fuse.matmul %x, %w : (!x, !w) -> !x
  %q = fuse.mul %0, %two : (!x, tensor<f32>) -> !x
  %1 = fuse.matmul %x, %w : (!x, !w) -> !x
  %k = fuse.mul %1, %three : (!x, tensor<f32>) -> !x
  return %q, %k : !x, !x
}
