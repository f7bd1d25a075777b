// RUN: fuse-opt %s --convert-fuse-to-linalg --cse --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @dot(
// CHECK: [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>] reduce [0]
func.func @dot(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<f32> {
  %0 = fuse.matmul %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @vector_by_batch(
// CHECK: [affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] reduce [2]
func.func @vector_by_batch(%a: tensor<3xf32>, %b: tensor<2x3x5xf32>) -> tensor<2x5xf32> {
  %0 = fuse.matmul %a, %b : (tensor<3xf32>, tensor<2x3x5xf32>) -> tensor<2x5xf32>
  return %0 : tensor<2x5xf32>
}

// CHECK-LABEL: func @batch_by_vector(
// CHECK: [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] reduce [2]
func.func @batch_by_vector(%a: tensor<2x4x3xf32>, %b: tensor<3xf32>) -> tensor<2x4xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x4x3xf32>, tensor<3xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: func @batches_broadcast(
// CHECK: tensor.dim %arg1, %c0
// CHECK: [affine_map<(d0, d1, d2, d3, d4) -> (d0, 0, d2, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d1, d4, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3)>] reduce [4]
func.func @batches_broadcast(%a: tensor<2x1x3x4xf32>, %b: tensor<?x4x6xf32>) -> tensor<2x?x3x6xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x1x3x4xf32>, tensor<?x4x6xf32>) -> tensor<2x?x3x6xf32>
  return %0 : tensor<2x?x3x6xf32>
}

// CHECK-LABEL: func @half(
// CHECK: ^bb0(%sum: f32)
// CHECK-NEXT: arith.truncf %sum : f32 to f16
func.func @half(%a: tensor<2x3xf16>, %b: tensor<3x4xbf16>) -> tensor<2x4xf16> {
  %0 = fuse.matmul %a, %b : (tensor<2x3xf16>, tensor<3x4xbf16>) -> tensor<2x4xf16>
  return %0 : tensor<2x4xf16>
}

// CHECK-LABEL: func @double_result(
// CHECK: ^bb0(%sum: f64)
func.func @double_result(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf64> {
  %0 = fuse.matmul %a, %b : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf64>
  return %0 : tensor<2x4xf64>
}

// CHECK-LABEL: func @bytes(
// CHECK: attributes {lhs_unsigned}
// CHECK-NEXT: ^bb0(%sum: i32)
// CHECK-NEXT: arith.sitofp %sum
func.func @bytes(%a: tensor<2x3xui8>, %b: tensor<3x4xi8>) -> tensor<2x4xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x3xui8>, tensor<3x4xi8>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: func @long_result(
// CHECK: ^bb0(%sum: i64)
func.func @long_result(%a: tensor<2x3xi32>, %b: tensor<3x4xi32>) -> tensor<2x4xi64> {
  %0 = fuse.matmul %a, %b : (tensor<2x3xi32>, tensor<3x4xi32>) -> tensor<2x4xi64>
  return %0 : tensor<2x4xi64>
}
