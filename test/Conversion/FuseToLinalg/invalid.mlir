// RUN: fuse-opt %s --convert-fuse-to-linalg --split-input-file --verify-diagnostics

func.func @unranked(%a: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{cannot be compiled with 'tensor<*xf32>': tensors must be ranked}}
  %0 = fuse.relu %a : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @wrong_size(%a: tensor<6xf32>) -> tensor<?x2xf32> {
  %size = arith.constant 4 : index
  // expected-error @below {{cannot reshape [6] to [4, 2]}}
  %0 = fuse.reshape %a, %size : (tensor<6xf32>, index) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

func.func @negative_size(%a: tensor<?xf32>) -> tensor<?x2xf32> {
  %size = arith.constant -1 : index
  // expected-error @below {{cannot reshape [?] to [-1, 2]}}
  %0 = fuse.reshape %a, %size : (tensor<?xf32>, index) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

func.func @huge_size(%a: tensor<?xf32>) -> tensor<?x2xf32> {
  %size = arith.constant 4611686018427387904 : index
  // expected-error @below {{cannot reshape [?] to [4611686018427387904, 2]}}
  %0 = fuse.reshape %a, %size : (tensor<?xf32>, index) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
