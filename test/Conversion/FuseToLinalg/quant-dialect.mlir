// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-optimize | FileCheck %s
// RUN: sed '/^\/\/ -----/,$d' %s > %t.mlir
// RUN: fuse-run %t.mlir --check --entry=product
// RUN: fuse-run %t.mlir --check --entry=blocks

!x = !quant.uniform<u8:f32, 0.0078125:128>
!w = !quant.uniform<i8<-127:127>:f32:1, {0.00390625, 0.015625:2}>

// CHECK-LABEL: func @product
//   CHECK-NOT: quant.
//       CHECK: fuse.gemm {{.*}} tensor<3x8xi8>, tensor<8x2xi8>)
//   CHECK-NOT: quant.
func.func @product(%x: tensor<3x8xf32>, %w: tensor<8x2xf32>) -> tensor<3x2xf32> {
  %0 = quant.qcast %x : tensor<3x8xf32> to tensor<3x8x!x>
  %1 = quant.dcast %0 : tensor<3x8x!x> to tensor<3x8xf32>
  %2 = quant.qcast %w : tensor<8x2xf32> to tensor<8x2x!w>
  %3 = quant.dcast %2 : tensor<8x2x!w> to tensor<8x2xf32>
  %y = fuse.matmul %1, %3 : (tensor<3x8xf32>, tensor<8x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

!b = !quant.uniform<i4:f32:{0:4, 1:1}, {{0.5, 0.25:1}, {2.0:-3, 1.0}}>

// CHECK-LABEL: func @blocks
//       CHECK: fuse.gemm {{.*}} tensor<2x4x2xi4>)
func.func @blocks(%x: tensor<3x8xf32>, %q: tensor<8x2xi4>) -> tensor<3x2xf32> {
  %0 = quant.scast %q : tensor<8x2xi4> to tensor<8x2x!b>
  %w = quant.dcast %0 : tensor<8x2x!b> to tensor<8x2xf32>
  %y = fuse.matmul %x, %w : (tensor<3x8xf32>, tensor<8x2xf32>) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

func.func @three_bits(%x: tensor<4xf32>) -> tensor<4x!quant.uniform<i3:f32, 0.5>> {
  // expected-error @below {{only uniform types of 2, 4, 8 and 16 bits can}}
  %0 = quant.qcast %x : tensor<4xf32> to tensor<4x!quant.uniform<i3:f32, 0.5>>
  return %0 : tensor<4x!quant.uniform<i3:f32, 0.5>>
}
