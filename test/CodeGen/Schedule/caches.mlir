// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=znver4" --fuse-optimize \
// RUN:   --fuse-choose-schedules --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @panel_stays_cached
// CHECK: pack_n = in_place
func.func @panel_stays_cached(%a: tensor<120x300xf32>, %b: tensor<300x720xf32>) -> tensor<120x720xf32> {
  %y = fuse.matmul %a, %b : (tensor<120x300xf32>, tensor<300x720xf32>) -> tensor<120x720xf32>
  return %y : tensor<120x720xf32>
}

// CHECK-LABEL: @stride_reaches_few_sets
// CHECK-NOT: pack_n = in_place
func.func @stride_reaches_few_sets(%a: tensor<120x300xf32>, %b: tensor<300x1024xf32>) -> tensor<120x1024xf32> {
  %y = fuse.matmul %a, %b : (tensor<120x300xf32>, tensor<300x1024xf32>) -> tensor<120x1024xf32>
  return %y : tensor<120x1024xf32>
}

// CHECK-LABEL: @many_rows_repay_packing
// CHECK-NOT: pack_n = in_place
func.func @many_rows_repay_packing(%a: tensor<900x300xf32>, %b: tensor<300x720xf32>) -> tensor<900x720xf32> {
  %y = fuse.matmul %a, %b : (tensor<900x300xf32>, tensor<300x720xf32>) -> tensor<900x720xf32>
  return %y : tensor<900x720xf32>
}

// CHECK-LABEL: @rows_collide
// CHECK: tile_m = 6, tile_n = 64
func.func @rows_collide(%a: tensor<96x1024xf32>) -> tensor<96x384xf32> {
  %w = arith.constant dense<0.3> : tensor<1024x384xf32>
  %y = fuse.matmul %a, %w : (tensor<96x1024xf32>, tensor<1024x384xf32>) -> tensor<96x384xf32>
  return %y : tensor<96x384xf32>
}

// CHECK-LABEL: @rows_do_not_collide
// CHECK: tile_m = 8, tile_n = 48
func.func @rows_do_not_collide(%a: tensor<96x1000xf32>) -> tensor<96x384xf32> {
  %w = arith.constant dense<0.3> : tensor<1000x384xf32>
  %y = fuse.matmul %a, %w : (tensor<96x1000xf32>, tensor<1000x384xf32>) -> tensor<96x384xf32>
  return %y : tensor<96x384xf32>
}
