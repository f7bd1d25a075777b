// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-optimize --fuse-bufferize --fuse-vectorize --cse | FileCheck %s
// RUN: fuse-run %s --check --entry=tail --size=size0=45
// RUN: fuse-run %s --check --entry=transpose
// RUN: fuse-run %s --check --entry=divide --size=size0=21
// RUN: fuse-run %s --check --entry=booleans
// RUN: fuse-run %s --check --entry=positions
// RUN: fuse-run %s --check --entry=window
// RUN: not fuse-run %s --entry=checked 2>&1 | FileCheck %s --check-prefix=STATUS

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: @tail
// CHECK: math.tanh {{.*}} : vector<8xf32>
// CHECK: vector.maskedload
// CHECK: vector.maskedstore
func.func @tail(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = fuse.tanh %x : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: @transpose
// CHECK: vector.shuffle {{.*}} [0, 8, 1, 9, 4, 12, 5, 13]
func.func @transpose(%x: tensor<37x43xf32>) -> tensor<43x37xf32> {
  %0 = fuse.transpose %x {permutation = array<i64: 1, 0>} : (tensor<37x43xf32>) -> tensor<43x37xf32>
  return %0 : tensor<43x37xf32>
}

// The lanes past the end must not divide by zero.
// CHECK-LABEL: @divide
// CHECK: vector.maskedload
// CHECK: %[[DIVISOR:.*]] = arith.select
// CHECK: arith.divui %{{.*}}, %[[DIVISOR]]
func.func @divide(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : tensor<?xi32>) outs(%x : tensor<?xi32>) {
  ^bb0(%a: i32, %unused: i32):
    %one = arith.constant 1 : i32
    %divisor = arith.ori %a, %one : i32
    %q = arith.divui %a, %divisor : i32
    linalg.yield %q : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @booleans
// CHECK: vector.store {{.*}} vector<8xi8>
func.func @booleans(%x: tensor<19xf32>, %y: tensor<19xf32>, %c: tensor<19xi1>) -> (tensor<19xi1>, tensor<19xf32>) {
  %0 = fuse.compare lt, %x, %y : (tensor<19xf32>, tensor<19xf32>) -> tensor<19xi1>
  %1 = fuse.select %c, %x, %y : (tensor<19xi1>, tensor<19xf32>, tensor<19xf32>) -> tensor<19xf32>
  return %0, %1 : tensor<19xi1>, tensor<19xf32>
}

// CHECK-LABEL: @positions
// CHECK: vector.step
func.func @positions(%x: tensor<3x70xi32>) -> tensor<3x70xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%x : tensor<3x70xi32>) {
  ^bb0(%element: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %difference = arith.subi %j, %i : index
    %y = arith.index_cast %difference : index to i32
    %sum = arith.addi %y, %element : i32
    linalg.yield %sum : i32
  } -> tensor<3x70xi32>
  return %0 : tensor<3x70xi32>
}

// CHECK-LABEL: @window
// CHECK: arith.maximumf {{.*}} : vector<
func.func @window(%x: tensor<1x9x9x11xf32>, %init: tensor<1x4x4x11xf32>) -> tensor<1x4x4x11xf32> {
  %window = tensor.empty() : tensor<3x3xf32>
  %0 = linalg.pooling_nhwc_max {strides = dense<2> : vector<2xi64>}
      ins(%x, %window : tensor<1x9x9x11xf32>, tensor<3x3xf32>) outs(%init : tensor<1x4x4x11xf32>) -> tensor<1x4x4x11xf32>
  return %0 : tensor<1x4x4x11xf32>
}

// CHECK-LABEL: @checked
// CHECK: vector.reduction <and>
// STATUS: error: the model returned status 5
func.func @checked(%x: tensor<99xf32>) -> tensor<99xf32> {
  %empty = tensor.empty() : tensor<99xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : tensor<99xf32>) outs(%empty : tensor<99xf32>) {
  ^bb0(%a: f32, %unused: f32):
    %zero = arith.constant 0.0 : f32
    %positive = arith.cmpf ogt, %a, %zero : f32
    cf.assert %positive, "not positive"
    linalg.yield %a : f32
  } -> tensor<99xf32>
  return %0 : tensor<99xf32>
}
