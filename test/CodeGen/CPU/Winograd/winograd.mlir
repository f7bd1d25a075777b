// RUN: %{fill}12 %s > %t.mlir
// DEFINE: %{run} = fuse-run %t.mlir --conv=winograd --check --explain --entry
// FOUR: convolves as Winograd's F(4x4, 3x3)
// TWO: convolves as Winograd's F(2x2, 3x3)

// The tiles overhang on both sides, and the epilogue has an extra of each kind.
// RUN: %{run}=residual --threads=1 2>&1 | FileCheck %s --check-prefix=FOUR
// RUN: %{run}=residual --threads=3 --output=%t.npy 2>&1 | FileCheck %s --check-prefix=FOUR
// RUN: fuse-run %t.mlir --entry=residual --conv=winograd --threads=16 --expect=%t.npy --tolerance=0
// RUN: %if qemu %{ %{run}=residual %arm --features=+sve %{sve-256} 2>&1 | FileCheck %s --check-prefix=FOUR %}
// RUN: fuse-compile %t.mlir --entry=residual --explain -o %t.o 2>&1 | FileCheck %s --check-prefix=HINT
// HINT: --conv=winograd would multiply less here
// HINT: for each step of the sum's other loops
// RUN: fuse-compile %t.mlir --entry=residual --conv=winograd --explain %arm --features=+sme -o %t.o 2>&1 | FileCheck %s --check-prefix=MATRIX
// MATRIX: convolves directly: the matrix unit multiplies faster
!image = tensor<2x48x23x18xf32>
func.func @residual(%x: !image, %bias: tensor<48x1x1xf32>) -> !image {
  %w = arith.constant dense<"0xRANDOM<20736>"> : tensor<48x48x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>} : (!image, tensor<48x48x3x3xf32>) -> !image
  %1 = fuse.add %0, %bias : (!image, tensor<48x1x1xf32>) -> !image
  %2 = fuse.add %1, %x : (!image, !image) -> !image
  return %2 : !image
}

// RUN: %{run}=dynamic --size=size0=2 --size=size1=3 --size=size2=29 2>&1 | FileCheck %s --check-prefix=FOUR
// RUN: %{run}=dynamic --size=size0=1 --size=size1=14 --size=size2=3
// RUN: %{run}=dynamic --size=size0=0
func.func @dynamic(%x: tensor<?x32x?x?xf32>) -> tensor<?x41x?x?xf32> {
  %w = arith.constant dense<"0xRANDOM<11808>"> : tensor<41x32x3x3xf32>
  %0 = fuse.conv2d %x, %w : (tensor<?x32x?x?xf32>, tensor<41x32x3x3xf32>) -> tensor<?x41x?x?xf32>
  return %0 : tensor<?x41x?x?xf32>
}

// RUN: %if host-haswell %{ %{run}=flat --cpu=haswell 2>&1 | FileCheck %s --check-prefix=TWO %}
func.func @flat(%x: tensor<1x96x2x64xf32>) -> tensor<1x96x2x64xf32> {
  %w = arith.constant dense<"0xRANDOM<82944>"> : tensor<96x96x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>} : (tensor<1x96x2x64xf32>, tensor<96x96x3x3xf32>) -> tensor<1x96x2x64xf32>
  return %0 : tensor<1x96x2x64xf32>
}

// RUN: %{run}=others 2>&1 | FileCheck %s --check-prefix=DIRECT --implicit-check-not="convolves as"
// DIRECT: convolves directly: its weights are not constant
// DIRECT: convolves directly: it has groups
// DIRECT: convolves directly: the transforms, and reading their larger weights, would take the gain
!small = tensor<1x4x8x8xf32>
!filters = tensor<4x4x3x3xf32>
func.func @others(%x: !small, %given: !filters) -> tensor<1x4x3x3xf32> {
  %w = arith.constant dense<"0xRANDOM<144>"> : !filters
  %halves = arith.constant dense<"0xRANDOM<72>"> : tensor<4x2x3x3xf32>
  %0 = fuse.conv2d %x, %given {padding = array<i64: 1, 1, 1, 1>} : (!small, !filters) -> !small
  %1 = fuse.conv2d %0, %halves {padding = array<i64: 1, 1, 1, 1>, groups = 2} : (!small, tensor<4x2x3x3xf32>) -> !small
  %2 = fuse.conv2d %1, %w {padding = array<i64: 1, 1, 1, 1>} : (!small, !filters) -> !small
  %3 = fuse.conv2d %2, %w {strides = array<i64: 2, 2>} : (!small, !filters) -> tensor<1x4x3x3xf32>
  return %3 : tensor<1x4x3x3xf32>
}

// RUN: not fuse-compile %t.mlir --entry=flat --conv=fft -o %t.o 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: --conv can be direct or winograd, but not 'fft'
