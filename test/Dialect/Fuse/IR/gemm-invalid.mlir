// RUN: fuse-opt %s --split-input-file --verify-diagnostics

func.func @map_count(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{has 3 operands, but 2 indexing maps}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @loop_count(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{map #2 must have 3 loops}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @rank(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{map #0 has 1 results, but its operand has rank 2}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @sum_of_loops(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{result #0 of map #0 must be a loop of its own}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m + n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @diagonal(%a: tensor<3x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{result #1 of map #0 must be a loop of its own}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (k, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<3x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @zero_index_of_a_larger_size(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{or 0 for a size of 1}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (0, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @sizes(%a: tensor<2x3xf32>, %b: tensor<5x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{loop d2 has size 3, but dimension 0 of operand #1 has size 5}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<5x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @unused_loop(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{loop d3 indexes no operand}}
  %0 = fuse.gemm maps [affine_map<(m, n, k, l) -> (m, k)>, affine_map<(m, n, k, l) -> (k, n)>, affine_map<(m, n, k, l) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @repeated_reduction(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{reduces loop 2, which is repeated}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2, 2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @partial_sum(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{map #2 uses the reduction loop d1}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [1, 2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @overwritten_sum(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2xf32>) {
  // expected-error @below {{omits the parallel loop d1}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2xf32>
  return
}

// -----

func.func @mixed_storage(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: memref<2x4xf32>) {
  // expected-error @below {{cannot mix tensors and memrefs}}
  fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : memref<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}

// -----

func.func @arguments(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{needs an epilogue that takes the sum and then ()}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32, %extra: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @narrowing(%a: tensor<2x3xf64>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{cannot widen 'f64' to the type of the sum, 'f32'}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf64>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @unsigned_float(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  // expected-error @below {{marks an operand of 'f32' as unsigned}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) attributes {lhs_unsigned} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

func.func @yield_type(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf16>) {
  // expected-error @below {{needs an epilogue that yields ('f16')}}
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf16>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<2x4xf16>
  return
}

// -----

func.func @side_effect(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) {
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) {
  ^bb0(%sum: f32):
    // expected-error @below {{has side effects}}
    vector.print %sum : f32
    fuse.yield %sum : f32
  } -> tensor<2x4xf32>
  return
}

// -----

// expected-error @below {{tile_m is 0, but must be from 1 to}}
module attributes {fuse.test = #fuse.schedule<instruction = "fma", tile_m = 0, tile_n = 16, block_m = 48, block_n = 256, block_k = 128>} {}

// -----

// expected-error @below {{block_m (50) must be a multiple of tile_m (6)}}
module attributes {fuse.test = #fuse.schedule<instruction = "fma", tile_m = 6, tile_n = 16, block_m = 50, block_n = 256, block_k = 128>} {}

// -----

// expected-error @below {{block_n (24) must be a multiple of tile_n (16)}}
module attributes {fuse.test = #fuse.schedule<instruction = "fma", tile_m = 6, tile_n = 16, block_m = 48, block_n = 24, block_k = 128>} {}
