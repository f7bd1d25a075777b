// RUN: fuse-opt %s --convert-linalg-to-fuse | FileCheck %s
// RUN: fuse-run %s --check --entry=nchw
// RUN: fuse-run %s --check --entry=nhwc_hwcf
// RUN: fuse-run %s --check --entry=nhwc_fhwc
// RUN: fuse-run %s --check --entry=grouped
// RUN: fuse-run %s --check --entry=depthwise_nhwc
// RUN: fuse-run %s --check --entry=depthwise_nchw
// RUN: fuse-run %s --check --entry=multiplier
// RUN: fuse-run %s --check --entry=one_dimension
// RUN: fuse-run %s --check --entry=dynamic --size=size0=9 --size=size1=3
// RUN: not fuse-run %s --entry=dynamic --size=size0=9 --size=size1=8 2>&1 | FileCheck %s --check-prefix=MISFIT
// MISFIT: error: {{.*}}size

// The padding moves behind the transpose, and an init of zeros vanishes.
// CHECK-LABEL: @nchw
// CHECK: %[[LAST:.*]] = linalg.transpose ins(%arg0 {{.*}} permutation = [0, 2, 3, 1]
// CHECK: %[[PAD:.*]] = tensor.pad %[[LAST]] low[0, 1, 2, 0] high[0, 1, 0, 0]
// CHECK: fuse.window %[[PAD]] {axes = array<i64: 1, 2>, dilations = array<i64: 1, 2>, strides = array<i64: 2, 1>}
// CHECK: fuse.gemm
// CHECK-NOT: extras
// CHECK: return
func.func @nchw(%x: tensor<2x3x7x8xf32>, %w: tensor<5x3x3x2xf32>) -> tensor<2x5x4x8xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 2] high[0, 0, 1, 0] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    %half = arith.constant 0.5 : f32
    tensor.yield %half : f32
  } : tensor<2x3x7x8xf32> to tensor<2x3x9x10xf32>
  %empty = tensor.empty() : tensor<2x5x4x8xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x5x4x8xf32>) -> tensor<2x5x4x8xf32>
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%padded, %w : tensor<2x3x9x10xf32>, tensor<5x3x3x2xf32>) outs(%init : tensor<2x5x4x8xf32>) -> tensor<2x5x4x8xf32>
  return %0 : tensor<2x5x4x8xf32>
}

// CHECK-LABEL: @nhwc_hwcf
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @nhwc_hwcf(%x: tensor<1x6x7x3xf32>, %w: tensor<3x2x3x5xf32>, %init: tensor<1x4x6x5xf32>) -> tensor<1x4x6x5xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x6x7x3xf32>, tensor<3x2x3x5xf32>)
      outs(%init : tensor<1x4x6x5xf32>) -> tensor<1x4x6x5xf32>
  return %0 : tensor<1x4x6x5xf32>
}

// CHECK-LABEL: @nhwc_fhwc
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @nhwc_fhwc(%x: tensor<1x6x7x3xf32>, %w: tensor<5x3x2x3xf32>, %init: tensor<1x4x6x5xf32>) -> tensor<1x4x6x5xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc ins(%x, %w : tensor<1x6x7x3xf32>, tensor<5x3x2x3xf32>)
      outs(%init : tensor<1x4x6x5xf32>) -> tensor<1x4x6x5xf32>
  return %0 : tensor<1x4x6x5xf32>
}

// CHECK-LABEL: @grouped
// CHECK: permutation = [0, 3, 4, 1, 2]
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @grouped(%x: tensor<1x2x3x6x7xf32>, %w: tensor<2x5x3x3x2xf32>, %init: tensor<1x2x5x4x6xf32>) -> tensor<1x2x5x4x6xf32> {
  %0 = linalg.conv_2d_ngchw_gfchw ins(%x, %w : tensor<1x2x3x6x7xf32>, tensor<2x5x3x3x2xf32>)
      outs(%init : tensor<1x2x5x4x6xf32>) -> tensor<1x2x5x4x6xf32>
  return %0 : tensor<1x2x5x4x6xf32>
}

// CHECK-LABEL: @depthwise_nhwc
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @depthwise_nhwc(%x: tensor<2x6x7x19xf32>, %w: tensor<3x2x19xf32>, %init: tensor<2x4x6x19xf32>) -> tensor<2x4x6x19xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %w : tensor<2x6x7x19xf32>, tensor<3x2x19xf32>)
      outs(%init : tensor<2x4x6x19xf32>) -> tensor<2x4x6x19xf32>
  return %0 : tensor<2x4x6x19xf32>
}

// CHECK-LABEL: @depthwise_nchw
// CHECK: permutation = [0, 2, 3, 1]
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @depthwise_nchw(%x: tensor<2x19x6x7xf32>, %w: tensor<19x3x2xf32>, %init: tensor<2x19x4x6xf32>) -> tensor<2x19x4x6xf32> {
  %0 = linalg.depthwise_conv_2d_nchw_chw ins(%x, %w : tensor<2x19x6x7xf32>, tensor<19x3x2xf32>)
      outs(%init : tensor<2x19x4x6xf32>) -> tensor<2x19x4x6xf32>
  return %0 : tensor<2x19x4x6xf32>
}

// CHECK-LABEL: @multiplier
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @multiplier(%x: tensor<2x6x7x19xf32>, %w: tensor<3x2x19x2xf32>, %init: tensor<2x4x6x19x2xf32>) -> tensor<2x4x6x19x2xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm ins(%x, %w : tensor<2x6x7x19xf32>, tensor<3x2x19x2xf32>)
      outs(%init : tensor<2x4x6x19x2xf32>) -> tensor<2x4x6x19x2xf32>
  return %0 : tensor<2x4x6x19x2xf32>
}

// CHECK-LABEL: @one_dimension
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @one_dimension(%x: tensor<6xf32>, %w: tensor<3xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.conv_1d ins(%x, %w : tensor<6xf32>, tensor<3xf32>)
      outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @dynamic
// CHECK: fuse.window %arg0
// CHECK: fuse.gemm {{.*}} extras(%arg2
func.func @dynamic(%x: tensor<1x?x7x3xf32>, %w: tensor<3x2x3x5xf32>, %init: tensor<1x?x6x5xf32>) -> tensor<1x?x6x5xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x?x7x3xf32>, tensor<3x2x3x5xf32>)
      outs(%init : tensor<1x?x6x5xf32>) -> tensor<1x?x6x5xf32>
  return %0 : tensor<1x?x6x5xf32>
}

// CHECK-LABEL: @pooling
// CHECK-NOT: fuse.
// CHECK: linalg.pooling_nhwc_sum
func.func @pooling(%x: tensor<1x4x4x3xf32>, %w: tensor<2x2xf32>, %init: tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32> {
  %0 = linalg.pooling_nhwc_sum ins(%x, %w : tensor<1x4x4x3xf32>, tensor<2x2xf32>)
      outs(%init : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %0 : tensor<1x3x3x3xf32>
}
