// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-insert-size-checks --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @static(
// CHECK-NOT: cf.assert
func.func @static(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: func @one_dynamic_size(
// CHECK-NOT: cf.assert
func.func @one_dynamic_size(%a: tensor<?x3xf32>, %b: tensor<3x4xf32>) -> tensor<?x4xf32> {
  %0 = fuse.matmul %a, %b : (tensor<?x3xf32>, tensor<3x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// CHECK-LABEL: func @contracted(
// CHECK-DAG: %[[A:.*]] = tensor.dim %arg0, %c1
// CHECK-DAG: %[[B:.*]] = tensor.dim %arg1, %c0
// CHECK: %[[OK:.*]] = arith.cmpi eq, %[[B]], %[[A]]
// CHECK-NEXT: cf.assert %[[OK]], "dimension 0 of operand #1 has the wrong size"
// CHECK-NEXT: fuse.gemm
func.func @contracted(%a: tensor<2x?xf32>, %b: tensor<?x4xf32>) -> tensor<2x4xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x?xf32>, tensor<?x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CHECK-LABEL: func @against_static(
// CHECK: arith.cmpi eq, %dim, %c8
// CHECK-NEXT: cf.assert
func.func @against_static(%a: tensor<?xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = fuse.add %a, %b : (tensor<?xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @broadcast(
// CHECK-NOT: cf.assert
func.func @broadcast(%a: tensor<?xf32>, %b: tensor<1xf32>) -> tensor<?xf32> {
  %0 = fuse.add %a, %b : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @result_more_static(
// CHECK: arith.cmpi eq, %dim, %c4
func.func @result_more_static(%a: tensor<?xf32>) -> tensor<4xf32> {
  %0 = fuse.neg %a : (tensor<?xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// A check in a branch does not hold after it. One before an op holds for the next.
// CHECK-LABEL: func @once_for_each_block(
// CHECK: scf.if
// CHECK: cf.assert
// CHECK: } else {
// CHECK: cf.assert
// CHECK-NOT: cf.assert
func.func @once_for_each_block(%if: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = scf.if %if -> tensor<?xf32> {
    %1 = fuse.add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %a : tensor<?xf32>
  }
  %2 = fuse.add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %3 = fuse.mul %b, %2 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0, %3 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func @dims_reach_the_arguments(
// CHECK: tensor.dim %arg0, %c0
// CHECK-NOT: tensor.dim
func.func @dims_reach_the_arguments(%a: tensor<?x4xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.exp ins(%a : tensor<?x4xf32>) outs(%a : tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %2 = tensor.concat dim(0) %1, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %2, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @cast(
// CHECK: arith.cmpi eq, %dim, %c4
// CHECK-NEXT: cf.assert
// CHECK-NEXT: tensor.cast
func.func @cast(%a: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @dynamic_never_stretches(%a: tensor<1xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %0 = fuse.neg %a : (tensor<1xf32>) -> tensor<?xf32>
  // expected-error @below {{dimension 0 of operand #0 has size 1, but must have size 8}}
  %1 = fuse.add %0, %b : (tensor<?xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// CHECK-LABEL: func @whole_dimension(
// CHECK-NOT: cf.assert
func.func @whole_dimension(%a: tensor<?x8xf32>) -> tensor<?x2x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x8xf32>
  %0 = tensor.extract_slice %a[0, 1] [%n, 4] [1, 2] : tensor<?x8xf32> to tensor<?x4xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [%n, 2, 2] : tensor<?x4xf32> into tensor<?x2x2xf32>
  return %1 : tensor<?x2x2xf32>
}

// A flip fits by its very form, and stays free to fuse.
// CHECK-LABEL: func @flip(
// CHECK-NOT: cf.assert
func.func @flip(%a: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : tensor<?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%i)[%n]
    %v = tensor.extract %a[%j] : tensor<?xf32>
    linalg.yield %v : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @parallel_insertion(
// CHECK: cf.assert {{.*}} "a slice does not fit dimension 0"
// CHECK-NEXT: scf.forall.in_parallel
func.func @parallel_insertion(%a: tensor<?xf32>, %b: tensor<2xf32>) -> tensor<?xf32> {
  %0 = scf.forall (%i) = (0) to (8) step (2) shared_outs(%t = %a) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %t[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
    }
  }
  return %0 : tensor<?xf32>
}

// -----

func.func @known_not_to_fit(%a: tensor<4xf32>) -> tensor<2xf32> {
  %c3 = arith.constant 3 : index
  // expected-error @below {{a slice does not fit dimension 0}}
  %0 = tensor.extract_slice %a[%c3] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @may_not_be_reached(
// CHECK: cf.assert %false
func.func @may_not_be_reached(%if: i1, %a: tensor<4xf32>, %x: f32) -> f32 {
  %c4 = arith.constant 4 : index
  %0 = scf.if %if -> f32 {
    %1 = tensor.extract %a[%c4] : tensor<4xf32>
    scf.yield %1 : f32
  } else {
    scf.yield %x : f32
  }
  return %0 : f32
}
