// RUN: fuse-opt %s --allow-unregistered-dialect --fuse-vectorize-on-tensors | FileCheck %s

#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>
#bias = affine_map<(m, n, k) -> (n)>
#plain = #fuse.schedule<instruction = "fma", tile_m = 6, tile_n = 16, block_m = 48, block_n = 64, block_k = 256>
#swapped = #fuse.schedule<instruction = "fma", swap = true, tile_m = 6, tile_n = 16, block_m = 48, block_n = 64, block_k = 256>

// CHECK-LABEL: @whole_tiles(
//       CHECK: scf.for {{.*}} step %c48
//       CHECK: scf.for {{.*}} step %c64
//       CHECK: scf.for {{.*}} step %c6
//       CHECK: scf.for {{.*}} step %c16
//       CHECK: %[[SUMS:.*]] = scf.for {{.*}} -> (vector<6x16xf32>)
//   CHECK-NOT:   {{transfer_write|mask}}
//       CHECK:   arith.mulf {{.*}} fastmath<contract> : vector<6x16xf32>
//  CHECK-NEXT:   arith.addf
//  CHECK-NEXT:   scf.yield
//       CHECK: %[[Y:.*]] = arith.addf %[[SUMS]],
//       CHECK: vector.transfer_write %[[Y]],
//   CHECK-NOT: {{linalg|memref|fuse}}.
func.func @whole_tiles(%a: tensor<96x40xf32>, %b: tensor<40x128xf32>, %bias: tensor<128xf32>,
                       %c: tensor<96x128xf32>) -> tensor<96x128xf32> {
  %y = fuse.gemm maps [#a, #b, #bias, #c] reduce [2] ins(%a, %b : tensor<96x40xf32>, tensor<40x128xf32>)
      extras(%bias : tensor<128xf32>) outs(%c : tensor<96x128xf32>) attributes {schedule = #plain} {
  ^bb0(%sum: f32, %offset: f32):
    %0 = arith.addf %sum, %offset : f32
    fuse.yield %0 : f32
  } -> tensor<96x128xf32>
  return %y : tensor<96x128xf32>
}

// The sums stay in a vector under a mask too.
// CHECK-LABEL: @tails(
//       CHECK: %[[MASK:.*]] = vector.create_mask {{.*}} : vector<6x16xi1>
//   CHECK-NOT: transfer_write
//       CHECK: %[[SUMS:.*]] = scf.for {{.*}} -> (vector<6x16xf32>)
//   CHECK-NOT:   transfer_write
//       CHECK: %[[Y:.*]] = math.exp %[[SUMS]]
//       CHECK: vector.transfer_write %[[Y]], {{.*}}, %[[MASK]]
func.func @tails(%a: tensor<?x?xf32>, %b: tensor<?x21xf32>, %c: tensor<?x21xf32>) -> tensor<?x21xf32> {
  %y = fuse.gemm maps [#a, #b, #c] reduce [2] ins(%a, %b : tensor<?x?xf32>, tensor<?x21xf32>)
      outs(%c : tensor<?x21xf32>) attributes {schedule = #plain} {
  ^bb0(%sum: f32):
    %0 = math.exp %sum : f32
    fuse.yield %0 : f32
  } -> tensor<?x21xf32>
  return %y : tensor<?x21xf32>
}

// CHECK-LABEL: @swapped(
//       CHECK: scf.for {{.*}} -> (vector<6x16xf32>)
func.func @swapped(%a: tensor<32x8xf32>, %b: tensor<8x12xf32>, %c: tensor<32x12xf32>) -> tensor<32x12xf32> {
  %y = fuse.gemm maps [#a, #b, #c] reduce [2] ins(%a, %b : tensor<32x8xf32>, tensor<8x12xf32>)
      outs(%c : tensor<32x12xf32>) attributes {schedule = #swapped} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<32x12xf32>
  return %y : tensor<32x12xf32>
}

// An inactive lane could divide by zero.
// CHECK-LABEL: @division(
//       CHECK: scf.for {{.*}} -> (vector<6x16xi32>)
//       CHECK: linalg.generic
//       CHECK:   arith.divsi {{.*}} : i32
func.func @division(%a: tensor<5x5xi32>) -> tensor<5x5xi32> {
  %y = fuse.gemm maps [#a, #b, #c, #c] reduce [2] ins(%a, %a : tensor<5x5xi32>, tensor<5x5xi32>)
      extras(%a : tensor<5x5xi32>) outs(%a : tensor<5x5xi32>) attributes {schedule = #plain} {
  ^bb0(%sum: i32, %divisor: i32):
    %0 = arith.divsi %sum, %divisor : i32
    fuse.yield %0 : i32
  } -> tensor<5x5xi32>
  return %y : tensor<5x5xi32>
}

// Neither a gemm without a schedule nor the host's dead code is touched.
// CHECK-LABEL: @untouched(
//  CHECK-NEXT: arith.constant 7
//  CHECK-NEXT: "host.op"
//  CHECK-NEXT: fuse.gemm
//       CHECK: fuse.gemm {{.*}} memref
func.func @untouched(%a: tensor<8x8xf32>, %in: memref<8x8xf32>, %out: memref<8x8xf32>) -> tensor<8x8xf32> {
  %dead = arith.constant 7 : index
  "host.op"() : () -> ()
  %y = fuse.gemm maps [#a, #b, #c] reduce [2] ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%a : tensor<8x8xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<8x8xf32>
  fuse.gemm maps [#a, #b, #c] reduce [2] ins(%in, %in : memref<8x8xf32>, memref<8x8xf32>)
      outs(%out : memref<8x8xf32>) attributes {schedule = #plain} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return %y : tensor<8x8xf32>
}
