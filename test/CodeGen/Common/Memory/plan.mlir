// RUN: fuse-opt %s --split-input-file --convert-fuse-to-linalg --fuse-bufferize --fuse-outline-kernels --fuse-plan-memory --cse --verify-diagnostics | FileCheck %s

// Four intermediates take turns in two slots, and the five equal kernels share a function.
// CHECK-LABEL: func.func private @chain.sizes
// CHECK: %[[BYTES:.*]] = arith.constant 896 : index
// CHECK: memref.store %[[BYTES]]
// CHECK-LABEL: func.func private @chain(
// CHECK-NOT: memref.alloc
// CHECK-COUNT-5: call @kernel(
// CHECK: func.func private @kernel(
// CHECK-NOT: @kernel_
// CHECK-LABEL: @inputs_stay.sizes
func.func @chain(%x: tensor<100xf32>) -> tensor<100xf32> {
  %0 = fuse.exp %x : (tensor<100xf32>) -> tensor<100xf32>
  %1 = fuse.exp %0 : (tensor<100xf32>) -> tensor<100xf32>
  %2 = fuse.exp %1 : (tensor<100xf32>) -> tensor<100xf32>
  %3 = fuse.exp %2 : (tensor<100xf32>) -> tensor<100xf32>
  %4 = fuse.exp %3 : (tensor<100xf32>) -> tensor<100xf32>
  return %4 : tensor<100xf32>
}

// -----

// An input that is returned, or used as an init, is copied and never written.
// CHECK-LABEL: func.func private @inputs_stay(
// CHECK-SAME: %[[IN:[a-z0-9]*]]: memref<?xi8>
// CHECK: %[[X:.*]] = memref.view %[[IN]]
// CHECK-NOT: call @kernel{{.*}}, %[[X]])
// CHECK: return
func.func @inputs_stay(%x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = linalg.add ins(%x, %x : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %0, %x : tensor<8xf32>, tensor<8xf32>
}

// -----

func.func @depends_on_data(%n: tensor<i64>) -> tensor<?xf32> {
  %value = tensor.extract %n[] : tensor<i64>
  %size = arith.index_cast %value : i64 to index
  %empty = tensor.empty(%size) : tensor<?xf32>
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{the size of this value depends on the data}}
  %0 = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// A function that is no entry point keeps the heap.
// CHECK-LABEL: func.func @on_the_heap
// CHECK: %[[KEPT:.*]] = memref.alloc
// CHECK: scf.for
// CHECK:   %[[LOCAL:.*]] = memref.alloc
// CHECK:   memref.dealloc %[[LOCAL]]
// CHECK-NOT: memref.dealloc
// CHECK: return %[[KEPT]]
func.func @on_the_heap(%n: index, %x: f32) -> memref<f32> {
  %kept = memref.alloc() : memref<f32>
  scf.for %i = %n to %n step %n {
    %local = memref.alloc() : memref<f32>
    memref.store %x, %local[] : memref<f32>
  }
  return %kept : memref<f32>
}
