// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: echo joined transposed_result matrix_mask | xargs -n1 fuse-run %s --check --size=s=5 --size=t=19 --entry

!q = tensor<3x?x8xf32>
!k = tensor<8x?xf32>
!y = tensor<3x?x?xf32>

// CHECK-LABEL: @joined
// CHECK: linalg.generic {{.*}} outs({{.*}} : tensor<3x?xf32>)
// CHECK: fuse.gemm {{.*}} : tensor<?x8xf32>, tensor<8x?xf32>) extras({{.*}} : tensor<?xf32>)
func.func @joined(%q: !q {fuse.size_names = ["s"]}, %k: !k {fuse.size_names = ["t"]}, %bias: tensor<?x1xf32> {fuse.size_names = ["s"]}) -> !y {
  %0 = fuse.matmul %q, %k : (!q, !k) -> !y
  %1 = fuse.add %0, %bias : (!y, tensor<?x1xf32>) -> !y
  return %1 : !y
}

// CHECK-LABEL: @transposed_result
// CHECK: fuse.gemm {{.*}} outs({{.*}} : tensor<?x8xf32>)
// CHECK: linalg.generic {{.*}} outs({{.*}} : tensor<?x3x8xf32>)
func.func @transposed_result(%p: !y {fuse.size_names = ["s", "t"]}, %v: tensor<?x8xf32> {fuse.size_names = ["t"]}) -> tensor<?x3x8xf32> {
  %0 = fuse.matmul %p, %v : (!y, tensor<?x8xf32>) -> !q
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 0, 2>} : (!q) -> tensor<?x3x8xf32>
  return %1 : tensor<?x3x8xf32>
}

// CHECK-LABEL: @matrix_mask
// CHECK-NOT: linalg.generic
// CHECK: fuse.gemm {{.*}} : tensor<3x?x8xf32>, tensor<8x?xf32>)
func.func @matrix_mask(%q: !q {fuse.size_names = ["s"]}, %k: !k {fuse.size_names = ["t"]}, %mask: tensor<?x?xf32> {fuse.size_names = ["s", "t"]}) -> !y {
  %0 = fuse.matmul %q, %k : (!q, !k) -> !y
  %1 = fuse.add %0, %mask : (!y, tensor<?x?xf32>) -> !y
  return %1 : !y
}
