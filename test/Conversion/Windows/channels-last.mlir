// RUN: fuse-opt %s --fuse-channels-last | FileCheck %s
// RUN: fuse-opt %s --fuse-optimize --fuse-bufferize | FileCheck %s --check-prefix=WHOLE
// RUN: fuse-run %s --check --entry=padded --size=size0=2
// RUN: fuse-run %s --check --entry=padded --size=size0=0
// RUN: fuse-run %s --check --entry=few_channels
// RUN: fuse-run %s --check --entry=network
// RUN: fuse-run %s --check --entry=gap

// CHECK-LABEL: @padded
// CHECK:      linalg.transpose ins(%arg0 {{.*}} permutation = [0, 2, 3, 1]
// CHECK:      tensor.pad %{{.*}} low[0, 1, 0, 0] high[0, 1, 2, 0]
// CHECK:      linalg.fill {{.*}} -> tensor<?x5x5x9xf32>
// CHECK:      linalg.generic
// CHECK:        arith.maximumf
// CHECK:      linalg.transpose {{.*}} permutation = [0, 3, 1, 2]
func.func @padded(%x: tensor<?x9x9x9xf32>) -> tensor<?x9x5x5xf32> {
  %c0 = arith.constant 0 : index
  %low = arith.constant 0xFF800000 : f32
  %0 = tensor.pad %x low[0, 0, 1, 0] high[0, 0, 1, 2] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %low : f32
  } : tensor<?x9x9x9xf32> to tensor<?x9x11x11xf32>
  %batch = tensor.dim %x, %c0 : tensor<?x9x9x9xf32>
  %empty = tensor.empty(%batch) : tensor<?x9x5x5xf32>
  %init = linalg.fill ins(%low : f32) outs(%empty : tensor<?x9x5x5xf32>) -> tensor<?x9x5x5xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>} ins(%0, %window : tensor<?x9x11x11xf32>, tensor<3x3xf32>) outs(%init : tensor<?x9x5x5xf32>) -> tensor<?x9x5x5xf32>
  return %1 : tensor<?x9x5x5xf32>
}

// CHECK-LABEL: @few_channels
// CHECK-NOT:  linalg.transpose
// CHECK:      linalg.pooling_nchw_sum
func.func @few_channels(%x: tensor<1x3x9x21xf32>, %init: tensor<1x3x8x20xf32>) -> tensor<1x3x8x20xf32> {
  %window = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nchw_sum ins(%x, %window : tensor<1x3x9x21xf32>, tensor<2x2xf32>) outs(%init : tensor<1x3x8x20xf32>) -> tensor<1x3x8x20xf32>
  return %0 : tensor<1x3x8x20xf32>
}

// Two convolutions write their halves of the image that is pooled, and the last
// reads the result as it is.
// CHECK-LABEL: @network
// CHECK:      tensor.concat dim(3)
// WHOLE-LABEL: @network
// WHOLE:      fuse.gemm
// WHOLE-NOT:  linalg.{{copy|generic}}
// WHOLE:      fuse.gemm
// WHOLE-NOT:  linalg.{{copy|generic}}
// WHOLE:      linalg.generic {{.*}} "reduction"
// WHOLE-NOT:  linalg.{{copy|generic}}
// WHOLE:      fuse.gemm
// WHOLE-NOT:  linalg.{{copy|generic}}
// WHOLE:      return
func.func @network(%x: tensor<1x4x8x8xf32>, %u: tensor<8x4x1x1xf32>, %v: tensor<8x4x3x3xf32>, %w: tensor<5x16x1x1xf32>) -> tensor<1x5x4x4xf32> {
  %0 = fuse.conv2d %x, %u : (tensor<1x4x8x8xf32>, tensor<8x4x1x1xf32>) -> tensor<1x8x8x8xf32>
  %1 = fuse.conv2d %x, %v {padding = array<i64: 1, 1, 1, 1>} : (tensor<1x4x8x8xf32>, tensor<8x4x3x3xf32>) -> tensor<1x8x8x8xf32>
  %whole = tensor.empty() : tensor<1x16x8x8xf32>
  %2 = tensor.insert_slice %0 into %whole[0, 0, 0, 0] [1, 8, 8, 8] [1, 1, 1, 1] : tensor<1x8x8x8xf32> into tensor<1x16x8x8xf32>
  %3 = tensor.insert_slice %1 into %2[0, 8, 0, 0] [1, 8, 8, 8] [1, 1, 1, 1] : tensor<1x8x8x8xf32> into tensor<1x16x8x8xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<1x16x4x4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x16x4x4xf32>) -> tensor<1x16x4x4xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %4 = linalg.pooling_nchw_sum {strides = dense<2> : vector<2xi64>} ins(%3, %window : tensor<1x16x8x8xf32>, tensor<2x2xf32>) outs(%init : tensor<1x16x4x4xf32>) -> tensor<1x16x4x4xf32>
  %5 = fuse.conv2d %4, %w : (tensor<1x16x4x4xf32>, tensor<5x16x1x1xf32>) -> tensor<1x5x4x4xf32>
  return %5 : tensor<1x5x4x4xf32>
}

// CHECK-LABEL: @gap
// CHECK-NOT:  tensor.concat
// CHECK:      return
func.func @gap(%whole: tensor<9xf32>, %x: tensor<4xf32>) -> tensor<9xf32> {
  %0 = tensor.insert_slice %x into %whole[0] [4] [1] : tensor<4xf32> into tensor<9xf32>
  %1 = tensor.insert_slice %x into %0[5] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %1 : tensor<9xf32>
}
