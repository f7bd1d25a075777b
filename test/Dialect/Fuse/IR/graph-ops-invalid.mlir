// RUN: fuse-opt %s --split-input-file --verify-diagnostics

func.func @contracted_sizes(%a: tensor<2x41xf32>, %b: tensor<53x3xf32>) -> tensor<2x3xf32> {
  // expected-error @below {{the contracted sizes 41 and 53 differ}}
  %0 = fuse.matmul %a, %b : (tensor<2x41xf32>, tensor<53x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

func.func @scalar_operand(%a: tensor<f32>, %b: tensor<3xf32>) -> tensor<f32> {
  // expected-error @below {{needs operands of rank 1 or more, but has [] and [3]}}
  %0 = fuse.matmul %a, %b : (tensor<f32>, tensor<3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @batch_sizes(%a: tensor<2x3x4xf32>, %b: tensor<5x4x6xf32>) -> tensor<5x3x6xf32> {
  // expected-error @below {{cannot broadcast [2] with [5]}}
  %0 = fuse.matmul %a, %b : (tensor<2x3x4xf32>, tensor<5x4x6xf32>) -> tensor<5x3x6xf32>
  return %0 : tensor<5x3x6xf32>
}

// -----

func.func @result_shape(%a: tensor<2x4xf32>, %b: tensor<4x?xf32>) -> tensor<3x2xf32> {
  // expected-error @below {{has a result of shape [3, 2], but its operands give [2, ?]}}
  %0 = fuse.matmul %a, %b : (tensor<2x4xf32>, tensor<4x?xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// -----

func.func @float_by_integer(%a: tensor<*xf32>, %b: tensor<*xi8>) -> tensor<*xf32> {
  // expected-error @below {{cannot multiply 'f32' by 'i8'}}
  %0 = fuse.matmul %a, %b : (tensor<*xf32>, tensor<*xi8>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @no_broadcast(%a: tensor<2x3xf32>, %b: tensor<4xf32>) -> tensor<2x3xf32> {
  // expected-error @below {{cannot broadcast [2, 3] with [4]: sizes 3 and 4 differ}}
  %0 = fuse.add %a, %b : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

func.func @zero_does_not_stretch(%a: tensor<0xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{sizes 0 and 4 differ}}
  %0 = fuse.mul %a, %b : (tensor<0xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @result_does_not_stretch(%a: tensor<1xf32>) -> tensor<4xf32> {
  // expected-error @below {{has a result of shape [4], but its operands give [1]}}
  %0 = fuse.relu %a : (tensor<1xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @mixed_types(%a: tensor<4xf32>, %b: tensor<4xf16>) -> tensor<4xf32> {
  // expected-error @below {{requires the same element type}}
  %0 = fuse.add %a, %b : (tensor<4xf32>, tensor<4xf16>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @integer_exp(%a: tensor<4xi32>) -> tensor<4xi32> {
  // expected-error @below {{operand #0 must be tensor of}}
  %0 = fuse.exp %a : (tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

func.func @overflow(%a: tensor<4000000000x4000000000x4xf32>) -> tensor<*xf32> {
  // expected-error @below {{whose size in bytes overflows}}
  %0 = fuse.relu %a : (tensor<4000000000x4000000000x4xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @repeated_dimension(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-error @below {{needs a permutation of 0 to 1, but has [0, 0]}}
  %0 = fuse.transpose %a {permutation = array<i64: 0, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

func.func @negative_dimension(%a: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{needs a permutation of 0 to 1, but has [-1, 0]}}
  %0 = fuse.transpose %a {permutation = array<i64: -1, 0>} : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @short_permutation(%a: tensor<2x3x4xf32>) -> tensor<3x2xf32> {
  // expected-error @below {{has a permutation of 2 dimensions, but an input of shape [2, 3, 4]}}
  %0 = fuse.transpose %a {permutation = array<i64: 1, 0>} : (tensor<2x3x4xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

// -----

func.func @element_count(%a: tensor<2x3xf32>) -> tensor<7xf32> {
  // expected-error @below {{cannot fit the 6 elements of [2, 3] to [7]}}
  %0 = fuse.reshape %a : (tensor<2x3xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

// -----

func.func @indivisible(%a: tensor<2x3xf32>) -> tensor<?x4xf32> {
  // expected-error @below {{cannot fit the 6 elements of [2, 3] to [?, 4]}}
  %0 = fuse.reshape %a : (tensor<2x3xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

// -----

func.func @indivisible_input(%a: tensor<?x4xf32>) -> tensor<6xf32> {
  // expected-error @below {{cannot fit the 6 elements of [6] to [?, 4]}}
  %0 = fuse.reshape %a : (tensor<?x4xf32>) -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

func.func @missing_size(%a: tensor<?xf32>, %b: index) -> tensor<?x?xf32> {
  // expected-error @below {{needs 2 sizes for the shape [?, ?], but has 1}}
  %0 = fuse.reshape %a, %b : (tensor<?xf32>, index) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

func.func @inferred_beside_zero(%a: tensor<?xf32>) -> tensor<?x0xf32> {
  // expected-error @below {{cannot infer the '?' in [?, 0], since another size is 0}}
  %0 = fuse.reshape %a : (tensor<?xf32>) -> tensor<?x0xf32>
  return %0 : tensor<?x0xf32>
}
