// RUN: fuse-opt %s --resolve-shaped-type-result-dims --canonicalize | FileCheck %s --implicit-check-not=fuse.

// CHECK: #[[$ROWS:.*]] = affine_map<()[s0] -> ((s0 - 1) floordiv 2 + 1)>

// CHECK-LABEL: func @unary(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c1
// CHECK: return %[[SIZE]]
func.func @unary(%a: tensor<2x?xf32>) -> index {
  %0 = fuse.exp %a : (tensor<2x?xf32>) -> tensor<2x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<2x?xf32>
  return %size : index
}

// CHECK-LABEL: func @static_operand(
// CHECK: return %c3
func.func @static_operand(%a: tensor<2x3xf32>) -> index {
  %0 = fuse.cast %a : (tensor<2x3xf32>) -> tensor<?x?xi8>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<?x?xi8>
  return %size : index
}

// CHECK-LABEL: func @broadcast(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1, %c0
// CHECK: return %[[SIZE]]
func.func @broadcast(%a: tensor<?x1xf32>, %b: tensor<?xf32>) -> index {
  %0 = fuse.add %a, %b : (tensor<?x1xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @static_partner(
// CHECK: return %c4
func.func @static_partner(%a: tensor<?xf32>, %b: tensor<4xf32>) -> index {
  %0 = fuse.compare lt, %a, %b : (tensor<?xf32>, tensor<4xf32>) -> tensor<?xi1>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?xi1>
  return %size : index
}

// CHECK-LABEL: func @select(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg2, %c0
// CHECK: return %[[SIZE]]
func.func @select(%a: tensor<i1>, %b: tensor<1xf32>, %c: tensor<?xf32>) -> index {
  %0 = fuse.select %a, %b, %c : (tensor<i1>, tensor<1xf32>, tensor<?xf32>) -> tensor<?xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @matmul_batch(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1, %c0
// CHECK: return %[[SIZE]]
func.func @matmul_batch(%a: tensor<1x2x8xf32>, %b: tensor<?x8x4xf32>) -> index {
  %0 = fuse.matmul %a, %b : (tensor<1x2x8xf32>, tensor<?x8x4xf32>) -> tensor<?x2x4xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?x2x4xf32>
  return %size : index
}

// CHECK-LABEL: func @matmul_columns(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1, %c1
// CHECK: return %[[SIZE]]
func.func @matmul_columns(%a: tensor<8xf32>, %b: tensor<8x?xf32>) -> index {
  %0 = fuse.matmul %a, %b : (tensor<8xf32>, tensor<8x?xf32>) -> tensor<?xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @transpose(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c2
// CHECK: return %[[SIZE]]
func.func @transpose(%a: tensor<?x?x?xf32>) -> index {
  %0 = fuse.transpose %a {permutation = array<i64: 2, 0, 1>} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?x?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @reshape(
// CHECK: return %arg2
func.func @reshape(%a: tensor<?x6xf32>, %b: index, %c: index) -> index {
  %0 = fuse.reshape %a, %b, %c : (tensor<?x6xf32>, index, index) -> tensor<?x2x?xf32>
  %dim = arith.constant 2 : index
  %size = tensor.dim %0, %dim : tensor<?x2x?xf32>
  return %size : index
}

// CHECK-LABEL: func @reshape_inferred(
// CHECK: %[[ROWS:.*]] = tensor.dim %arg0, %c0
// CHECK: %[[COUNT:.*]] = arith.muli %[[ROWS]], %c6
// CHECK: %[[SIZE:.*]] = arith.divui %[[COUNT]], %c4
// CHECK: return %[[SIZE]]
func.func @reshape_inferred(%a: tensor<?x6xf32>) -> index {
  %0 = fuse.reshape %a : (tensor<?x6xf32>) -> tensor<?x4xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?x4xf32>
  return %size : index
}

// CHECK-LABEL: func @reduced_axis(
// CHECK: return %c1
func.func @reduced_axis(%a: tensor<?x?xf32>) -> index {
  %0 = fuse.reduce_max %a {axis = -1} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @kept_axis(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c1
// CHECK: return %[[SIZE]]
func.func @kept_axis(%a: tensor<?x?xf32>) -> index {
  %0 = fuse.reduce_mean %a {axis = 0} : (tensor<?x?xf32>) -> tensor<1x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<1x?xf32>
  return %size : index
}

// CHECK-LABEL: func @softmax(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c1
// CHECK: return %[[SIZE]]
func.func @softmax(%a: tensor<?x?xf32>) -> index {
  %0 = fuse.log_softmax %a {axis = 1} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @cross_entropy(
// CHECK: return %c1
func.func @cross_entropy(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> index {
  %0 = fuse.softmax_cross_entropy %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @norm(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c0
// CHECK: return %[[SIZE]]
func.func @norm(%a: tensor<?x8xf32>, %b: tensor<8xf32>, %c: tensor<8xf32>) -> index {
  %0 = fuse.layer_norm %a, %b, %c {epsilon = 0.0 : f32} : (tensor<?x8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<?x8xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?x8xf32>
  return %size : index
}

// CHECK-LABEL: func @log_matmul(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1, %c1
// CHECK: return %[[SIZE]]
func.func @log_matmul(%a: tensor<?x8xf32>, %b: tensor<8x?xf32>) -> index {
  %0 = fuse.log_matmul %a, %b : (tensor<?x8xf32>, tensor<8x?xf32>) -> tensor<?x?xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @conv_filters(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg1, %c0
// CHECK: return %[[SIZE]]
func.func @conv_filters(%a: tensor<1x3x9x9xf32>, %b: tensor<?x3x3x3xf32>) -> index {
  %0 = fuse.conv2d %a, %b : (tensor<1x3x9x9xf32>, tensor<?x3x3x3xf32>) -> tensor<1x?x7x7xf32>
  %dim = arith.constant 1 : index
  %size = tensor.dim %0, %dim : tensor<1x?x7x7xf32>
  return %size : index
}

// CHECK-LABEL: func @conv_static(
// CHECK: return %c8
func.func @conv_static(%a: tensor<1x3x9x12xf32>, %b: tensor<8x3x3x3xf32>) -> index {
  %0 = fuse.conv2d %a, %b {strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, padding = array<i64: 1, 0, 1, 0>} : (tensor<1x3x9x12xf32>, tensor<8x3x3x3xf32>) -> tensor<1x8x?x?xf32>
  %dim = arith.constant 3 : index
  %size = tensor.dim %0, %dim : tensor<1x8x?x?xf32>
  return %size : index
}

// CHECK-LABEL: func @conv_height(
// CHECK: %[[HEIGHT:.*]] = tensor.dim %arg0, %c2
// CHECK: %[[SIZE:.*]] = affine.apply #[[$ROWS]]()[%[[HEIGHT]]]
// CHECK: return %[[SIZE]]
func.func @conv_height(%a: tensor<1x3x?x9xf32>, %b: tensor<8x3x3x3xf32>) -> index {
  %0 = fuse.conv2d %a, %b {strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, padding = array<i64: 1, 0, 1, 0>} : (tensor<1x3x?x9xf32>, tensor<8x3x3x3xf32>) -> tensor<1x8x?x5xf32>
  %dim = arith.constant 2 : index
  %size = tensor.dim %0, %dim : tensor<1x8x?x5xf32>
  return %size : index
}

// CHECK-LABEL: func @window(
// CHECK: return %arg1
func.func @window(%a: tensor<?xf32>, %b: index) -> index {
  %0 = fuse.window %a, %b {axes = array<i64: 0>, strides = array<i64: 1>, dilations = array<i64: 1>} : (tensor<?xf32>, index) -> tensor<?x3xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?x3xf32>
  return %size : index
}

// CHECK-LABEL: func @unranked_operand(
// CHECK: %[[SUM:.*]] = fuse.add
// CHECK: tensor.dim %[[SUM]]
func.func @unranked_operand(%a: tensor<*xf32>, %b: tensor<?xf32>) -> index {
  %0 = fuse.add %a, %b : (tensor<*xf32>, tensor<?xf32>) -> tensor<?xf32>
  %dim = arith.constant 0 : index
  %size = tensor.dim %0, %dim : tensor<?xf32>
  return %size : index
}
