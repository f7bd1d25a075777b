// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-bufferize --fuse-vectorize --cse | FileCheck %s

// DEFINE: %{flags} =
// DEFINE: %{run} = fuse-run %s --check %{flags}
// DEFINE: %{all} = \
// DEFINE:   %{run} --entry=first_max --size=size0=3 --size=size1=1001 && \
// DEFINE:   %{run} --entry=first_max --size=size0=2 --size=size1=0 && \
// DEFINE:   %{run} --entry=last_min
// RUN: %{all}
// REDEFINE: %{flags} = %arm --features=+sve %{sve-256}
// RUN: %if qemu %{ %{all} %}
// RUN: fuse-run %s --check --entry=short_rows

#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#all = affine_map<(i, j) -> ()>

// A few elements are NaN, after which the place must stay as it is.
// CHECK-LABEL: @first_max
// CHECK:      vector.load {{.*}} vector<4xf32>
// CHECK:      %[[CHANGED:.*]] = vector.reduction <or>
// CHECK-NEXT: scf.if %[[CHANGED]]
// CHECK:        scf.for
// CHECK:          vector.load {{.*}} vector<1xf32>
func.func @first_max(%x: tensor<?x?xf32>) -> (tensor<?xi64>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %low = arith.constant 0xFF800000 : f32
  %shift = arith.constant 0.998 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %lows = tensor.splat %low[%rows] : tensor<?xf32>
  %zeros = tensor.splat %zero[%rows] : tensor<?xi64>
  %0:2 = linalg.generic {indexing_maps = [#id, #row, #row], iterator_types = ["parallel", "reduction"]} ins(%x : tensor<?x?xf32>) outs(%lows, %zeros : tensor<?xf32>, tensor<?xi64>) {
  ^bb0(%element: f32, %best: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %shifted = arith.addf %element, %shift : f32
    %root = math.sqrt %shifted : f32
    %max = arith.maximumf %root, %best : f32
    %isBetter = arith.cmpf ogt, %root, %best : f32
    %next = arith.select %isBetter, %here, %place : i64
    linalg.yield %max, %next : f32, i64
  } -> (tensor<?xf32>, tensor<?xi64>)
  return %0#1, %0#0 : tensor<?xi64>, tensor<?xf32>
}

// Of equal elements the last wins, over two loops.
// CHECK-LABEL: @last_min
// CHECK: vector.reduction <or>
func.func @last_min(%x: tensor<5x301xi32>) -> tensor<i32> {
  %high = arith.constant dense<1000> : tensor<i32>
  %0:2 = linalg.generic {indexing_maps = [#id, #all, #all], iterator_types = ["reduction", "reduction"]} ins(%x : tensor<5x301xi32>) outs(%high, %high : tensor<i32>, tensor<i32>) {
  ^bb0(%element: i32, %best: i32, %place: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %isBetter = arith.cmpi sle, %element, %best : i32
    %min = arith.select %isBetter, %element, %best : i32
    %next = arith.select %isBetter, %here, %place : i32
    linalg.yield %min, %next : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  return %0#1 : tensor<i32>
}

// Each lane takes a row of its own.
// CHECK-LABEL: @short_rows
// CHECK-NOT: vector.reduction
func.func @short_rows(%x: tensor<50x5xi32>, %init: tensor<50xi32>) -> tensor<50xi32> {
  %0 = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]} ins(%x : tensor<50x5xi32>) outs(%init : tensor<50xi32>) {
  ^bb0(%element: i32, %best: i32):
    %isBetter = arith.cmpi slt, %element, %best : i32
    %min = arith.select %isBetter, %element, %best : i32
    linalg.yield %min : i32
  } -> tensor<50xi32>
  return %0 : tensor<50xi32>
}
