// RUN: fuse-opt %s --fuse-optimize --transform-interpreter | FileCheck %s

!t = tensor<8x8xf32>

// The kept gemm stays between two calls, and its attribute has survived fusion.
// CHECK-LABEL: func.func @three(
// CHECK:      call @kernels0(
// CHECK:      fuse.gemm {{.*}}host.keep
// CHECK:        math.exp
// CHECK:      call @kernels1(
// CHECK-NOT:  fuse.gemm
// CHECK:      llvm.func internal @kernel({{.*}}target_cpu = "haswell"
// CHECK-NOT:  llvm.func internal
module attributes {transform.with_named_sequence} {
  func.func @three(%x: !t, %w: !t) -> !t {
    %0 = fuse.matmul %x, %w : (!t, !t) -> !t
    %1 = fuse.matmul %0, %w {host.keep} : (!t, !t) -> !t
    %2 = fuse.exp %1 : (!t) -> !t
    %3 = fuse.matmul %2, %w : (!t, !t) -> !t
    return %3 : !t
  }

  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %kept = transform.structured.match attributes {host.keep} in %module : (!transform.any_op) -> !transform.any_op
    transform.fuse.lower_kernels %module keep(%kept : !transform.any_op)
        {target = "x86_64-linux-gnu", cpu = "haswell"} : !transform.any_op
    transform.yield
  }
}
