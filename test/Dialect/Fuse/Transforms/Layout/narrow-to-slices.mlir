// RUN: fuse-opt %s --convert-fuse-to-linalg --convert-linalg-to-fuse --fuse-insert-size-checks --fuse-narrow-to-slices | FileCheck %s
// RUN: echo last_row positions used_whole two_rows summed each_trip same_row epilogue | xargs -n1 fuse-run %s --check --entry

!x = tensor<?x8xf32>
!row = tensor<1x8xf32>

// CHECK-LABEL: @last_row
// CHECK: fuse.gemm {{.*}} ins({{.*}} : tensor<1x8xf32>, tensor<8x8xf32>)
// CHECK-NOT: outs({{.*}}?
// CHECK: return
func.func @last_row(%x: !x, %w: tensor<8x8xf32>) -> !row {
  %0 = fuse.matmul %x, %w : (!x, tensor<8x8xf32>) -> !x
  %1 = fuse.softmax %0 {axis = 1} : (!x) -> !x
  %2 = fuse.add %0, %1 : (!x, !x) -> !x
  %3 = tensor.extract_slice %2[15, 0] [1, 8] [1, 1] : !x to !row
  return %3 : !row
}

// CHECK-LABEL: @positions
// CHECK: outs({{.*}} : tensor<3xindex>)
// CHECK: tensor.expand_shape {{.*}} tensor<3xi64> into tensor<3x1xi64>
func.func @positions(%x: !x) -> tensor<3x1xi64> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !x
  %empty = tensor.empty(%n) : tensor<?xindex>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<?xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<?xindex>
  %1 = arith.index_cast %0 : tensor<?xindex> to tensor<?xi64>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [%n, 1] : tensor<?xi64> into tensor<?x1xi64>
  %3 = tensor.extract_slice %2[5, 0] [3, 1] [1, 1] : tensor<?x1xi64> to tensor<3x1xi64>
  return %3 : tensor<3x1xi64>
}

// CHECK-LABEL: @used_whole
// CHECK: outs({{.*}} : tensor<?x8xf32>)
// CHECK-NOT: linalg.generic
func.func @used_whole(%x: !x) -> (!x, !row) {
  %0 = fuse.exp %x : (!x) -> !x
  %1 = tensor.extract_slice %0[0, 0] [1, 8] [1, 1] : !x to !row
  return %0, %1 : !x, !row
}

// CHECK-LABEL: @two_rows
// CHECK: outs({{.*}} : tensor<?x8xf32>)
func.func @two_rows(%x: !x) -> (!row, !row) {
  %0 = fuse.exp %x : (!x) -> !x
  %1 = tensor.extract_slice %0[0, 0] [1, 8] [1, 1] : !x to !row
  %2 = tensor.extract_slice %0[1, 0] [1, 8] [1, 1] : !x to !row
  return %1, %2 : !row, !row
}

// CHECK-LABEL: @summed
// CHECK: math.exp
// CHECK: -> (tensor<?x8xf32>, tensor<1x8xf32>)
// CHECK: arith.mulf
// CHECK: -> tensor<1x8xf32>
func.func @summed(%x: !x) -> !row {
  %0 = fuse.softmax %x {axis = 0} : (!x) -> !x
  %1 = tensor.extract_slice %0[2, 0] [1, 8] [1, 1] : !x to !row
  return %1 : !row
}

// CHECK-LABEL: @each_trip
// CHECK: scf.for
// CHECK: math.tanh
func.func @each_trip(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %e = fuse.tanh %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %x) -> tensor<4x8xf32> {
    %row = tensor.extract_slice %e[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to !row
    %next = tensor.insert_slice %row into %all[%i, 0] [1, 8] [1, 1] : !row into tensor<4x8xf32>
    scf.yield %next : tensor<4x8xf32>
  }
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @same_row
// CHECK: math.tanh
// CHECK: scf.for
func.func @same_row(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %e = fuse.tanh %x : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %x) -> tensor<4x8xf32> {
    %row = tensor.extract_slice %e[%c1, 0] [1, 8] [1, 1] : tensor<4x8xf32> to !row
    %next = tensor.insert_slice %row into %all[%i, 0] [1, 8] [1, 1] : !row into tensor<4x8xf32>
    scf.yield %next : tensor<4x8xf32>
  }
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @epilogue
// CHECK: math.tanh
// CHECK: scf.for
func.func @epilogue(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %p = fuse.matmul %x, %w : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
  %e = fuse.tanh %p : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %x) -> tensor<4x8xf32> {
    %row = tensor.extract_slice %e[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to !row
    %next = tensor.insert_slice %row into %all[%i, 0] [1, 8] [1, 1] : !row into tensor<4x8xf32>
    scf.yield %next : tensor<4x8xf32>
  }
  return %y : tensor<4x8xf32>
}
