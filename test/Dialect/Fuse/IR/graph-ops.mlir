// RUN: fuse-opt %s | fuse-opt | FileCheck %s
// RUN: fuse-opt %s --emit-bytecode | fuse-opt | FileCheck %s

// CHECK-LABEL: func @batch_broadcast(
// CHECK: fuse.matmul %arg0, %arg1 : (tensor<2x1x3x?xui8>, tensor<5x4x6xi8>) -> tensor<2x5x3x6xf32>
func.func @batch_broadcast(%a: tensor<2x1x3x?xui8>, %b: tensor<5x4x6xi8>) -> tensor<2x5x3x6xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x1x3x?xui8>, tensor<5x4x6xi8>) -> tensor<2x5x3x6xf32>
  return %0 : tensor<2x5x3x6xf32>
}

// CHECK-LABEL: func @unranked(
// CHECK: fuse.matmul %arg0, %arg1 : (tensor<*xf32>, tensor<4xf32>) -> tensor<*xf32>
func.func @unranked(%a: tensor<*xf32>, %b: tensor<4xf32>) -> tensor<*xf32> {
  %0 = fuse.matmul %a, %b : (tensor<*xf32>, tensor<4xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func @result_more_static(
// CHECK: fuse.add %arg0, %arg1 : (tensor<?x1xf16>, tensor<?xf16>) -> tensor<3x?xf16>
func.func @result_more_static(%a: tensor<?x1xf16>, %b: tensor<?xf16>) -> tensor<3x?xf16> {
  %0 = fuse.add %a, %b : (tensor<?x1xf16>, tensor<?xf16>) -> tensor<3x?xf16>
  return %0 : tensor<3x?xf16>
}

// CHECK-LABEL: func @compare(
// CHECK: fuse.compare le, %arg0, %arg1 : (tensor<4xi64>, tensor<i64>) -> tensor<4xi1>
func.func @compare(%a: tensor<4xi64>, %b: tensor<i64>) -> tensor<4xi1> {
  %0 = fuse.compare le, %a, %b : (tensor<4xi64>, tensor<i64>) -> tensor<4xi1>
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: func @select(
// CHECK: fuse.select %arg0, %arg1, %arg2 : (tensor<2x1xi1>, tensor<3xbf16>, tensor<bf16>) -> tensor<2x3xbf16>
func.func @select(%a: tensor<2x1xi1>, %b: tensor<3xbf16>, %c: tensor<bf16>) -> tensor<2x3xbf16> {
  %0 = fuse.select %a, %b, %c : (tensor<2x1xi1>, tensor<3xbf16>, tensor<bf16>) -> tensor<2x3xbf16>
  return %0 : tensor<2x3xbf16>
}

// CHECK-LABEL: func @transpose(
// CHECK: fuse.transpose %arg0 {permutation = array<i64: 2, 0, 1>} : (tensor<2x?x0xf64>) -> tensor<0x2x?xf64>
func.func @transpose(%a: tensor<2x?x0xf64>) -> tensor<0x2x?xf64> {
  %0 = fuse.transpose %a {permutation = array<i64: 2, 0, 1>} : (tensor<2x?x0xf64>) -> tensor<0x2x?xf64>
  return %0 : tensor<0x2x?xf64>
}

// CHECK-LABEL: func @reshape(
// CHECK: fuse.reshape %arg0, %arg1, %arg2 : (tensor<?xi1>, index, index) -> tensor<?x2x?xi1>
func.func @reshape(%a: tensor<?xi1>, %b: index, %c: index) -> tensor<?x2x?xi1> {
  %0 = fuse.reshape %a, %b, %c : (tensor<?xi1>, index, index) -> tensor<?x2x?xi1>
  return %0 : tensor<?x2x?xi1>
}
