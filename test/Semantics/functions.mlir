// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @ordinary_f32(
    %x: tensor<3xf32> {check.is = "-0.75 0.5 2"}) {
  %0 = fuse.exp %x {check.near = "0.47236655 1.6487213 7.3890561"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %1 = fuse.log %x {check.near = "nan -0.69314718 0.69314718"} : (tensor<3xf32>) -> tensor<3xf32>
  %2 = fuse.sqrt %x {check.near = "nan 0.70710678 1.4142136"} : (tensor<3xf32>) -> tensor<3xf32>
  %3 = fuse.tanh %x {check.near = "-0.63514895 0.46211716 0.96402758"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %4 = fuse.erf %x {check.near = "-0.71115563 0.52049988 0.99532227"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %5 = fuse.sigmoid %x {check.near = "0.3208213 0.62245933 0.88079708"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %6 = fuse.gelu %x {check.near = "-0.16997051 0.34573123 1.9544997"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %7 = fuse.gelu_tanh %x {check.near = "-0.17003944 0.34571401 1.9545977"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %8 = fuse.silu %x {check.near = "-0.24061598 0.31122967 1.7615942"}
      : (tensor<3xf32>) -> tensor<3xf32>
  %9 = fuse.hardswish %x {check.near = "-0.28125 0.29166667 1.6666667"}
      : (tensor<3xf32>) -> tensor<3xf32>
  return
}

func.func @ordinary_f64(
    %x: tensor<3xf64> {check.is = "-0.75 0.5 2"}) {
  %0 = fuse.exp %x {check.near = "0.47236655274101471 1.6487212707001281 7.3890560989306502"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %1 = fuse.log %x {check.near = "nan -0.69314718055994531 0.69314718055994531"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %2 = fuse.sqrt %x {check.near = "nan 0.70710678118654752 1.414213562373095"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %3 = fuse.tanh %x {check.near = "-0.63514895238728732 0.46211715726000976 0.96402758007581688"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %4 = fuse.erf %x {check.near = "-0.71115563365351513 0.52049987781304654 0.99532226501895273"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %5 = fuse.sigmoid %x {check.near = "0.32082130082460703 0.62245933120185456 0.88079707797788244"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %6 = fuse.gelu %x {check.near = "-0.16997051428265115 0.34573123063700655 1.9544997361036416"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %7 = fuse.gelu_tanh %x {check.near = "-0.1700394448343797 0.34571400982514392 1.954597694087775"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %8 = fuse.silu %x {check.near = "-0.24061597561845527 0.31122966560092728 1.7615941559557649"}
      : (tensor<3xf64>) -> tensor<3xf64>
  %9 = fuse.hardswish %x {check.near = "-0.28125 0.29166666666666667 1.6666666666666667"}
      : (tensor<3xf64>) -> tensor<3xf64>
  return
}

func.func @ordinary_f16(
    %x: tensor<3xf16> {check.is = "-0.75 0.5 2"}) {
  %0 = fuse.exp %x {check.near = "0.47237 1.6487 7.3891"} : (tensor<3xf16>) -> tensor<3xf16>
  %1 = fuse.log %x {check.near = "nan -0.69315 0.69315"} : (tensor<3xf16>) -> tensor<3xf16>
  %2 = fuse.sqrt %x {check.near = "nan 0.70711 1.4142"} : (tensor<3xf16>) -> tensor<3xf16>
  %3 = fuse.tanh %x {check.near = "-0.63515 0.46212 0.96403"} : (tensor<3xf16>) -> tensor<3xf16>
  %4 = fuse.erf %x {check.near = "-0.71116 0.5205 0.99532"} : (tensor<3xf16>) -> tensor<3xf16>
  %5 = fuse.sigmoid %x {check.near = "0.32082 0.62246 0.8808"} : (tensor<3xf16>) -> tensor<3xf16>
  %6 = fuse.gelu %x {check.near = "-0.16997 0.34573 1.9545"} : (tensor<3xf16>) -> tensor<3xf16>
  %7 = fuse.gelu_tanh %x {check.near = "-0.17004 0.34571 1.9546"} : (tensor<3xf16>) -> tensor<3xf16>
  %8 = fuse.silu %x {check.near = "-0.24062 0.31123 1.7616"} : (tensor<3xf16>) -> tensor<3xf16>
  %9 = fuse.hardswish %x {check.near = "-0.28125 0.29167 1.6667"} : (tensor<3xf16>) -> tensor<3xf16>
  return
}

func.func @ordinary_bf16(
    %x: tensor<3xbf16> {check.is = "-0.75 0.5 2"}) {
  %0 = fuse.exp %x {check.near = "0.4724 1.649 7.389"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %1 = fuse.log %x {check.near = "nan -0.6931 0.6931"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %2 = fuse.sqrt %x {check.near = "nan 0.7071 1.414"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %3 = fuse.tanh %x {check.near = "-0.6351 0.4621 0.964"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %4 = fuse.erf %x {check.near = "-0.7112 0.5205 0.9953"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %5 = fuse.sigmoid %x {check.near = "0.3208 0.6225 0.8808"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %6 = fuse.gelu %x {check.near = "-0.17 0.3457 1.954"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %7 = fuse.gelu_tanh %x {check.near = "-0.17 0.3457 1.955"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %8 = fuse.silu %x {check.near = "-0.2406 0.3112 1.762"} : (tensor<3xbf16>) -> tensor<3xbf16>
  %9 = fuse.hardswish %x {check.near = "-0.2812 0.2917 1.667"} : (tensor<3xbf16>) -> tensor<3xbf16>
  return
}

func.func @limits_f32(
    %x: tensor<6xf32> {check.is = "nan -inf inf 0 -1024 1024"}) {
  %0 = fuse.exp %x {check.is = "nan 0 inf 1 0 inf"} : (tensor<6xf32>) -> tensor<6xf32>
  %1 = fuse.log %x {check.near = "nan nan inf -inf nan 6.931471805599453"}
      : (tensor<6xf32>) -> tensor<6xf32>
  %2 = fuse.sqrt %x {check.is = "nan nan inf 0 nan 32"} : (tensor<6xf32>) -> tensor<6xf32>
  %3 = fuse.tanh %x {check.is = "nan -1 1 0 -1 1"} : (tensor<6xf32>) -> tensor<6xf32>
  %4 = fuse.erf %x {check.is = "nan -1 1 0 -1 1"} : (tensor<6xf32>) -> tensor<6xf32>
  %5 = fuse.sigmoid %x {check.is = "nan 0 1 0.5 0 1"} : (tensor<6xf32>) -> tensor<6xf32>
  %6 = fuse.relu %x {check.is = "nan 0 inf 0 0 1024"} : (tensor<6xf32>) -> tensor<6xf32>
  %7 = fuse.gelu %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf32>) -> tensor<6xf32>
  %8 = fuse.gelu_tanh %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf32>) -> tensor<6xf32>
  %9 = fuse.silu %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf32>) -> tensor<6xf32>
  %10 = fuse.hardswish %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf32>) -> tensor<6xf32>
  return
}

func.func @limits_f64(
    %x: tensor<6xf64> {check.is = "nan -inf inf 0 -1024 1024"}) {
  %0 = fuse.exp %x {check.is = "nan 0 inf 1 0 inf"} : (tensor<6xf64>) -> tensor<6xf64>
  %1 = fuse.log %x {check.near = "nan nan inf -inf nan 6.931471805599453"}
      : (tensor<6xf64>) -> tensor<6xf64>
  %2 = fuse.sqrt %x {check.is = "nan nan inf 0 nan 32"} : (tensor<6xf64>) -> tensor<6xf64>
  %3 = fuse.tanh %x {check.is = "nan -1 1 0 -1 1"} : (tensor<6xf64>) -> tensor<6xf64>
  %4 = fuse.erf %x {check.is = "nan -1 1 0 -1 1"} : (tensor<6xf64>) -> tensor<6xf64>
  %5 = fuse.sigmoid %x {check.is = "nan 0 1 0.5 0 1"} : (tensor<6xf64>) -> tensor<6xf64>
  %6 = fuse.relu %x {check.is = "nan 0 inf 0 0 1024"} : (tensor<6xf64>) -> tensor<6xf64>
  %7 = fuse.gelu %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf64>) -> tensor<6xf64>
  %8 = fuse.gelu_tanh %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf64>) -> tensor<6xf64>
  %9 = fuse.silu %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf64>) -> tensor<6xf64>
  %10 = fuse.hardswish %x {check.is = "nan nan inf 0 -0 1024"} : (tensor<6xf64>) -> tensor<6xf64>
  return
}

func.func @tiny(
    %x: tensor<2xf32> {check.is = "1e-9 -1e-30"},
    %low: tensor<f32> {check.is = "-100"},
    %subnormal: tensor<f32> {check.is = "0x1p-149"},
    %tail: tensor<f32> {check.is = "-30"}) {
  %0 = fuse.tanh %x {check.near = "1e-9 -1e-30"} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = fuse.erf %x {check.near = "1.1283792e-9 -1.1283792e-30"} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = fuse.exp %low {check.is = "0x1bp-149"} : (tensor<f32>) -> tensor<f32>
  %3 = fuse.log %subnormal {check.near = "-103.27893"} : (tensor<f32>) -> tensor<f32>
  %4 = fuse.sigmoid %tail {check.near = "9.357623e-14"} : (tensor<f32>) -> tensor<f32>
  return
}

func.func @rounding(
    %x: tensor<9xf32> {check.is = "0.5 1.5 2.5 -2.5 -0.25 0.49999997 8388609 inf nan"},
    %d: tensor<2xf64> {check.is = "4503599627370497 2251799813685248.5"},
    %h: tensor<2xf16> {check.is = "1022.5 -1023.5"}) {
  %0 = fuse.round %x {check.is = "0 2 2 -2 -0 0 8388609 inf nan"} : (tensor<9xf32>) -> tensor<9xf32>
  %1 = fuse.round %d {check.is = "4503599627370497 2251799813685248"}
      : (tensor<2xf64>) -> tensor<2xf64>
  %2 = fuse.round %h {check.is = "1022 -1024"} : (tensor<2xf16>) -> tensor<2xf16>
  return
}
