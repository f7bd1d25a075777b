// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-optimize --fuse-bufferize --fuse-vectorize --cse | FileCheck %s
// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-bufferize --fuse-lower-sums --cse | FileCheck %s --check-prefix=SCALAR

// Sums that are not pairwise would be 10 times as far from -O0's.
// DEFINE: %{check} = fuse-run %s --entry=sums --check --tolerance=2e-6
// RUN: %{check} --size=size0=200003 --size=size1=3
// RUN: %{check} --size=size0=3 --size=size1=200003
// RUN: %{check} --size=size0=897 --size=size1=1153
// RUN: %{check} --size=size0=0 --size=size1=5
// RUN: %if qemu %{ %{check} --size=size0=30011 --size=size1=5 %arm --cpu=generic %}
// RUN: %if qemu %{ %{check} --size=size0=30011 --size=size1=5 %arm --features=+sve %{sve-128} %{sve-2048} %}

// The number of threads changes no bit.
// RUN: fuse-run %s --entry=random --threads=1 --output=%t.0.npy --output=%t.1.npy
// RUN: env OMP_WAIT_POLICY=passive fuse-run %s --entry=random --threads=3 --tolerance=0 --expect=%t.0.npy --expect=%t.1.npy

!m = tensor<?x?xf32>

// CHECK-LABEL: @sums
// CHECK: memref.alloca() : memref<56x16xf32>
// CHECK: math.cttz
// SCALAR-LABEL: @sums
// SCALAR: memref.alloca() : memref<59xf32>
// SCALAR: math.cttz
// SCALAR-NOT: "reduction"
// SCALAR: return
func.func @sums(%x: !m) -> (tensor<?x1xf32>, tensor<1x?xf32>, tensor<f32>) {
  %base = arith.constant dense<1.000030517578125> : tensor<f32>
  %0 = fuse.round %x : (!m) -> !m
  %1 = fuse.relu %0 : (!m) -> !m
  %terms = fuse.add %1, %base : (!m, tensor<f32>) -> !m
  %inner = fuse.reduce_sum %terms {axis = 1} : (!m) -> tensor<?x1xf32>
  %outer = fuse.reduce_sum %terms {axis = 0} : (!m) -> tensor<1x?xf32>
  %both = linalg.reduce { arith.addf } ins(%terms : !m) outs(%base : tensor<f32>) dimensions = [0, 1]
  return %inner, %outer, %both : tensor<?x1xf32>, tensor<1x?xf32>, tensor<f32>
}

// A row of one block is a plain loop, and only a float sum gains from blocks.
// CHECK-LABEL: @plain
// CHECK-NOT: memref.alloca
// CHECK: return
// SCALAR-LABEL: @plain
// SCALAR: arith.maximumf
// SCALAR-NEXT: linalg.yield
// SCALAR: arith.addi
// SCALAR-NEXT: linalg.yield
func.func @plain(%x: tensor<2048xf32>, %y: tensor<?xf32>, %n: tensor<?xi32>)
    -> (tensor<1xf32>, tensor<1xf32>, tensor<1xi32>) {
  %0 = fuse.reduce_sum %x {axis = 0} : (tensor<2048xf32>) -> tensor<1xf32>
  %1 = fuse.reduce_max %y {axis = 0} : (tensor<?xf32>) -> tensor<1xf32>
  %2 = fuse.reduce_sum %n {axis = 0} : (tensor<?xi32>) -> tensor<1xi32>
  return %0, %1, %2 : tensor<1xf32>, tensor<1xf32>, tensor<1xi32>
}

// A body may read its position, and yield more than the sum.
// RUN: fuse-run %s --entry=with_more --check
// SCALAR-LABEL: @with_more
// SCALAR-NOT: linalg.{{generic|index}}
// SCALAR: return
func.func @with_more(%x: tensor<3x9001xf32>, %init: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0:2 = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%x : tensor<3x9001xf32>) outs(%init, %init : tensor<3xf32>, tensor<3xf32>) {
  ^bb0(%in: f32, %largest: f32, %sum: f32):
    %j = linalg.index 1 : index
    %integer = arith.index_cast %j : index to i32
    %weight = arith.sitofp %integer : i32 to f32
    %term = arith.addf %in, %weight : f32
    %max = arith.maximumf %largest, %term : f32
    %add = arith.addf %sum, %term : f32
    linalg.yield %max, %add : f32, f32
  } -> (tensor<3xf32>, tensor<3xf32>)
  return %0#0, %0#1 : tensor<3xf32>, tensor<3xf32>
}

func.func @random(%x: tensor<40x20000xf32>, %y: tensor<3000x300xf32>) -> (tensor<40x1xf32>, tensor<1x300xf32>) {
  %0 = fuse.reduce_sum %x {axis = 1} : (tensor<40x20000xf32>) -> tensor<40x1xf32>
  %1 = fuse.reduce_sum %y {axis = 0} : (tensor<3000x300xf32>) -> tensor<1x300xf32>
  return %0, %1 : tensor<40x1xf32>, tensor<1x300xf32>
}
