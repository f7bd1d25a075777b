// RUN: fuse-opt %s --split-input-file --verify-diagnostics

func.func @too_few_scales(%q: tensor<70x8xi4>, %s: tensor<2x8xf32>) {
  // expected-error @below {{needs a scale that broadcasts to}}
  %0 = fuse.dequantize %q, %s {blocks = array<i64: 32, 1>} : (tensor<70x8xi4>, tensor<2x8xf32>) -> tensor<70x8xf32>
  return
}

// -----

func.func @empty_blocks(%q: tensor<8xi4>, %s: tensor<1xf32>) {
  // expected-error @below {{needs a block size from 1 to 2^31 - 1 for each of its input's 1 dimensions}}
  %0 = fuse.dequantize %q, %s {blocks = array<i64: 0>} : (tensor<8xi4>, tensor<1xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @zero_of_another_type(%x: tensor<8xf32>, %s: tensor<f32>, %z: tensor<i8>) {
  // expected-error @below {{has a zero point of 'i8' for elements of 'ui8'}}
  %0 = fuse.quantize %x, %s, %z : (tensor<8xf32>, tensor<f32>, tensor<i8>) -> tensor<8xui8>
  return
}

// -----

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @parameter_of_the_other_factor(%x: tensor<4x4xf32>, %q: tensor<4x4xi4>) {
  // expected-error @below {{map #2 belongs to a decoder, but uses the other factor's loop d0}}
  %0 = fuse.gemm maps [#mk, #kn, #mk, #mn] reduce [2] ins(%x, %q : tensor<4x4xf32>, tensor<4x4xi4>)
      extras(%x : tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } decode_rhs {
  ^bb0(%stored: i4, %scale: f32):
    fuse.yield %scale : f32
  } -> tensor<4x4xf32>
  return
}

// -----

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @missing_parameter(%x: tensor<4x4xf32>, %q: tensor<4x4xi4>) {
  // expected-error @below {{has fewer extras than its decoders have parameters}}
  %0 = fuse.gemm maps [#mk, #kn, #mn] reduce [2] ins(%x, %q : tensor<4x4xf32>, tensor<4x4xi4>) outs(%x : tensor<4x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } decode_rhs {
  ^bb0(%stored: i4, %scale: f32):
    fuse.yield %scale : f32
  } -> tensor<4x4xf32>
  return
}

// -----

#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @other_stored_type(%x: tensor<4x4xf32>, %q: tensor<4x4xi4>) {
  // expected-error @below {{needs a decoder of operand #1 that takes ('i4') and yields one number}}
  %0 = fuse.gemm maps [#mk, #kn, #mn] reduce [2] ins(%x, %q : tensor<4x4xf32>, tensor<4x4xi4>) outs(%x : tensor<4x4xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } decode_rhs {
  ^bb0(%stored: f32):
    fuse.yield %stored : f32
  } -> tensor<4x4xf32>
  return
}
