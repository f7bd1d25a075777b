// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-optimize --fuse-bufferize --fuse-vectorize --cse | FileCheck %s
// RUN: fuse-run %s --check --entry=along --size=size0=171
// RUN: fuse-run %s --check --entry=across
// RUN: fuse-run %s --check --entry=in_order

// Lanes sum on their own, and the tail's inactive ones keep their sums.
// CHECK-LABEL: @along
// CHECK: scf.for {{.*}} -> (vector<16xf32>)
// CHECK: scf.for {{.*}} -> (vector<8xf32>)
// CHECK: vector.maskedload
// CHECK: arith.select
func.func @along(%x: tensor<5x?xf32>) -> tensor<5x1xf32> {
  %0 = fuse.exp %x : (tensor<5x?xf32>) -> tensor<5x?xf32>
  %1 = fuse.reduce_sum %0 {axis = 1} : (tensor<5x?xf32>) -> tensor<5x1xf32>
  return %1 : tensor<5x1xf32>
}

// CHECK-LABEL: @across
// CHECK: %[[MAX:.*]] = scf.for {{.*}} -> (vector<16xi32>)
// CHECK: arith.maxsi
// CHECK: vector.store %[[MAX]]
func.func @across(%x: tensor<9x75xi32>) -> tensor<1x75xi32> {
  %0 = fuse.reduce_max %x {axis = 0} : (tensor<9x75xi32>) -> tensor<1x75xi32>
  return %0 : tensor<1x75xi32>
}

// A recurrence is not associative, so the vectors lie across the rows.
// CHECK-LABEL: @in_order
// CHECK: vector.from_elements
// CHECK-NOT: vector.extract_strided_slice
func.func @in_order(%x: tensor<11x64xf32>, %init: tensor<11xf32>) -> tensor<11xf32> {
  %0 = linalg.reduce ins(%x : tensor<11x64xf32>) outs(%init : tensor<11xf32>) dimensions = [1] (%a: f32, %carried: f32) {
    %next = arith.subf %a, %carried : f32
    linalg.yield %next : f32
  }
  return %0 : tensor<11xf32>
}
