// RUN: fuse-opt %s --convert-fuse-to-linalg --cse --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @broadcast(
// CHECK: tensor.empty() : tensor<2x3xf32>
// CHECK: [affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK: arith.subf
func.func @broadcast(%a: tensor<2x1xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = fuse.sub %a, %b : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func @dynamic_against_static(
// CHECK: %[[M:.*]] = tensor.dim %arg0, %c0
// CHECK: tensor.empty(%[[M]]) : tensor<?x3xf32>
// CHECK: [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
func.func @dynamic_against_static(%a: tensor<?x?xf32>, %b: tensor<1x3xf32>) -> tensor<?x3xf32> {
  %0 = fuse.add %a, %b : (tensor<?x?xf32>, tensor<1x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func @result_more_static(
// CHECK: tensor.empty() : tensor<4xf32>
// CHECK-NOT: tensor.cast
func.func @result_more_static(%a: tensor<?xf32>) -> tensor<4xf32> {
  %0 = fuse.neg %a : (tensor<?xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @result_less_static(
// CHECK: tensor.empty() : tensor<4xf32>
// CHECK: tensor.cast %{{.*}} : tensor<4xf32> to tensor<?xf32>
func.func @result_less_static(%a: tensor<4xf32>) -> tensor<?xf32> {
  %0 = fuse.neg %a : (tensor<4xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @rank_zero(
// CHECK: iterator_types = []
// CHECK: arith.maximumf
func.func @rank_zero(%a: tensor<f32>) -> tensor<f32> {
  %0 = fuse.relu %a : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @rounds_once(
// CHECK: arith.extf %in : bf16 to f32
// CHECK-NOT: bf16
// CHECK: %[[Y:.*]] = arith.truncf
// CHECK-NEXT: linalg.yield %[[Y]]
func.func @rounds_once(%a: tensor<4xbf16>) -> tensor<4xbf16> {
  %0 = fuse.silu %a : (tensor<4xbf16>) -> tensor<4xbf16>
  return %0 : tensor<4xbf16>
}

// CHECK-LABEL: func @transpose(
// CHECK: [affine_map<(d0, d1, d2) -> (d1, d2, d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
// CHECK-NEXT: ^bb0
// CHECK-NEXT: linalg.yield %in
func.func @transpose(%a: tensor<2x2x2xf16>) -> tensor<2x2x2xf16> {
  %0 = fuse.transpose %a {permutation = array<i64: 2, 0, 1>} : (tensor<2x2x2xf16>) -> tensor<2x2x2xf16>
  return %0 : tensor<2x2x2xf16>
}

// CHECK-LABEL: func @unsigned(
// CHECK-NEXT: %[[W:.*]] = arith.constant dense_resource<weights> : tensor<2xi8>
// CHECK-NEXT: %[[A:.*]] = tensor.bitcast %arg0 : tensor<2xui8> to tensor<2xi8>
// CHECK: ins(%[[A]], %[[W]] :
// CHECK: arith.maxui
// CHECK-NOT: tensor.bitcast
// CHECK: arith.minui
// CHECK: tensor.bitcast %{{.*}} : tensor<2xi8> to tensor<2xui8>
func.func @unsigned(%a: tensor<2xui8>) -> tensor<2xui8> {
  %w = arith.constant dense_resource<weights> : tensor<2xui8>
  %0 = fuse.max %a, %w : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  %1 = fuse.min %0, %w : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  return %1 : tensor<2xui8>
}
