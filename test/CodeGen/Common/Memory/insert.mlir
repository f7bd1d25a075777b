// RUN: fuse-opt %s --fuse-optimize --fuse-bufferize | FileCheck %s
// RUN: echo in_place reshaped shifted read_again | xargs -n1 fuse-run %s --check --entry

!whole = tensor<6x40xf32>
!part = tensor<5x20xf32>

// CHECK-LABEL: @in_place
//       CHECK: memref.alloc
//   CHECK-NOT: {{memref.alloc|linalg.copy}}
//       CHECK: return
func.func @in_place(%x: !whole, %y: !part) -> !whole {
  %0 = fuse.neg %x : (!whole) -> !whole
  %1 = fuse.exp %y : (!part) -> !part
  %2 = tensor.insert_slice %1 into %0[1, 3] [5, 20] [1, 1] : !part into !whole
  return %2 : !whole
}

// CHECK-LABEL: @reshaped
//       CHECK: memref.alloc
//   CHECK-NOT: {{memref.alloc|linalg.copy}}
//       CHECK: return
func.func @reshaped(%x: !whole, %a: tensor<5x1x10xf32>, %b: tensor<2x1xf32>) -> !whole {
  %0 = fuse.mul %a, %b : (tensor<5x1x10xf32>, tensor<2x1xf32>) -> tensor<5x2x10xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<5x2x10xf32> into !part
  %2 = fuse.neg %x : (!whole) -> !whole
  %3 = tensor.insert_slice %1 into %2[1, 3] [5, 20] [1, 1] : !part into !whole
  return %3 : !whole
}

// The kernel reads what it would overwrite.
// CHECK-LABEL: @shifted
//       CHECK: linalg.copy
func.func @shifted(%x: !whole) -> !whole {
  %0 = fuse.neg %x : (!whole) -> !whole
  %1 = tensor.extract_slice %0[0, 0] [5, 20] [1, 1] : !whole to !part
  %2 = fuse.exp %1 : (!part) -> !part
  %3 = tensor.insert_slice %2 into %0[1, 3] [5, 20] [1, 1] : !part into !whole
  return %3 : !whole
}

// CHECK-LABEL: @read_again
//       CHECK: linalg.copy
func.func @read_again(%x: !whole, %y: !part) -> (!whole, !part) {
  %0 = fuse.neg %x : (!whole) -> !whole
  %1 = fuse.exp %y : (!part) -> !part
  %2 = tensor.insert_slice %1 into %0[1, 3] [5, 20] [1, 1] : !part into !whole
  return %2, %1 : !whole, !part
}
