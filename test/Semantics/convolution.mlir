// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @geometry(
    %x: tensor<1x1x3x3xf32> {check.is = "1 2 3, 4 5 6, 7 8 9"},
    %w: tensor<1x1x2x2xf32> {check.is = "1 10, 100 1000"}) {
  %0 = fuse.conv2d %x, %w {check.is = "5421 6532, 8754 9865"}
      : (tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  %1 = fuse.conv2d %x, %w {dilations = array<i64: 2, 1>, check.is = "8721 9832"}
      : (tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x1x2xf32>
  %2 = fuse.conv2d %x, %w {strides = array<i64: 1, 2>, check.is = "5421, 8754"}
      : (tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x2x1xf32>
  // One row on top, and one column on the right.
  %3 = fuse.conv2d %x, %w {padding = array<i64: 1, 0, 0, 1>, strides = array<i64: 2, 2>,
                           check.is = "2100 300, 8754 906"}
      : (tensor<1x1x3x3xf32>, tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return
}

func.func @groups(
    %x: tensor<1x4x1x2xf16> {check.is = "1 2, 3 4, 5 6, 7 8"},
    %all: tensor<1x4x1x1xf16> {check.is = "1 2 3 4"},
    %pairs: tensor<4x2x1x1xf16> {check.is = "1 0, 1 10, 0 1, 10 1"},
    %each: tensor<4x1x1x2xf16> {check.is = "1 10, 10 1, 1 1, 1 -1"}) {
  %0 = fuse.conv2d %x, %all {check.is = "50 60"}
      : (tensor<1x4x1x2xf16>, tensor<1x4x1x1xf16>) -> tensor<1x1x1x2xf16>
  %1 = fuse.conv2d %x, %pairs {groups = 2, check.is = "1 2, 31 42, 7 8, 57 68"}
      : (tensor<1x4x1x2xf16>, tensor<4x2x1x1xf16>) -> tensor<1x4x1x2xf16>
  %2 = fuse.conv2d %x, %each {groups = 4, check.is = "21 34 11 -1"}
      : (tensor<1x4x1x2xf16>, tensor<4x1x1x2xf16>) -> tensor<1x4x1x1xf16>
  return
}

func.func @two_filters_for_each_channel(
    %x: tensor<1x2x1x1xui8> {check.is = "200 3"},
    %w: tensor<4x1x1x1xi8> {check.is = "1 -2 10 100"}) {
  %0 = fuse.conv2d %x, %w {groups = 2, check.is = "200 -400 30 300"}
      : (tensor<1x2x1x1xui8>, tensor<4x1x1x1xi8>) -> tensor<1x4x1x1xi32>
  return
}

// Padding is a zero that is multiplied like any other element.
func.func @infinite_weight(
    %x: tensor<1x1x1x1xf32> {check.is = "2"},
    %w: tensor<1x1x1x1xf32> {check.is = "inf"}) {
  %0 = fuse.conv2d %x, %w {padding = array<i64: 0, 1, 0, 0>, check.is = "nan inf"}
      : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x1x2xf32>
  return
}

func.func @raised(
    %x: tensor<1x2x2x3xf32> {check.is = "1 2 3, 4 5 6, 0 0 1, 1 0 0"},
    %w: tensor<1x2x2x2xf32> {check.is = "1 10, 100 1000, 20000 0, 0 30000"},
    %init: tensor<1x1x1x1xf32> {check.is = "0.5"}) {
  %0 = linalg.conv_2d_nchw_fchw {dilations = dense<[1, 2]> : tensor<2xi64>, check.is = "6431.5"}
      ins(%x, %w : tensor<1x2x2x3xf32>, tensor<1x2x2x2xf32>) outs(%init : tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  return
}
