// RUN: fuse-opt %s --fuse-bufferize | FileCheck %s

// CHECK-LABEL: @view
// CHECK-NOT: linalg.copy
// CHECK: %[[VIEW:.*]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [3, 2, 2], strides: [4, 1, 6]
// CHECK: linalg.abs ins(%[[VIEW]]
func.func @view(%x: tensor<8x2xf32>) -> tensor<3x2x2xf32> {
  %0 = fuse.window %x {axes = array<i64: 0>, strides = array<i64: 2>, dilations = array<i64: 3>}
      : (tensor<8x2xf32>) -> tensor<3x2x2xf32>
  %empty = tensor.empty() : tensor<3x2x2xf32>
  %1 = linalg.abs ins(%0 : tensor<3x2x2xf32>) outs(%empty : tensor<3x2x2xf32>) -> tensor<3x2x2xf32>
  return %1 : tensor<3x2x2xf32>
}

// One store must not change two windows.
// CHECK-LABEL: @written
// CHECK: %[[VIEW:.*]] = memref.reinterpret_cast
// CHECK: linalg.copy ins(%[[VIEW]] : {{.*}} outs(%[[COPY:.*]] : memref<3x2xf32>)
// CHECK: memref.store {{.*}} %[[COPY]]
func.func @written(%value: f32, %i: index) -> tensor<3x2xf32> {
  %x = tensor.splat %value : tensor<4xf32>
  %0 = fuse.window %x {axes = array<i64: 0>, strides = array<i64: 1>, dilations = array<i64: 1>}
      : (tensor<4xf32>) -> tensor<3x2xf32>
  %1 = tensor.insert %value into %0[%i, %i] : tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
