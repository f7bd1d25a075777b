// DEFINE: %{choose} = --fuse-optimize --fuse-choose-schedules --mlir-print-local-scope
// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" %{choose} | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=znver4" %{choose} | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu" %{choose} | FileCheck %s --check-prefixes=CHECK,SSE

// CHECK-LABEL: @large
// AVX2: instruction = "fma", tile_m = {{6, tile_n = 16|4, tile_n = 24}}
// AVX512: instruction = "fma", tile_m = {{6, tile_n = 64|8, tile_n = 48}}
// SSE: instruction = "mul_add"
func.func @large(%a: tensor<960x960xf32>, %b: tensor<960x960xf32>) -> tensor<960x960xf32> {
  %0 = fuse.matmul %a, %b : (tensor<960x960xf32>, tensor<960x960xf32>) -> tensor<960x960xf32>
  return %0 : tensor<960x960xf32>
}

// One row reads its matrix once, so packing could not pay.
// CHECK-LABEL: @one_row
// CHECK: tile_m = 1, {{.*}} pack_n = in_place
func.func @one_row(%a: tensor<1x512xf32>, %b: tensor<512x512xf32>) -> tensor<1x512xf32> {
  %0 = fuse.matmul %a, %b : (tensor<1x512xf32>, tensor<512x512xf32>) -> tensor<1x512xf32>
  return %0 : tensor<1x512xf32>
}

// CHECK-LABEL: @one_column
// CHECK: form = dot, {{.*}} pack_n = in_place
func.func @one_column(%a: tensor<512x512xf32>, %b: tensor<512xf32>) -> tensor<512xf32> {
  %0 = fuse.matmul %a, %b : (tensor<512x512xf32>, tensor<512xf32>) -> tensor<512xf32>
  return %0 : tensor<512xf32>
}

// The vectors follow the result's layout.
// CHECK-LABEL: @transposed_result
// CHECK: swap = true
func.func @transposed_result(%a: tensor<192x8xf32>, %b: tensor<8x192xf32>) -> tensor<192x192xf32> {
  %0 = fuse.matmul %a, %b : (tensor<192x8xf32>, tensor<8x192xf32>) -> tensor<192x192xf32>
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 0>} : (tensor<192x192xf32>) -> tensor<192x192xf32>
  return %1 : tensor<192x192xf32>
}

// CHECK-LABEL: @bytes
// AVX2: instruction = "pmaddwd", {{.*}} pack_m = rows
// AVX512: instruction = "pdpbusd"
// SSE: instruction = "pmaddwd", {{.*}} pack_m = rows
func.func @bytes(%a: tensor<96x96xui8>, %b: tensor<96x96xi8>) -> tensor<96x96xi32> {
  %0 = fuse.matmul %a, %b : (tensor<96x96xui8>, tensor<96x96xi8>) -> tensor<96x96xi32>
  return %0 : tensor<96x96xi32>
}
