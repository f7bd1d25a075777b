// RUN: fuse-opt %s --inline --split-input-file | FileCheck %s --implicit-check-not=call

// CHECK-LABEL: func @graph(
// CHECK-NEXT: %[[PRODUCT:.*]] = fuse.matmul %arg0, %arg0
// CHECK-NEXT: %[[RESULT:.*]] = fuse.softmax %[[PRODUCT]]
// CHECK-NEXT: return %[[RESULT]]
func.func @graph(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = call @layer(%a, %a) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func private @layer(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = fuse.matmul %a, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = fuse.softmax %0 {axis = 1} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: func @gemm(
// CHECK: %[[RESULT:.*]] = fuse.gemm {{.*}} ins(%arg0, %arg0
// CHECK: %[[EXP:.*]] = math.exp
// CHECK-NEXT: fuse.yield %[[EXP]]
// CHECK: return %[[RESULT]]
func.func @gemm(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = call @square(%a) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

func.func private @square(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %empty = tensor.empty() : tensor<4x4xf32>
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) {
  ^bb0(%sum: f32):
    %1 = math.exp %sum : f32
    fuse.yield %1 : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

// A composite moves whole, and its decomposition stays.
// CHECK-LABEL: func @composite(
// CHECK-NEXT: %[[RESULT:.*]] = fuse.composite "lib.relu" %arg0 {decomposition = @relu}
// CHECK-NEXT: return %[[RESULT]]
// CHECK: func private @relu(
func.func @composite(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = call @wrapper(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

func.func private @wrapper(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = fuse.composite "lib.relu" %a {decomposition = @relu} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

func.func private @relu(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = fuse.relu %a : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
