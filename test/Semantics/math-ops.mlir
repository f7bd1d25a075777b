// The ops of the math dialect that Fuse spells out itself, even at -O0.
// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @classes(
    %s: tensor<7xf32> {check.is = "0 -1e-39 1.17549435e-38 -3 inf -inf nan"},
    %h: tensor<4xf16> {check.is = "6e-5 6.104e-5 65504 inf"}) {
  %0 = math.isinf %s {check.is = "0 0 0 0 1 1 0"} : tensor<7xf32>
  %1 = math.isnormal %s {check.is = "0 0 1 1 0 0 0"} : tensor<7xf32>
  %2 = math.isinf %h {check.is = "0 0 0 1"} : tensor<4xf16>
  %3 = math.isnormal %h {check.is = "0 1 1 0"} : tensor<4xf16>
  return
}

func.func @clamp(
    %x: tensor<4xf32> {check.is = "-5 0.5 5 nan"},
    %low: tensor<4xf32> {check.is = "-1 -1 -1 -1"},
    %high: tensor<4xf32> {check.is = "2 2 2 2"}) {
  %0 = math.clampf %x to [%low, %high] {check.is = "-1 0.5 2 nan"} : tensor<4xf32>
  return
}

func.func @sincos(%x: tensor<2xf32> {check.is = "0 1"}) {
  %sin, %cos = math.sincos %x {check.near = "0 0.84147098"} : tensor<2xf32>
  %0 = math.absf %cos {check.near = "1 0.54030231"} : tensor<2xf32>
  return
}

func.func @integer_powers(
    %x: tensor<8xi32> {check.is = "3 -2 0 1 -1 -1 5 3"},
    %n: tensor<8xi32> {check.is = "4 5 0 -7 -3 -4 -1 21"}) {
  %0 = math.ipowi %x, %n {check.is = "81 -32 1 1 -1 1 0 1870418611"} : tensor<8xi32>
  return
}

func.func @float_powers(
    %x: tensor<6xf32> {check.is = "-2 -2 -1 -1 -0 nan"},
    %n: tensor<6xi64> {check.is = "3 -2 9007199254740993 9007199254740994 -1 0"}) {
  %0 = math.fpowi %x, %n {check.is = "-8 0.25 -1 1 -inf 1"} : tensor<6xf32>, tensor<6xi64>
  return
}
