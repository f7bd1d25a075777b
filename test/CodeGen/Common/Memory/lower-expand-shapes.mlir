// RUN: fuse-opt %s --fuse-lower-expand-shapes | FileCheck %s
// RUN: fuse-run %s --entry=split --size=size0=15 --size=size1=3 --size=size2=5 --check

// CHECK-LABEL: func private @dynamic
// CHECK:       memref.reinterpret_cast %arg0
// CHECK-SAME:    sizes: [%arg1, %arg2, 2], strides: [%{{.*}}, 2, 1]
func.func private @dynamic(%x: memref<?xf32>, %m: index, %n: index) -> memref<?x?x2xf32> {
  %0 = memref.expand_shape %x [[0, 1, 2]] output_shape [%m, %n, 2]
      : memref<?xf32> into memref<?x?x2xf32>
  return %0 : memref<?x?x2xf32>
}

// CHECK-LABEL: func private @static
// CHECK-NEXT:  memref.expand_shape
func.func private @static(%x: memref<6xf32>) -> memref<3x2xf32> {
  %0 = memref.expand_shape %x [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<3x2xf32>
  return %0 : memref<3x2xf32>
}

func.func @split(%x: tensor<?xf32>, %w: tensor<?x?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %w, %c0 : tensor<?x?xf32>
  %n = tensor.dim %w, %c1 : tensor<?x?xf32>
  %0 = fuse.reshape %x, %m, %n : (tensor<?xf32>, index, index) -> tensor<?x?xf32>
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 0>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = fuse.matmul %1, %w : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %3 = fuse.reshape %2 : (tensor<?x?xf32>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}
