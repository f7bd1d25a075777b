// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-keep-state | FileCheck %s
// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-keep-state=type=f16 | FileCheck %s --check-prefix=NARROW
// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-to-llvm -o /dev/null

// CHECK-LABEL: @appended({{.*}} {fuse.sizes_only}, {{.*}}) -> tensor<?x8xf32> {
// CHECK: %[[STATE:.*]] = fuse.state() grows 0 : memref<?x8xf32>
// CHECK: fuse.capacity
// CHECK-NOT: tensor.concat
// CHECK: %[[WHOLE:.*]] = tensor.insert_slice %arg1
// CHECK: tensor.extract_slice %[[WHOLE]]
// CHECK: materialize_in_destination %[[WHOLE]] in writable %[[STATE]]
// NARROW-LABEL: @appended
// NARROW: fuse.state() grows 0 : memref<?x8xf16>
// NARROW: fuse.cast %arg1
!rows = tensor<?x8xf32>
func.func @appended(%past: !rows {fuse.state = 0}, %new: !rows) -> (!rows, !rows) {
  %present = tensor.concat dim(0) %past, %new : (!rows, !rows) -> !rows
  %0 = math.exp %present : !rows
  return %present, %0 : !rows, !rows
}

// -----

// CHECK-LABEL: @integers
// NARROW-LABEL: @integers
// NARROW: fuse.state() : memref<4xi32>
func.func @integers(%count: tensor<4xi32> {fuse.state = 1}, %x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = arith.addi %count, %x : tensor<4xi32>
  return %count, %0 : tensor<4xi32>, tensor<4xi32>
}

// -----

// CHECK-LABEL: @stateless
// CHECK-NOT: fuse.state
// CHECK: tensor.concat
func.func @stateless(%past: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.concat dim(0) %past, %past : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// expected-error @+1 {{input 0 cannot be a state: 'fuse.state' must be the index of a result, but is 2}}
func.func @no_result(%x: tensor<4xf32> {fuse.state = 2}) -> (tensor<4xf32>, tensor<4xf32>) {
  return %x, %x : tensor<4xf32>, tensor<4xf32>
}

// -----

// expected-error @+1 {{it is a 'tensor<4xf32>', but its next value is a 'tensor<4xi32>'}}
func.func @other_type(%x: tensor<4xf32> {fuse.state = 1}, %y: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>) {
  return %x, %y : tensor<4xf32>, tensor<4xi32>
}

// -----

// expected-error @+1 {{every output is kept in the state}}
func.func @nothing_left(%x: tensor<4xf32> {fuse.state = 0}) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
