// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @transposes(
    %x: tensor<2x3x2xi32> {check.is = "0 1 2 3 4 5 6 7 8 9 10 11"},
    %cube: tensor<2x2x2xf16> {check.is = "0 1 2 3 4 5 6 7"},
    %flags: tensor<2x3xi1> {check.is = "1 1 0, 0 1 0"}) {
  %0 = fuse.transpose %x {permutation = array<i64: 2, 0, 1>, check.is = "0 2 4, 6 8 10, 1 3 5, 7 9 11"}
      : (tensor<2x3x2xi32>) -> tensor<2x2x3xi32>
  // Only the values tell a permutation of a cube from its inverse.
  %1 = fuse.transpose %cube {permutation = array<i64: 1, 2, 0>, check.is = "0 4 1 5 2 6 3 7"}
      : (tensor<2x2x2xf16>) -> tensor<2x2x2xf16>
  %2 = fuse.transpose %flags {permutation = array<i64: 1, 0>, check.is = "1 0, 1 1, 0 0"}
      : (tensor<2x3xi1>) -> tensor<3x2xi1>
  return
}

func.func @reshapes(
    %x: tensor<2x3xf32> {check.is = "1 2 3, 4 5 6"},
    %one: tensor<f32> {check.is = "7"},
    %none: tensor<0x3xf32> {check.is = ""}) {
  %0 = fuse.reshape %x {check.is = "1 2, 3 4, 5 6"} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = fuse.transpose %0 {permutation = array<i64: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %2 = fuse.reshape %1 {check.is = "1 3 5 2 4 6"} : (tensor<2x3xf32>) -> tensor<1x6x1xf32>
  %3 = fuse.reshape %one {check.is = "7"} : (tensor<f32>) -> tensor<1x1xf32>
  %4 = fuse.reshape %none {check.is = ""} : (tensor<0x3xf32>) -> tensor<5x0xf32>
  return
}

func.func @broadcasts(
    %column: tensor<2x1xf32> {check.is = "10 20"},
    %row: tensor<3xf32> {check.is = "1 2 3"},
    %scalar: tensor<f32> {check.is = "0.5"},
    %none: tensor<0xf32> {check.is = ""}) {
  %0 = fuse.sub %column, %row {check.is = "9 8 7, 19 18 17"}
      : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %1 = fuse.div %scalar, %column {check.near = "0.05 0.025"}
      : (tensor<f32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  %2 = fuse.add %column, %none {check.is = ""} : (tensor<2x1xf32>, tensor<0xf32>) -> tensor<2x0xf32>
  return
}

func.func @slices_that_drop_dimensions_and_take_steps(
    %x: tensor<2x3x2xi32> {check.is = "0 1 2 3 4 5 6 7 8 9 10 11"}) {
  %0 = tensor.extract_slice %x[1, 0, 1] [1, 1, 1] [3, 2, 2] {check.is = "7"} : tensor<2x3x2xi32> to tensor<1xi32>
  %1 = tensor.extract_slice %x[1, 0, 1] [1, 2, 1] [2, 2, 3] {check.is = "7 11"} : tensor<2x3x2xi32> to tensor<2x1xi32>
  %2 = tensor.insert_slice %1 into %x[0, 2, 0] [2, 1, 1] [1, 2, 2] {check.is = "0 1 2 3 7 5 6 7 8 9 11 11"}
      : tensor<2x1xi32> into tensor<2x3x2xi32>
  return
}
