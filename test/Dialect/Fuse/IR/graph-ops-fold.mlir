// RUN: fuse-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @identity_transpose(
// CHECK-NEXT: return %arg0
func.func @identity_transpose(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = fuse.transpose %a {permutation = array<i64: 0, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func @square_transpose(
// CHECK-NEXT: fuse.transpose
func.func @square_transpose(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func @identity_reshape(
// CHECK-NEXT: return %arg0
func.func @identity_reshape(%a: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = fuse.reshape %a : (tensor<?x2xf32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// CHECK-LABEL: func @reshape_with_sizes(
// CHECK-NEXT: fuse.reshape
func.func @reshape_with_sizes(%a: tensor<?x?xf32>, %b: index, %c: index) -> tensor<?x?xf32> {
  %0 = fuse.reshape %a, %b, %c : (tensor<?x?xf32>, index, index) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func @identity_cast(
// CHECK-NEXT: return %arg0
func.func @identity_cast(%a: tensor<2xi8>) -> tensor<2xi8> {
  %0 = fuse.cast %a : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: func @cast_of_sign(
// CHECK-NEXT: fuse.cast
func.func @cast_of_sign(%a: tensor<2xi8>) -> tensor<2xui8> {
  %0 = fuse.cast %a : (tensor<2xi8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

// CHECK-LABEL: func @inverse_transposes(
// CHECK-NEXT: return %arg0
func.func @inverse_transposes(%a: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 2, 0>} : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  %1 = fuse.transpose %0 {permutation = array<i64: 2, 0, 1>} : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return %1 : tensor<2x2x2xf32>
}

// CHECK-LABEL: func @repeated_transpose(
// CHECK-NEXT: fuse.transpose
// CHECK-NEXT: fuse.transpose
func.func @repeated_transpose(%a: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 2, 0>} : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 2, 0>} : (tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return %1 : tensor<2x2x2xf32>
}
