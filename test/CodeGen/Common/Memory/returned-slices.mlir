// A slice from the start of each row is not dense, though its type may hide that.
// RUN: fuse-opt %s --fuse-bufferize | FileCheck %s
// RUN: fuse-run %s --size=size0=2 --size=size1=3 --check

// CHECK: %[[SLICE:.*]] = memref.subview
// CHECK-NOT: memref.cast
// CHECK: linalg.copy ins(%[[SLICE]] :
func.func @front(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %kept = arith.subi %columns, %c1 : index
  %y = tensor.extract_slice %x[0, 0] [%rows, %kept] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
