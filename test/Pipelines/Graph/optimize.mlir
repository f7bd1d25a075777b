// RUN: fuse-opt %s --fuse-optimize --mlir-print-local-scope | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=fuse.gemm
// RUN: fuse-opt %s --fuse-optimize=explain -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK

// CHECK-LABEL: @split_heads(
//       CHECK: fuse.gemm maps [{{.*}} -> (d0, d2, d1, d3)>] reduce [4]
//  CHECK-SAME:   tensor<2x?x6xf32>, tensor<6x3x2xf32>) extras(%{{.*}} : tensor<3x2xf32>)
// REMARK: optimize.mlir:[[#@LINE+5]]:8: remark: one matmul computes lines [[#@LINE+2]]-[[#@LINE+5]]
func.func @split_heads(%x: tensor<2x?x6xf32>, %w: tensor<6x6xf32>, %b: tensor<6xf32>) -> tensor<2x3x?x2xf32> {
  %0 = fuse.matmul %x, %w : (tensor<2x?x6xf32>, tensor<6x6xf32>) -> tensor<2x?x6xf32>
  %1 = fuse.add %0, %b : (tensor<2x?x6xf32>, tensor<6xf32>) -> tensor<2x?x6xf32>
  %2 = fuse.reshape %1 : (tensor<2x?x6xf32>) -> tensor<2x?x3x2xf32>
  %3 = fuse.transpose %2 {permutation = array<i64: 0, 2, 1, 3>} : (tensor<2x?x3x2xf32>) -> tensor<2x3x?x2xf32>
  return %3 : tensor<2x3x?x2xf32>
}

// The weight keeps its type, its shape and its order.
// CHECK-LABEL: @weight_is_not_copied(
//       CHECK: %[[W:.*]] = arith.constant dense<{{.*}}> : tensor<2x1x3xf16>
//       CHECK: %[[R:.*]] = tensor.collapse_shape %[[W]]
//       CHECK: fuse.gemm {{.*}} -> (d1, d2)>, {{.*}} ins(%arg0, %[[R]] :
func.func @weight_is_not_copied(%x: tensor<4x3xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[[1.0, 2.0, 3.0]], [[4.0, 5.0, 6.0]]]> : tensor<2x1x3xf16>
  %0 = fuse.reshape %w : (tensor<2x1x3xf16>) -> tensor<2x3xf16>
  %1 = fuse.cast %0 : (tensor<2x3xf16>) -> tensor<2x3xf32>
  %2 = fuse.transpose %1 {permutation = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %3 = fuse.matmul %x, %2 : (tensor<4x3xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// CHECK-LABEL: @constants_fold_first(
//       CHECK: arith.constant dense<[-1.0{{.*}}, -2.0{{.*}}]>
//       CHECK: fuse.gemm
//   CHECK-NOT:   arith.negf
func.func @constants_fold_first(%x: tensor<2xf32>, %w: tensor<2x2xf32>) -> tensor<2xf32> {
  %b = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = fuse.neg %b : (tensor<2xf32>) -> tensor<2xf32>
  %1 = fuse.matmul %x, %w : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2xf32>
  %2 = fuse.add %1, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

#all = affine_map<(b, i, j) -> (b, i, j)>

// A linear layer as torch-mlir writes it.
// CHECK-LABEL: @exported_layer(
//       CHECK: fuse.gemm {{.*}} -> (d1, d2)>, {{.*}} ins(%{{.*}}, %arg1 : tensor<6x4xf32>, tensor<5x4xf32>) extras(%arg2 :
//       CHECK:   arith.addf
func.func @exported_layer(%x: tensor<2x3x4xf32>, %w: tensor<5x4xf32>, %b: tensor<5xf32>) -> tensor<2x3x5xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4x5xf32>
  %1 = linalg.transpose ins(%w : tensor<5x4xf32>) outs(%0 : tensor<4x5xf32>) permutation = [1, 0]
  %2 = tensor.empty() : tensor<2x4x5xf32>
  %3 = linalg.broadcast ins(%1 : tensor<4x5xf32>) outs(%2 : tensor<2x4x5xf32>) dimensions = [0]
  %4 = tensor.empty() : tensor<2x3x5xf32>
  %5 = linalg.fill ins(%zero : f32) outs(%4 : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  %6 = linalg.batch_matmul ins(%x, %3 : tensor<2x3x4xf32>, tensor<2x4x5xf32>) outs(%5 : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  %7 = linalg.generic {indexing_maps = [#all, affine_map<(b, i, j) -> (j)>, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%6, %b : tensor<2x3x5xf32>, tensor<5xf32>) outs(%5 : tensor<2x3x5xf32>) {
  ^bb0(%sum: f32, %bias: f32, %out: f32):
    %8 = arith.addf %sum, %bias : f32
    linalg.yield %8 : f32
  } -> tensor<2x3x5xf32>
  return %7 : tensor<2x3x5xf32>
}

// CHECK-LABEL: @shared_input(
// CHECK-COUNT-2: fuse.gemm
// REMARK: :[[#@LINE+3]]:8: remark: did not combine with the matmul of line [[#@LINE+2]]: a weight
func.func @shared_input(%x: tensor<2x2xf32>, %wq: tensor<2x2xf32>, %wk: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %q = fuse.matmul %x, %wq : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %k = fuse.matmul %x, %wk : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %q, %k : tensor<2x2xf32>, tensor<2x2xf32>
}
