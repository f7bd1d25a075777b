// RUN: fuse-opt %s --split-input-file --verify-diagnostics

func.func @unranked(%x: tensor<*xf32>, %w: tensor<4x3x3x3xf32>) {
  %0 = fuse.conv2d %x, %w : (tensor<*xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @rank(%x: tensor<3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{needs operands of rank 4, but has [3, 8, 8] and [4, 3, 3, 3]}}
  %0 = fuse.conv2d %x, %w : (tensor<3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @types(%x: tensor<1x3x8x8xi8>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{cannot multiply 'i8' by 'f32'}}
  %0 = fuse.conv2d %x, %w : (tensor<1x3x8x8xi8>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @stride(%x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{needs 2 values from 1 to 16777216 for 'strides', but has [1, 0]}}
  %0 = fuse.conv2d %x, %w {strides = array<i64: 1, 0>} : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @padding(%x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{needs 4 values from 0 to 16777216 for 'padding', but has [1, 1]}}
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1>} : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @no_groups(%x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{groups, but has 0}}
  %0 = fuse.conv2d %x, %w {groups = 0} : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @groups(%x: tensor<1x3x8x8xf32>, %w: tensor<4x1x3x3xf32>) {
  // expected-error @+1 {{cannot divide 4 filters into 3 groups}}
  %0 = fuse.conv2d %x, %w {groups = 3} : (tensor<1x3x8x8xf32>, tensor<4x1x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @channels(%x: tensor<1x4x8x8xf32>, %w: tensor<4x4x3x3xf32>) {
  // expected-error @+1 {{with 2 channels in a group, but weights of shape [4, 4, 3, 3] for 4}}
  %0 = fuse.conv2d %x, %w {groups = 2} : (tensor<1x4x8x8xf32>, tensor<4x4x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @empty_filters(%x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x0xf32>) {
  // expected-error @+1 {{has filters of width 0}}
  %0 = fuse.conv2d %x, %w : (tensor<1x3x8x8xf32>, tensor<4x3x3x0xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @large_filters(%x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{cannot fit filters of height 3 and dilation 4 into a padded height of 8}}
  %0 = fuse.conv2d %x, %w {dilations = array<i64: 4, 1>} : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @result(%x: tensor<?x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // expected-error @+1 {{has a result of shape [?, 4, 8, 8], but its operands give [?, 4, 6, 6]}}
  %0 = fuse.conv2d %x, %w : (tensor<?x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<?x4x8x8xf32>
  return
}

// -----

func.func @window_axis(%x: tensor<2x8xf32>) {
  // expected-error @+1 {{needs distinct axes of [2, 8], but has [2]}}
  %0 = fuse.window %x {axes = array<i64: 2>, strides = array<i64: 2>, dilations = array<i64: 1>}
      : (tensor<2x8xf32>) -> tensor<2x3x3xf32>
  return
}

// -----

func.func @window_shape(%x: tensor<2x8xf32>) {
  // expected-error @+1 {{cannot get [3, 3, 3] from [2, 8] by windows along [1]}}
  %0 = fuse.window %x {axes = array<i64: 1>, strides = array<i64: 2>, dilations = array<i64: 1>}
      : (tensor<2x8xf32>) -> tensor<3x3x3xf32>
  return
}

// -----

func.func @window_sizes(%x: tensor<2x8xf32>) {
  // expected-error @+1 {{needs 1 sizes for the shape [2, ?, 3], but has 0}}
  %0 = fuse.window %x {axes = array<i64: 1>, strides = array<i64: 2>, dilations = array<i64: 1>}
      : (tensor<2x8xf32>) -> tensor<2x?x3xf32>
  return
}

// -----

func.func @window_bounds(%x: tensor<2x8xf32>) {
  // expected-error @+1 {{cannot fit 4 windows of 3 places, with stride 2 and dilation 1, into a size of 8}}
  %0 = fuse.window %x {axes = array<i64: 1>, strides = array<i64: 2>, dilations = array<i64: 1>}
      : (tensor<2x8xf32>) -> tensor<2x4x3xf32>
  return
}
