// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @special_values_f32(
    %a: tensor<7xf32> {check.is = "6 -1 0 inf nan 1 -0"},
    %b: tensor<7xf32> {check.is = "-4 0 0 inf 1 nan 2"}) {
  %0 = fuse.add %a, %b {check.is = "2 -1 0 inf nan nan 2"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %1 = fuse.sub %a, %b {check.is = "10 -1 0 nan nan nan -2"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %2 = fuse.mul %a, %b {check.is = "-24 -0 0 inf nan nan -0"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %3 = fuse.div %a, %b {check.is = "-1.5 -inf nan nan nan nan -0"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %4 = fuse.max %a, %b {check.is = "6 0 0 inf nan nan 2"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %5 = fuse.min %a, %b {check.is = "-4 -1 0 inf nan nan -0"}
      : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  %6 = fuse.neg %a {check.is = "-6 1 -0 -inf nan -1 0"} : (tensor<7xf32>) -> tensor<7xf32>
  %7 = fuse.abs %a {check.is = "6 1 0 inf nan 1 0"} : (tensor<7xf32>) -> tensor<7xf32>
  return
}

func.func @special_values_f64(
    %a: tensor<7xf64> {check.is = "6 -1 0 inf nan 1 -0"},
    %b: tensor<7xf64> {check.is = "-4 0 0 inf 1 nan 2"}) {
  %0 = fuse.add %a, %b {check.is = "2 -1 0 inf nan nan 2"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %1 = fuse.sub %a, %b {check.is = "10 -1 0 nan nan nan -2"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %2 = fuse.mul %a, %b {check.is = "-24 -0 0 inf nan nan -0"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %3 = fuse.div %a, %b {check.is = "-1.5 -inf nan nan nan nan -0"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %4 = fuse.max %a, %b {check.is = "6 0 0 inf nan nan 2"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %5 = fuse.min %a, %b {check.is = "-4 -1 0 inf nan nan -0"}
      : (tensor<7xf64>, tensor<7xf64>) -> tensor<7xf64>
  %6 = fuse.neg %a {check.is = "-6 1 -0 -inf nan -1 0"} : (tensor<7xf64>) -> tensor<7xf64>
  %7 = fuse.abs %a {check.is = "6 1 0 inf nan 1 0"} : (tensor<7xf64>) -> tensor<7xf64>
  return
}

func.func @special_values_f16(
    %a: tensor<7xf16> {check.is = "6 -1 0 inf nan 1 -0"},
    %b: tensor<7xf16> {check.is = "-4 0 0 inf 1 nan 2"}) {
  %0 = fuse.add %a, %b {check.is = "2 -1 0 inf nan nan 2"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %1 = fuse.sub %a, %b {check.is = "10 -1 0 nan nan nan -2"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %2 = fuse.mul %a, %b {check.is = "-24 -0 0 inf nan nan -0"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %3 = fuse.div %a, %b {check.is = "-1.5 -inf nan nan nan nan -0"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %4 = fuse.max %a, %b {check.is = "6 0 0 inf nan nan 2"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %5 = fuse.min %a, %b {check.is = "-4 -1 0 inf nan nan -0"}
      : (tensor<7xf16>, tensor<7xf16>) -> tensor<7xf16>
  %6 = fuse.neg %a {check.is = "-6 1 -0 -inf nan -1 0"} : (tensor<7xf16>) -> tensor<7xf16>
  %7 = fuse.abs %a {check.is = "6 1 0 inf nan 1 0"} : (tensor<7xf16>) -> tensor<7xf16>
  return
}

func.func @special_values_bf16(
    %a: tensor<7xbf16> {check.is = "6 -1 0 inf nan 1 -0"},
    %b: tensor<7xbf16> {check.is = "-4 0 0 inf 1 nan 2"}) {
  %0 = fuse.add %a, %b {check.is = "2 -1 0 inf nan nan 2"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %1 = fuse.sub %a, %b {check.is = "10 -1 0 nan nan nan -2"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %2 = fuse.mul %a, %b {check.is = "-24 -0 0 inf nan nan -0"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %3 = fuse.div %a, %b {check.is = "-1.5 -inf nan nan nan nan -0"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %4 = fuse.max %a, %b {check.is = "6 0 0 inf nan nan 2"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %5 = fuse.min %a, %b {check.is = "-4 -1 0 inf nan nan -0"}
      : (tensor<7xbf16>, tensor<7xbf16>) -> tensor<7xbf16>
  %6 = fuse.neg %a {check.is = "-6 1 -0 -inf nan -1 0"} : (tensor<7xbf16>) -> tensor<7xbf16>
  %7 = fuse.abs %a {check.is = "6 1 0 inf nan 1 0"} : (tensor<7xbf16>) -> tensor<7xbf16>
  return
}

// Ties go to the even neighbour.
func.func @narrow_rounding(
    %h: tensor<3xf16> {check.is = "2048 2050 65504"},
    %k: tensor<3xf16> {check.is = "1 1 16"},
    %b: tensor<2xbf16> {check.is = "256 258"},
    %one: tensor<bf16> {check.is = "1"}) {
  %0 = fuse.add %h, %k {check.is = "2048 2052 inf"}
      : (tensor<3xf16>, tensor<3xf16>) -> tensor<3xf16>
  %1 = fuse.add %one, %b {check.is = "256 260"} : (tensor<bf16>, tensor<2xbf16>) -> tensor<2xbf16>
  return
}

func.func @pow_f32(
    %x: tensor<14xf32> {check.is = "3 -2 -2 -8 4 nan 1 -1 -0 0 -inf -inf 0.5 2"},
    %y: tensor<14xf32> {check.is = "2 3 -2 0.5 0.5 0 nan inf -3 -2 3 0.5 inf 2000"}) {
  %0 = fuse.pow %x, %y {check.is = "9 -8 0.25 nan 2 1 1 1 -inf inf -inf inf 0 inf"}
      : (tensor<14xf32>, tensor<14xf32>) -> tensor<14xf32>
  return
}

func.func @pow_f64(
    %x: tensor<14xf64> {check.is = "3 -2 -2 -8 4 nan 1 -1 -0 0 -inf -inf 0.5 2"},
    %y: tensor<14xf64> {check.is = "2 3 -2 0.5 0.5 0 nan inf -3 -2 3 0.5 inf 2000"}) {
  %0 = fuse.pow %x, %y {check.is = "9 -8 0.25 nan 2 1 1 1 -inf inf -inf inf 0 inf"}
      : (tensor<14xf64>, tensor<14xf64>) -> tensor<14xf64>
  return
}

func.func @signed(
    %a: tensor<6xi8> {check.is = "127 -128 -7 7 5 -128"},
    %b: tensor<6xi8> {check.is = "1 -1 2 -2 0 1"}) {
  %0 = fuse.add %a, %b {check.is = "-128 127 -5 5 5 -127"}
      : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %1 = fuse.sub %a, %b {check.is = "126 -127 -9 9 5 127"}
      : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %2 = fuse.mul %a, %a {check.is = "1 0 49 49 25 0"} : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %3 = fuse.div %a, %b {check.is = "127 -128 -3 -3 0 -128"}
      : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %4 = fuse.max %a, %b {check.is = "127 -1 2 7 5 1"} : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %5 = fuse.min %a, %b {check.is = "1 -128 -7 -2 0 -128"}
      : (tensor<6xi8>, tensor<6xi8>) -> tensor<6xi8>
  %6 = fuse.neg %a {check.is = "-127 -128 7 -7 -5 -128"} : (tensor<6xi8>) -> tensor<6xi8>
  %7 = fuse.abs %a {check.is = "127 -128 7 7 5 -128"} : (tensor<6xi8>) -> tensor<6xi8>
  %8 = fuse.relu %a {check.is = "127 0 0 7 5 0"} : (tensor<6xi8>) -> tensor<6xi8>
  %9 = fuse.round %a {check.is = "127 -128 -7 7 5 -128"} : (tensor<6xi8>) -> tensor<6xi8>
  return
}

func.func @unsigned(
    %a: tensor<4xui8> {check.is = "255 128 3 200"},
    %b: tensor<4xui8> {check.is = "1 255 0 7"}) {
  %0 = fuse.add %a, %b {check.is = "0 127 3 207"} : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %1 = fuse.sub %a, %b {check.is = "254 129 3 193"}
      : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %2 = fuse.div %a, %b {check.is = "255 0 0 28"} : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %3 = fuse.max %a, %b {check.is = "255 255 3 200"}
      : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %4 = fuse.min %a, %b {check.is = "1 128 0 7"} : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %5 = fuse.abs %a {check.is = "255 128 3 200"} : (tensor<4xui8>) -> tensor<4xui8>
  %6 = fuse.relu %a {check.is = "255 128 3 200"} : (tensor<4xui8>) -> tensor<4xui8>
  %7 = fuse.pow %a, %b {check.is = "255 0 1 0"} : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  %8 = fuse.compare lt, %a, %b {check.is = "0 1 0 0"}
      : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi1>
  return
}

func.func @wide(
    %a: tensor<3xi32> {check.is = "-2147483648 9 -9"},
    %b: tensor<3xi32> {check.is = "-1 0 4"},
    %c: tensor<3xi64> {check.is = "-9223372036854775808 9007199254740993 1"},
    %d: tensor<3xi64> {check.is = "-1 1 0"},
    %x: tensor<7xi32> {check.is = "3 -2 2 2 1 -1 0"},
    %n: tensor<7xi32> {check.is = "4 3 32 -1 -5 -3 0"}) {
  %0 = fuse.div %a, %b {check.is = "-2147483648 0 -2"}
      : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  %1 = fuse.div %c, %d {check.is = "-9223372036854775808 9007199254740993 0"}
      : (tensor<3xi64>, tensor<3xi64>) -> tensor<3xi64>
  %2 = fuse.add %c, %d {check.is = "9223372036854775807 9007199254740994 1"}
      : (tensor<3xi64>, tensor<3xi64>) -> tensor<3xi64>
  %3 = fuse.pow %x, %n {check.is = "81 -8 0 0 1 -1 1"}
      : (tensor<7xi32>, tensor<7xi32>) -> tensor<7xi32>
  return
}

func.func @booleans(
    %a: tensor<4xi1> {check.is = "0 0 1 1"},
    %b: tensor<4xi1> {check.is = "0 1 0 1"}) {
  %0 = fuse.add %a, %b {check.is = "0 1 1 1"} : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %1 = fuse.mul %a, %b {check.is = "0 0 0 1"} : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %2 = fuse.max %a, %b {check.is = "0 1 1 1"} : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %3 = fuse.min %a, %b {check.is = "0 0 0 1"} : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %4 = fuse.compare lt, %a, %b {check.is = "0 1 0 0"} : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  return
}

func.func @compare_and_select(
    %a: tensor<5xf32> {check.is = "1 2 3 nan -0"},
    %b: tensor<5xf32> {check.is = "2 2 2 nan 0"},
    %rows: tensor<2x1xi1> {check.is = "1 0"},
    %other: tensor<f32> {check.is = "7"}) {
  %0 = fuse.compare eq, %a, %b {check.is = "0 1 0 0 1"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %1 = fuse.compare ne, %a, %b {check.is = "1 0 1 1 0"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %2 = fuse.compare lt, %a, %b {check.is = "1 0 0 0 0"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %3 = fuse.compare le, %a, %b {check.is = "1 1 0 0 1"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %4 = fuse.compare gt, %a, %b {check.is = "0 0 1 0 0"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %5 = fuse.compare ge, %a, %b {check.is = "0 1 1 0 1"}
      : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xi1>
  %6 = fuse.select %3, %a, %other {check.is = "1 2 7 7 -0"}
      : (tensor<5xi1>, tensor<5xf32>, tensor<f32>) -> tensor<5xf32>
  %7 = fuse.select %rows, %a, %other {check.is = "1 2 3 nan -0, 7 7 7 7 7"}
      : (tensor<2x1xi1>, tensor<5xf32>, tensor<f32>) -> tensor<2x5xf32>
  return
}
