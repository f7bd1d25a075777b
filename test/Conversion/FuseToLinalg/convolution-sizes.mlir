// RUN: fuse-run %s --check --entry=dynamic --size=size0=4 --size=size1=3 | FileCheck %s --check-prefix=FITS
// FITS: tensor<1x6x1x6xf32>
// RUN: not fuse-run %s --entry=dynamic --size=size0=4 --size=size1=2 2>&1 | FileCheck %s --check-prefix=MISFIT
// RUN: not fuse-run %s --entry=dynamic --size=size0=5 --size=size1=3 2>&1 | FileCheck %s --check-prefix=MISFIT
// RUN: not fuse-run %s --entry=dynamic --size=size0=6 --size=size1=3 2>&1 | FileCheck %s --check-prefix=MISFIT
// MISFIT: error: {{.*}}size
func.func @dynamic(%x: tensor<1x?x?x8xf32>, %w: tensor<6x2x3x3xf32>) -> tensor<1x6x?x6xf32> {
  %0 = fuse.conv2d %x, %w {groups = 2} : (tensor<1x?x?x8xf32>, tensor<6x2x3x3xf32>) -> tensor<1x6x?x6xf32>
  return %0 : tensor<1x6x?x6xf32>
}

// RUN: fuse-run %s --check --entry=empty | FileCheck %s --check-prefix=EMPTY
// EMPTY: tensor<1x6x0x8xf32> = []
func.func @empty(%x: tensor<1x2x0x8xf32>, %w: tensor<6x2x3x3xf32>) -> tensor<1x6x0x8xf32> {
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>}
      : (tensor<1x2x0x8xf32>, tensor<6x2x3x3xf32>) -> tensor<1x6x0x8xf32>
  return %0 : tensor<1x6x0x8xf32>
}
