// RUN: fuse-opt %s --fuse-optimize | FileCheck %s --implicit-check-not=linalg.generic
// RUN: fuse-opt %s --fuse-optimize --fuse-bufferize | FileCheck %s --check-prefix=MEMORY --implicit-check-not=linalg.copy
// RUN: fuse-run %s --check --entry=residual --size=size0=2 --size=size1=5 --size=size2=9
// RUN: fuse-run %s --check --entry=bottleneck
// RUN: fuse-run %s --check --entry=pointwise

!image = tensor<?x6x?x?xf32>
!filters = tensor<6x6x3x3xf32>

// The image is transposed once. The value that skips a layer is read from the
// middle of its padding.
// CHECK-LABEL: @residual
// CHECK: linalg.generic
// CHECK: %[[FIRST:.*]] = fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<?x?x?x6xf32>)
// CHECK: tensor.pad %[[FIRST]]
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<?x?x?x6xf32>)
// CHECK: fuse.gemm {{.*}} extras(%[[FIRST]] : {{.*}} outs(%{{[^ ]*}} : tensor<?x6x?x?xf32>)
// MEMORY-LABEL: @residual
// MEMORY-COUNT-4: memref.alloc
// MEMORY-NOT: memref.alloc
func.func @residual(%x: !image, %u: !filters, %v: !filters, %w: !filters) -> !image {
  %0 = fuse.conv2d %x, %u {padding = array<i64: 1, 1, 1, 1>} : (!image, !filters) -> !image
  %1 = fuse.relu %0 : (!image) -> !image
  %2 = fuse.conv2d %1, %v {padding = array<i64: 1, 1, 1, 1>} : (!image, !filters) -> !image
  %3 = fuse.relu %2 : (!image) -> !image
  %4 = fuse.conv2d %3, %w {padding = array<i64: 1, 1, 1, 1>} : (!image, !filters) -> !image
  %5 = fuse.add %4, %1 : (!image, !image) -> !image
  return %5 : !image
}

!narrow = tensor<1x4x5x7xf32>
!wide = tensor<1x20x5x7xf32>

// Channels stay last around pointwise layers too.
// CHECK-LABEL: @bottleneck
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x5x7x20xf32>)
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x5x7x20xf32>)
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x4x35xf32>)
// MEMORY-LABEL: @bottleneck
func.func @bottleneck(%x: !narrow, %up: tensor<20x4x1x1xf32>, %each: tensor<20x1x3x3xf32>,
                      %down: tensor<4x20x1x1xf32>) -> !narrow {
  %0 = fuse.conv2d %x, %up : (!narrow, tensor<20x4x1x1xf32>) -> !wide
  %1 = fuse.conv2d %0, %each {padding = array<i64: 1, 1, 1, 1>, groups = 20} : (!wide, tensor<20x1x3x3xf32>) -> !wide
  %2 = fuse.relu %1 : (!wide) -> !wide
  %3 = fuse.conv2d %2, %down : (!wide, tensor<4x20x1x1xf32>) -> !narrow
  %4 = fuse.add %3, %x : (!narrow, !narrow) -> !narrow
  return %4 : !narrow
}

// A value that is also returned keeps its layout, and nothing is copied.
// CHECK-LABEL: @pointwise
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x20x35xf32>)
// CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x4x35xf32>)
func.func @pointwise(%x: !narrow, %up: tensor<20x4x1x1xf32>, %down: tensor<4x20x1x1xf32>) -> (!wide, !narrow) {
  %0 = fuse.conv2d %x, %up : (!narrow, tensor<20x4x1x1xf32>) -> !wide
  %1 = fuse.conv2d %0, %down : (!wide, tensor<4x20x1x1xf32>) -> !narrow
  return %0, %1 : !wide, !narrow
}

// RUN: fuse-compile %s --entry=residual --explain -o %t.o 2>&1 | FileCheck %s --check-prefix=EXPLAIN --implicit-check-not=linalg.fill
// EXPLAIN: did not fold this transpose: no kernel computes its source, and padding or windows need its result
// EXPLAIN: tuned kernel, {{.*}} for each step of the sum's other loops
