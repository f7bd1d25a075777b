// RUN: fuse-opt %s --fuse-insert-size-checks --fuse-bufferize | FileCheck %s

// CHECK-LABEL: @updated(
//       CHECK: %[[Y:.*]] = memref.alloc
//       CHECK: scf.for
//       CHECK:   memref.store %{{.*}}, %[[Y]]
//   CHECK-NOT: linalg.copy
//       CHECK: return %[[Y]]
func.func @updated(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%t = %empty) -> tensor<?xf32> {
    %next = tensor.insert %zero into %t[%i] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

// A loop that may change the size is asked for it.
// CHECK-LABEL: @replaced(
//       CHECK: %[[Y:.*]] = scf.for
//       CHECK: memref.dim %[[Y]]
func.func @replaced(%x: tensor<?xf32>, %other: tensor<?xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> tensor<?xf32> {
    scf.yield %other : tensor<?xf32>
  }
  %size = tensor.dim %y, %c0 : tensor<?xf32>
  return %size : index
}
