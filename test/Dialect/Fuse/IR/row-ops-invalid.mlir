// RUN: fuse-opt %s --split-input-file --verify-diagnostics

func.func @unranked_is_valid(%x: tensor<*xf32>) {
  %0 = fuse.softmax %x {axis = -7} : (tensor<*xf32>) -> tensor<*xf32>
  %1 = fuse.rms_norm %x, %x {epsilon = 0.0 : f32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %2 = fuse.log_matmul %x, %x : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @axis(%x: tensor<2x3xf32>) {
  // expected-error @below {{has the axis -3, which an input of shape [2, 3] lacks}}
  %0 = fuse.softmax %x {axis = -3} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @axis_stays(%x: tensor<2x3xf32>) {
  // expected-error @below {{has a result of shape [2], but its operands give [2, 1]}}
  %0 = fuse.reduce_sum %x {axis = 1} : (tensor<2x3xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @labels(%x: tensor<2x3xf32>, %y: tensor<1x3xf32>) {
  // expected-error @below {{rows by classes, but has [2, 3] and [1, 3]}}
  %0 = fuse.softmax_cross_entropy %x, %y : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @scale(%x: tensor<2x3xf32>, %s: tensor<4xf32>) {
  // expected-error @below {{sizes 3 and 4 differ}}
  %0 = fuse.rms_norm %x, %s {epsilon = 0.0 : f32} : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @input_stretches(%x: tensor<3xf32>, %s: tensor<2x3xf32>) {
  // expected-error @below {{would broadcast its input from [3] to [2, 3]}}
  %0 = fuse.rms_norm %x, %s {epsilon = 0.0 : f32} : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @scalar_norm(%x: tensor<f32>) {
  // expected-error @below {{needs an input of rank 1 or more}}
  %0 = fuse.rms_norm %x, %x {epsilon = 0.0 : f32} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @epsilon(%x: tensor<2x3xf32>) {
  // expected-error @below {{needs a finite epsilon of 0 or more, but has -1}}
  %0 = fuse.layer_norm %x, %x, %x {epsilon = -1.0 : f32} : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @vector(%x: tensor<2x3xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{needs operands of rank 2 or more, but has [2, 3] and [3]}}
  %0 = fuse.log_matmul %x, %v : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}
