// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: echo rotated interleaved two_tensors uneven returned | xargs -n1 fuse-run %s --check --entry

!x = tensor<5x40xf32>
!half = tensor<5x20xf32>

// CHECK-LABEL: @rotated(
//   CHECK-NOT: tensor.concat
//       CHECK: linalg.generic {{.*}} outs({{.*}} : tensor<5x2x20xf32>)
//   CHECK-NOT: {{linalg.generic|tensor.concat}}
func.func @rotated(%x: !x, %cos: !x, %sin: !x) -> !x {
  %low = tensor.extract_slice %x[0, 0] [5, 20] [1, 1] : !x to !half
  %high = tensor.extract_slice %x[0, 20] [5, 20] [1, 1] : !x to !half
  %minus = fuse.neg %high : (!half) -> !half
  %swapped = tensor.concat dim(1) %minus, %low : (!half, !half) -> !x
  %0 = fuse.mul %x, %cos : (!x, !x) -> !x
  %1 = fuse.mul %swapped, %sin : (!x, !x) -> !x
  %2 = fuse.add %0, %1 : (!x, !x) -> !x
  return %2 : !x
}

// CHECK-LABEL: @interleaved(
//   CHECK-NOT: tensor.concat
//       CHECK: linalg.generic
//   CHECK-NOT: {{linalg.generic|tensor.concat}}
func.func @interleaved(%x: !x, %sin: !x) -> !x {
  %even = tensor.extract_slice %x[0, 0] [5, 20] [1, 2] : !x to !half
  %odd = tensor.extract_slice %x[0, 1] [5, 20] [1, 2] : !x to !half
  %minus = fuse.neg %odd : (!half) -> !half
  %first = fuse.reshape %minus : (!half) -> tensor<5x20x1xf32>
  %second = fuse.reshape %even : (!half) -> tensor<5x20x1xf32>
  %pairs = tensor.concat dim(2) %first, %second : (tensor<5x20x1xf32>, tensor<5x20x1xf32>) -> tensor<5x20x2xf32>
  %swapped = fuse.reshape %pairs : (tensor<5x20x2xf32>) -> !x
  %0 = fuse.mul %swapped, %sin : (!x, !x) -> !x
  return %0 : !x
}

// CHECK-LABEL: @two_tensors(
//       CHECK: tensor.concat
func.func @two_tensors(%a: !half, %b: !half) -> !x {
  %0 = tensor.concat dim(1) %a, %b : (!half, !half) -> !x
  %1 = fuse.exp %0 : (!x) -> !x
  return %1 : !x
}

// CHECK-LABEL: @uneven(
//       CHECK: tensor.concat
func.func @uneven(%x: !x) -> !x {
  %low = tensor.extract_slice %x[0, 0] [5, 10] [1, 1] : !x to tensor<5x10xf32>
  %high = tensor.extract_slice %x[0, 10] [5, 30] [1, 1] : !x to tensor<5x30xf32>
  %0 = tensor.concat dim(1) %high, %low : (tensor<5x30xf32>, tensor<5x10xf32>) -> !x
  %1 = fuse.exp %0 : (!x) -> !x
  return %1 : !x
}

// CHECK-LABEL: @returned(
//       CHECK: tensor.concat
func.func @returned(%x: !x) -> (!x, !x) {
  %low = tensor.extract_slice %x[0, 0] [5, 20] [1, 1] : !x to !half
  %high = tensor.extract_slice %x[0, 20] [5, 20] [1, 1] : !x to !half
  %0 = tensor.concat dim(1) %high, %low : (!half, !half) -> !x
  %1 = fuse.exp %0 : (!x) -> !x
  return %0, %1 : !x, !x
}
