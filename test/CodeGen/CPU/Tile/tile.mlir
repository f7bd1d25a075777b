// DEFINE: %{tile} = fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-bufferize --fuse-tile-gemms --cse
// RUN: %{tile} | FileCheck %s
// RUN: %{tile} --fuse-vectorize --cse | FileCheck %s --check-prefix=VECTOR

#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#bt = affine_map<(m, n, k) -> (n, k)>
#c = affine_map<(m, n, k) -> (m, n)>

// A transposed weight is packed now, into one panel padded to 8 columns.
// CHECK-LABEL: @constant
// CHECK: memref.get_global @packed
// CHECK-NOT: memref.alloc(
// CHECK: scf.for
// CHECK:   fuse.tile {{.*}} from({{.*}} epilogue {
// CHECK:     linalg.generic
// CHECK:       arith.negf

// VECTOR-LABEL: @constant
// VECTOR: scf.for
// VECTOR:   scf.for {{.*}} -> (vector<8xf32>, vector<8xf32>)
// VECTOR-COUNT-2: vector.fma
// VECTOR:     scf.yield
// VECTOR:   arith.negf {{.*}} : vector<8xf32>
// VECTOR-NOT: linalg.
func.func @constant(%a: tensor<4x2xf32>) -> tensor<4x3xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %empty = tensor.empty() : tensor<4x3xf32>
  %0 = fuse.gemm maps [#a, #bt, #c] reduce [2] ins(%a, %w : tensor<4x2xf32>, tensor<3x2xf32>) outs(%empty : tensor<4x3xf32>)
      attributes {schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 4, block_n = 8, block_k = 2>} {
  ^bb0(%sum: f32):
    %y = arith.negf %sum : f32
    fuse.yield %y : f32
  } -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// The sums start at the first block of K, and the epilogue waits for the last.
// CHECK-LABEL: @blocks_of_k
// CHECK: scf.for
// CHECK:   scf.if
// CHECK:     linalg.fill
// CHECK:   fuse.tile {{.*}} outs({{[^)]*}}) schedule
// CHECK:   scf.if
// CHECK:     math.exp
func.func private @blocks_of_k(%a: memref<2x64xf32>, %b: memref<64x8xf32>, %c: memref<2x8xf32>) {
  fuse.gemm maps [#a, #b, #c] reduce [2] ins(%a, %b : memref<2x64xf32>, memref<64x8xf32>) outs(%c : memref<2x8xf32>)
      attributes {schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16, pack_n = in_place>} {
  ^bb0(%sum: f32):
    %y = math.exp %sum : f32
    fuse.yield %y : f32
  }
  return
}

// CHECK-LABEL: @no_schedule
// CHECK-NEXT: fuse.gemm
// VECTOR-LABEL: @no_schedule
func.func private @no_schedule(%a: memref<2x2xf32>, %c: memref<2x2xf32>) {
  fuse.gemm maps [#a, #b, #c] reduce [2] ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%c : memref<2x2xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}

// CHECK: packed: "0x400000000000803F000040400000A040000000000000000000000000000000000000000000000040000080400000C0400000000000000000000000000000000000000000"
