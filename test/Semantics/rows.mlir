// RUN: fuse-literal-test %s --cpu=%host_cpus

!x = tensor<2x3xf32>

func.func @reductions(
    %x: !x {check.is = "1 2 6, -4 -8 -3"},
    %odd: !x {check.is = "nan 0 inf, -inf -inf -inf"}) {
  %0 = fuse.reduce_sum %x {axis = -1, check.is = "9 -15"} : (!x) -> tensor<2x1xf32>
  %1 = fuse.reduce_sum %x {axis = 0, check.is = "-3 -6 3"} : (!x) -> tensor<1x3xf32>
  %2 = fuse.reduce_max %x {axis = 1, check.is = "6 -3"} : (!x) -> tensor<2x1xf32>
  %3 = fuse.reduce_mean %x {axis = 1, check.is = "3 -5"} : (!x) -> tensor<2x1xf32>
  %4 = fuse.reduce_max %odd {axis = 1, check.is = "nan -inf"} : (!x) -> tensor<2x1xf32>
  return
}

func.func @other_types(
    %s: tensor<3xi8> {check.is = "-100 -100 -7"},
    %u: tensor<3xui8> {check.is = "200 100 7"},
    %h: tensor<5xf16> {check.is = "2048 1 1 1 1"}) {
  %0 = fuse.reduce_sum %s {axis = 0, check.is = "49"} : (tensor<3xi8>) -> tensor<1xi8>
  %1 = fuse.reduce_max %s {axis = 0, check.is = "-7"} : (tensor<3xi8>) -> tensor<1xi8>
  %2 = fuse.reduce_max %u {axis = 0, check.is = "200"} : (tensor<3xui8>) -> tensor<1xui8>
  %3 = fuse.reduce_sum %h {axis = 0, check.is = "2052"} : (tensor<5xf16>) -> tensor<1xf16>
  %zero = arith.constant dense<0.0> : tensor<f16>
  %4 = linalg.reduce ins(%h : tensor<5xf16>) outs(%zero : tensor<f16>) dimensions = [0] {check.is = "2052"}
    (%in: f16, %sum: f16) {
      %add = arith.addf %in, %sum : f16
      linalg.yield %add : f16
    }
  return
}

func.func @empty_rows(
    %x: tensor<2x0xf32> {check.is = ""},
    %w: tensor<0x1xf32> {check.is = ""}) {
  %0 = fuse.reduce_sum %x {axis = 1, check.is = "0 0"} : (tensor<2x0xf32>) -> tensor<2x1xf32>
  %1 = fuse.reduce_max %x {axis = 1, check.is = "-inf -inf"} : (tensor<2x0xf32>) -> tensor<2x1xf32>
  %2 = fuse.reduce_mean %x {axis = 1, check.is = "nan nan"} : (tensor<2x0xf32>) -> tensor<2x1xf32>
  %3 = fuse.softmax %x {axis = 1, check.is = ""} : (tensor<2x0xf32>) -> tensor<2x0xf32>
  %4 = fuse.log_matmul %x, %w {check.is = "-inf -inf"} : (tensor<2x0xf32>, tensor<0x1xf32>) -> tensor<2x1xf32>
  return
}

func.func @softmax(
    %x: !x {check.is = "-200 -201 -202, 1e8 1e8 0"},
    %odd: tensor<4x2xf32> {check.is = "-inf 0, -inf -inf, nan 0, inf 0"}) {
  %0 = fuse.softmax %x {axis = -1, check.near = "0.66524096 0.24472847 0.090030573, 0.5 0.5 0"} : (!x) -> !x
  %1 = fuse.log_softmax %x
      {axis = -1, check.near = "-0.40760596 -1.4076060 -2.4076060, -0.69314718 -0.69314718 -1e8"} : (!x) -> !x
  %2 = fuse.softmax %odd {axis = 1, check.is = "0 1, nan nan, nan nan, nan nan"} : (tensor<4x2xf32>) -> tensor<4x2xf32>
  %3 = fuse.log_softmax %odd {axis = 1, check.is = "-inf 0, nan nan, nan nan, nan nan"}
      : (tensor<4x2xf32>) -> tensor<4x2xf32>
  %empty = tensor.empty() : !x
  %4 = linalg.softmax {check.is = "0 0 0, 1 1 1"} dimension(0) ins(%x : !x) outs(%empty : !x) -> !x
  return
}

func.func @cross_entropy(
    %logits: tensor<3x2xf32> {check.is = "1e8 1e8, 0 -200, 0 -inf"},
    %labels: tensor<3x2xf32> {check.is = "0 1, 0 0.5, 1 0"}) {
  %0 = fuse.softmax_cross_entropy %logits, %labels {check.near = "33.564382"}
      : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<1xf32>
  return
}

// The sums of these rows round, so their first means are not the elements.
func.func @flat_rows(
    %x: tensor<4x1xf32> {check.is = "0.7 1000.1 -4999.9 3e30"},
    %one: tensor<f32> {check.is = "1"}) {
  %zeros = arith.constant dense<0.0> : tensor<771xf32>
  %rows = fuse.add %x, %zeros : (tensor<4x1xf32>, tensor<771xf32>) -> tensor<4x771xf32>
  %norm = fuse.layer_norm %rows, %one, %one {epsilon = 1.0e-12 : f32}
      : (tensor<4x771xf32>, tensor<f32>, tensor<f32>) -> tensor<4x771xf32>
  %0 = fuse.reduce_max %norm {axis = 1, check.is = "1 1 1 1"} : (tensor<4x771xf32>) -> tensor<4x1xf32>
  return
}

func.func @norms(
    %x: tensor<2x2xf32> {check.is = "1 7, 1000001 999995"},
    %h: tensor<2xf16> {check.is = "1000 7000"},
    %scale: tensor<2xf32> {check.is = "5 10"},
    %bias: tensor<2xf32> {check.is = "1 2"},
    %one: tensor<f16> {check.is = "1"}) {
  %0 = fuse.layer_norm %x, %scale, %bias {epsilon = 16.0 : f32, check.near = "-2 8, 4 -4"}
      : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %1 = fuse.rms_norm %h, %one {epsilon = 0.0 : f32, check.near = "0.2 1.4"}
      : (tensor<2xf16>, tensor<f16>) -> tensor<2xf16>
  return
}

// Each row's maximum meets the minimum of some column.
func.func @log_matmul(
    %a: tensor<2x2xf32> {check.is = "0 -500, 1 2"},
    %b: tensor<2x2xf32> {check.is = "-500 3, 0 2"},
    %oddA: tensor<4x2xf32> {check.is = "0 -inf, -inf -inf, inf 0, 0 nan"},
    %oddB: tensor<2x3xf32> {check.is = "-inf 1 0, 2 3 inf"},
    %c: tensor<1x2xf64> {check.is = "0 -5000"},
    %d: tensor<2x2x1xf64> {check.is = "-5000 0, 1 1"}) {
  %0 = fuse.log_matmul %a, %b {check.near = "-499.30685 3, 2 4.6931472"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = fuse.log_matmul %oddA, %oddB {check.near = "-inf 1 nan, -inf -inf nan, nan inf inf, nan nan nan"}
      : (tensor<4x2xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %2 = fuse.log_matmul %c, %d {check.near = "-4999.30685281944 1"}
      : (tensor<1x2xf64>, tensor<2x2x1xf64>) -> tensor<2x1x1xf64>
  return
}
