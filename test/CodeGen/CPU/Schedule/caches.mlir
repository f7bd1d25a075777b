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

// CHECK-LABEL: @dot_streams_its_rows
// CHECK: form = dot, tile_m = 4, tile_n = 6
func.func @dot_streams_its_rows(%a: tensor<24x768xf32>, %b: tensor<1200x768xf32>) -> tensor<24x1200xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<1200x768xf32>) -> tensor<768x1200xf32>
  %y = fuse.matmul %a, %t : (tensor<24x768xf32>, tensor<768x1200xf32>) -> tensor<24x1200xf32>
  return %y : tensor<24x1200xf32>
}
