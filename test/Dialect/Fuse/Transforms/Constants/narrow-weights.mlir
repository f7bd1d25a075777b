// RUN: %{fill}0 %s | fuse-opt --convert-fuse-to-linalg --fuse-fold-constants --mlir-elide-elementsattrs-if-larger=4 \
// RUN:   | FileCheck %s

// CHECK-LABEL: func @never_widened(
// CHECK: arith.constant {{.*}} : tensor<2048xi8>
// CHECK: linalg.generic
func.func @never_widened() -> tensor<2048xi16> {
  %a = arith.constant dense<"0xBITS8<2048>"> : tensor<2048xi8>
  %0 = fuse.cast %a : (tensor<2048xi8>) -> tensor<2048xi16>
  return %0 : tensor<2048xi16>
}

// CHECK-LABEL: func @narrowed(
// CHECK-NEXT: arith.constant {{.*}} : tensor<2048xi4>
// CHECK-NEXT: return
func.func @narrowed() -> tensor<2048xi4> {
  %a = arith.constant dense<"0xRANDOM<2048>"> : tensor<2048xf32>
  %step = arith.constant dense<0.0625> : tensor<f32>
  %0 = fuse.quantize %a, %step : (tensor<2048xf32>, tensor<f32>) -> tensor<2048xi4>
  return %0 : tensor<2048xi4>
}
