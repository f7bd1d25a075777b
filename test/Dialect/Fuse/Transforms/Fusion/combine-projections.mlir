// Wide matmuls combine in a step that keeps a state, before their epilogues differ.

// RUN: %{fill}23 %s > %t.mlir
// RUN: fuse-opt %t.mlir --convert-fuse-to-linalg --fuse-keep-state --fuse-optimize | FileCheck %s
// RUN: echo quantized transposed shared_weights many_rows heads | xargs -n1 fuse-run %t.mlir --check --size=size0=5 --entry

!x = tensor<?x32xf32>
!y = tensor<?x24xf32>
!w = tensor<32x24xf32>
!count = tensor<f32>

// CHECK-LABEL: @quantized(
//       CHECK: fuse.gemm {{.*}} tensor<2x16x48xi4>) extras({{.*}} : tensor<2x{{.*}}48xf32>)
//   CHECK-NOT: fuse.gemm
func.func @quantized(%x: !x, %count: !count {fuse.state = 1}) -> (!y, !count) {
  %q = arith.constant dense<"0xBITS4<768>"> : tensor<32x24xi4>
  %r = arith.constant dense<-3> : tensor<32x24xi4>
  %s = arith.constant dense<"0xRANDOM<48>"> : tensor<2x24xf32>
  %t = arith.constant dense<"0xRANDOM<48>"> : tensor<2x24xf32>
  %u = fuse.dequantize %q, %s {blocks = array<i64: 16, 1>} : (tensor<32x24xi4>, tensor<2x24xf32>) -> !w
  %v = fuse.dequantize %r, %t {blocks = array<i64: 16, 1>} : (tensor<32x24xi4>, tensor<2x24xf32>) -> !w
  %0 = fuse.matmul %x, %u : (!x, !w) -> !y
  %1 = fuse.tanh %0 : (!y) -> !y
  %2 = fuse.matmul %x, %v : (!x, !w) -> !y
  %3 = fuse.mul %1, %2 : (!y, !y) -> !y
  return %3, %count : !y, !count
}

// CHECK-LABEL: @transposed(
//       CHECK: fuse.gemm {{.*}} tensor<32x48xf32>)
//   CHECK-NOT: fuse.gemm
func.func @transposed(%x: !x, %count: !count {fuse.state = 2}) -> (!y, tensor<24x?xf32>, !count) {
  %u = arith.constant dense<"0xRANDOM<768>"> : !w
  %v = arith.constant dense<"0xRANDOM<768>"> : !w
  %0 = fuse.matmul %x, %u : (!x, !w) -> !y
  %1 = fuse.matmul %x, %v : (!x, !w) -> !y
  %2 = fuse.transpose %1 {permutation = array<i64: 1, 0>} : (!y) -> tensor<24x?xf32>
  return %0, %2, %count : !y, tensor<24x?xf32>, !count
}

// The weights would be stored twice.
// CHECK-LABEL: @shared_weights(
// CHECK-COUNT-3: fuse.gemm {{.*}} tensor<32x24xf32>)
func.func @shared_weights(%x: !x, %count: !count {fuse.state = 3}) -> (!y, !y, !y, !count) {
  %u = arith.constant dense<"0xRANDOM<768>"> : !w
  %v = arith.constant dense<"0xRANDOM<768>"> : !w
  %0 = fuse.matmul %x, %u : (!x, !w) -> !y
  %1 = fuse.matmul %x, %v : (!x, !w) -> !y
  %other = fuse.tanh %x : (!x) -> !x
  %2 = fuse.matmul %other, %v : (!x, !w) -> !y
  return %0, %1, %2, %count : !y, !y, !y, !count
}

// CHECK-LABEL: @many_rows(
// CHECK-COUNT-2: fuse.gemm
func.func @many_rows(%unused: !x, %x: tensor<40x32xf32>, %count: !count {fuse.state = 2})
    -> (tensor<40x24xf32>, tensor<40x24xf32>, !count) {
  %u = arith.constant dense<"0xRANDOM<768>"> : !w
  %v = arith.constant dense<"0xRANDOM<768>"> : !w
  %0 = fuse.matmul %x, %u : (tensor<40x32xf32>, !w) -> tensor<40x24xf32>
  %1 = fuse.matmul %x, %v : (tensor<40x32xf32>, !w) -> tensor<40x24xf32>
  return %0, %1, %count : tensor<40x24xf32>, tensor<40x24xf32>, !count
}

// Only one has its columns in heads, and only the other a bias.
// CHECK-LABEL: @heads(
//       CHECK: fuse.gemm {{.*}} tensor<32x{{32|4x8}}xf32>)
//   CHECK-NOT: fuse.gemm
func.func @heads(%x: !x, %count: !count {fuse.state = 2}) -> (tensor<?x8xf32>, tensor<3x?x8xf32>, !count) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : !x
  %u = arith.constant dense<"0xRANDOM<256>"> : tensor<32x8xf32>
  %bias = arith.constant dense<"0xRANDOM<8>"> : tensor<8xf32>
  %v = arith.constant dense<"0xRANDOM<768>"> : !w
  %0 = fuse.matmul %x, %u : (!x, tensor<32x8xf32>) -> tensor<?x8xf32>
  %1 = fuse.add %0, %bias : (tensor<?x8xf32>, tensor<8xf32>) -> tensor<?x8xf32>
  %2 = fuse.matmul %x, %v : (!x, !w) -> !y
  %3 = fuse.reshape %2, %rows : (!y, index) -> tensor<?x3x8xf32>
  %4 = fuse.transpose %3 {permutation = array<i64: 1, 0, 2>} : (tensor<?x3x8xf32>) -> tensor<3x?x8xf32>
  return %1, %4, %count : tensor<?x8xf32>, tensor<3x?x8xf32>, !count
}
