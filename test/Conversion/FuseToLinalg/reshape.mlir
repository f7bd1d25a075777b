// RUN: fuse-opt %s --convert-fuse-to-linalg --cse --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @identity(
// CHECK-NOT: {{tensor\.|cf.assert}}
// CHECK: return %arg0
func.func @identity(%a: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = fuse.reshape %a : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func @split(
// CHECK-NEXT: tensor.expand_shape %{{.*}} {{\[}}[0], [1, 2]]
// CHECK-NEXT: return
func.func @split(%a: tensor<2x32xf32>) -> tensor<2x4x8xf32> {
  %0 = fuse.reshape %a : (tensor<2x32xf32>) -> tensor<2x4x8xf32>
  return %0 : tensor<2x4x8xf32>
}

// CHECK-LABEL: func @merge(
// CHECK-NEXT: tensor.collapse_shape %{{.*}} {{\[}}[0, 1, 2, 3]]
// CHECK-NEXT: return
func.func @merge(%a: tensor<2x1x9x1xf32>) -> tensor<18xf32> {
  %0 = fuse.reshape %a : (tensor<2x1x9x1xf32>) -> tensor<18xf32>
  return %0 : tensor<18xf32>
}

// CHECK-LABEL: func @to_scalar(
// CHECK-NEXT: tensor.collapse_shape %{{.*}} []
func.func @to_scalar(%a: tensor<1x1xf32>) -> tensor<f32> {
  %0 = fuse.reshape %a : (tensor<1x1xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @from_scalar(
// CHECK-NEXT: tensor.expand_shape %{{.*}} []
func.func @from_scalar(%a: tensor<f32>) -> tensor<1x1xf32> {
  %0 = fuse.reshape %a : (tensor<f32>) -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: func @common_refinement(
// CHECK-NEXT: tensor.expand_shape %{{.*}} {{\[}}[0], [1, 2]] output_shape [4, 2, 3]
// CHECK-NEXT: tensor.collapse_shape %{{.*}} {{\[}}[0, 1], [2]]
func.func @common_refinement(%a: tensor<4x6xf32>) -> tensor<8x3xf32> {
  %0 = fuse.reshape %a : (tensor<4x6xf32>) -> tensor<8x3xf32>
  return %0 : tensor<8x3xf32>
}

// CHECK-LABEL: func @no_refinement(
// CHECK-NEXT: tensor.collapse_shape %{{.*}} {{\[}}[0], [1, 2], [3]]
// CHECK-NEXT: tensor.expand_shape %{{.*}} {{\[}}[0], [1, 2], [3]]
func.func @no_refinement(%a: tensor<5x2x3x7xf32>) -> tensor<5x3x2x7xf32> {
  %0 = fuse.reshape %a : (tensor<5x2x3x7xf32>) -> tensor<5x3x2x7xf32>
  return %0 : tensor<5x3x2x7xf32>
}

// CHECK-LABEL: func @no_elements(
// CHECK-NEXT: tensor.empty() : tensor<5x0xf32>
func.func @no_elements(%a: tensor<0x3xf32>) -> tensor<5x0xf32> {
  %0 = fuse.reshape %a : (tensor<0x3xf32>) -> tensor<5x0xf32>
  return %0 : tensor<5x0xf32>
}

// CHECK-LABEL: func @inferred(
// CHECK-NOT: cf.assert
// CHECK: tensor.collapse_shape %{{.*}} {{\[}}[0, 1], [2]]
// CHECK-NEXT: return
func.func @inferred(%a: tensor<?x?x8xf32>) -> tensor<?x8xf32> {
  %0 = fuse.reshape %a : (tensor<?x?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: func @may_not_divide(
// CHECK: %[[ROWS:.*]] = arith.divui %{{.*}}, %c8
// CHECK: cf.assert %{{.*}}, "a reshape changes the number of elements"
// CHECK: tensor.expand_shape %{{.*}} {{\[}}[0, 1], [2]] output_shape [%[[ROWS]], 2, 4]
func.func @may_not_divide(%a: tensor<?x4xf32>) -> tensor<?x8xf32> {
  %0 = fuse.reshape %a : (tensor<?x4xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}

// CHECK-LABEL: func @to_static(
// CHECK: cf.assert
// CHECK: tensor.cast %arg0 : tensor<?x8xf32> to tensor<4x8xf32>
func.func @to_static(%a: tensor<?x8xf32>) -> tensor<4x8xf32> {
  %0 = fuse.reshape %a : (tensor<?x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: func @given_sizes(
// CHECK: is negative
// CHECK: is negative
// CHECK: overflow
// CHECK: changes the number of elements
// CHECK: tensor.collapse_shape %{{.*}} {{\[}}[0, 1], [2]]
// CHECK: tensor.expand_shape %{{.*}} {{\[}}[0, 1], [2, 3]] output_shape [%arg1, %arg2, 4, 8]
func.func @given_sizes(%a: tensor<?x?x32xf32>, %b: index, %c: index) -> tensor<?x?x4x8xf32> {
  %0 = fuse.reshape %a, %b, %c : (tensor<?x?x32xf32>, index, index) -> tensor<?x?x4x8xf32>
  return %0 : tensor<?x?x4x8xf32>
}

// CHECK-LABEL: func @given_sizes_of_nothing(
// CHECK: changes the number of elements
// CHECK: tensor.empty(%arg1, %arg2)
func.func @given_sizes_of_nothing(%a: tensor<0xf32>, %b: index, %c: index) -> tensor<?x?xf32> {
  %0 = fuse.reshape %a, %b, %c : (tensor<0xf32>, index, index) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// The sizes are those of the input, though they are read before the relu.
// CHECK-LABEL: func @split_heads(
// CHECK-NOT: {{cf.assert|tensor.collapse_shape}}
// CHECK: tensor.expand_shape %{{.*}} {{\[}}[0], [1], [2, 3]]
// CHECK-NEXT: return
func.func @split_heads(%a: tensor<?x?x32xf32>) -> tensor<?x?x4x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %batch = tensor.dim %a, %c0 : tensor<?x?x32xf32>
  %rows = tensor.dim %a, %c1 : tensor<?x?x32xf32>
  %0 = fuse.relu %a : (tensor<?x?x32xf32>) -> tensor<?x?x32xf32>
  %1 = fuse.reshape %0, %batch, %rows : (tensor<?x?x32xf32>, index, index) -> tensor<?x?x4x8xf32>
  return %1 : tensor<?x?x4x8xf32>
}

// CHECK-LABEL: func @weight_is_not_copied(
// CHECK-NEXT: arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
// CHECK-NEXT: tensor.expand_shape
func.func @weight_is_not_copied() -> tensor<2x2xi32> {
  %w = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %0 = fuse.reshape %w : (tensor<4xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}
