// RUN: fuse-inference-test %s

// Result types are unranked where possible, so that they give nothing away.

func.func @scalar(%a: tensor<f32>) {
  // expected-remark @below {{[] of 'f32'}}
  %0 = fuse.exp %a : (tensor<f32>) -> tensor<*xf32>
  return
}

func.func @broadcast(%a: tensor<?x1x?xf32>, %b: tensor<4x8xf32>) {
  // expected-remark @below {{[?, 4, 8] of 'f32'}}
  %0 = fuse.add %a, %b : (tensor<?x1x?xf32>, tensor<4x8xf32>) -> tensor<*xf32>
  return
}

func.func @unranked(%a: tensor<*xf32>, %b: tensor<4xf32>) {
  // expected-remark @below {{unranked of 'f32'}}
  %0 = fuse.add %a, %b : (tensor<*xf32>, tensor<4xf32>) -> tensor<*xf32>
  return
}

func.func @compare(%a: tensor<0x1xf32>, %b: tensor<?xf32>) {
  // expected-remark @below {{[0, ?] of 'i1'}}
  %0 = fuse.compare lt, %a, %b : (tensor<0x1xf32>, tensor<?xf32>) -> tensor<*xi1>
  return
}

func.func @select(%a: tensor<2x1xi1>, %b: tensor<3xi8>, %c: tensor<i8>) {
  // expected-remark @below {{[2, 3] of 'i8'}}
  %0 = fuse.select %a, %b, %c : (tensor<2x1xi1>, tensor<3xi8>, tensor<i8>) -> tensor<*xi8>
  return
}

func.func @cast(%a: tensor<?x2xf32>) {
  // expected-remark @below {{[?, 2] of any type}}
  %0 = fuse.cast %a : (tensor<?x2xf32>) -> tensor<*xi8>
  return
}

func.func @matmul(%a: tensor<5x1x?x8xf32>, %b: tensor<3x8x4xf32>) {
  // expected-remark @below {{[5, 3, ?, 4] of any type}}
  %0 = fuse.matmul %a, %b : (tensor<5x1x?x8xf32>, tensor<3x8x4xf32>) -> tensor<*xf32>
  return
}

func.func @matvec(%a: tensor<2x8xf32>, %b: tensor<?xf32>) {
  // expected-remark @below {{[2] of any type}}
  %0 = fuse.matmul %a, %b : (tensor<2x8xf32>, tensor<?xf32>) -> tensor<*xf32>
  return
}

func.func @transpose(%a: tensor<2x?x4xf32>) {
  // expected-remark @below {{[4, 2, ?] of 'f32'}}
  %0 = fuse.transpose %a {permutation = array<i64: 2, 0, 1>} : (tensor<2x?x4xf32>) -> tensor<*xf32>
  return
}

func.func @reshape(%a: tensor<6xf32>) {
  // expected-remark @below {{unranked of 'f32'}}
  %0 = fuse.reshape %a : (tensor<6xf32>) -> tensor<2x3xf32>
  return
}

func.func @reduce(%a: tensor<?x8xf32>) {
  // expected-remark @below {{[?, 1] of 'f32'}}
  %0 = fuse.reduce_sum %a {axis = -1} : (tensor<?x8xf32>) -> tensor<*xf32>
  return
}

func.func @softmax(%a: tensor<?x8xf32>) {
  // expected-remark @below {{[?, 8] of 'f32'}}
  %0 = fuse.softmax %a {axis = 0} : (tensor<?x8xf32>) -> tensor<*xf32>
  return
}

func.func @cross_entropy(%a: tensor<?x8xf32>, %b: tensor<4x?xf32>) {
  // expected-remark @below {{[1] of 'f32'}}
  %0 = fuse.softmax_cross_entropy %a, %b : (tensor<?x8xf32>, tensor<4x?xf32>) -> tensor<*xf32>
  return
}

func.func @norm(%a: tensor<?x?xf32>, %b: tensor<8xf32>) {
  // expected-remark @below {{[?, 8] of 'f32'}}
  %0 = fuse.rms_norm %a, %b {epsilon = 0.0 : f32} : (tensor<?x?xf32>, tensor<8xf32>) -> tensor<*xf32>
  return
}

func.func @log_matmul(%a: tensor<2x?x8xf32>, %b: tensor<8x4xf32>) {
  // expected-remark @below {{[2, ?, 4] of 'f32'}}
  %0 = fuse.log_matmul %a, %b : (tensor<2x?x8xf32>, tensor<8x4xf32>) -> tensor<*xf32>
  return
}

func.func @conv(%a: tensor<?x3x9x9xf32>, %b: tensor<8x3x3x3xf32>) {
  // expected-remark @below {{[?, 8, 5, 5] of any type}}
  %0 = fuse.conv2d %a, %b {strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, padding = array<i64: 1, 0, 1, 0>} : (tensor<?x3x9x9xf32>, tensor<8x3x3x3xf32>) -> tensor<*xf32>
  return
}

func.func @window(%a: tensor<5xf32>) {
  // expected-remark @below {{unranked of 'f32'}}
  %0 = fuse.window %a {axes = array<i64: 0>, strides = array<i64: 1>, dilations = array<i64: 1>} : (tensor<5xf32>) -> tensor<3x3xf32>
  return
}

func.func @bad_broadcast(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @below {{'fuse.add' op cannot broadcast [2] with [3]}}
  %0 = fuse.add %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}

func.func @bad_permutation(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs a permutation of 0 to 1, but has [0, 7]}}
  %0 = fuse.transpose %a {permutation = array<i64: 0, 7>} : (tensor<2x3xf32>) -> tensor<*xf32>
  return
}

func.func @no_axis(%a: tensor<2xf32>) {
  // expected-error @below {{requires attribute 'axis'}}
  %0 = fuse.softmax %a : (tensor<2xf32>) -> tensor<*xf32>
  return
}

func.func @bad_stride(%a: tensor<1x3x9x9xf32>, %b: tensor<8x3x3x3xf32>) {
  // expected-error @below {{for 'strides', but has [0, 1]}}
  %0 = fuse.conv2d %a, %b {strides = array<i64: 0, 1>} : (tensor<1x3x9x9xf32>, tensor<8x3x3x3xf32>) -> tensor<*xf32>
  return
}
