// What exporters emit beside matmuls compiles, and to vector code where it can.

// DEFINE: %{entry} =
// DEFINE: %{check} = fuse-run %s --check --explain --entry=%{entry} 2>&1 | FileCheck %s --implicit-check-not='scalar loops'
// REDEFINE: %{entry} = generated
// RUN: %{check}
// REDEFINE: %{entry} = padded
// RUN: %{check}
// REDEFINE: %{entry} = sliced
// RUN: %{check}
// REDEFINE: %{entry} = argmax
// RUN: %{check}
// REDEFINE: %{entry} = scan
// RUN: %{check}
// REDEFINE: %{entry} = globals
// RUN: %{check}
// REDEFINE: %{entry} = named
// RUN: %{check}
// REDEFINE: %{entry} = reshaped
// RUN: %{check}
// REDEFINE: %{entry} = pooled --size=size0=5
// RUN: %{check}
// RUN: not fuse-run %s --entry=pooled --size=size0=4 2>&1 | FileCheck %s --check-prefix=UNFIT
// RUN: fuse-run %s --check --explain --entry=single_scan 2>&1 | FileCheck %s --check-prefixes=SCALAR,CHECK

// UNFIT: status 2
// SCALAR: scalar loops: it reduces a single row, in an order that must be kept
// CHECK: output 0 matches -O0

#id = affine_map<(i) -> (i)>
#all = affine_map<(i) -> ()>
#id2 = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global private @bias(dense<[1.0, 2.0, 3.0]> : tensor<3xf32>) : tensor<3xf32>

func.func @generated(%x: tensor<40xi64>) -> (tensor<5x19xi64>, tensor<2xi64>) {
  %0 = tensor.generate {
  ^bb0(%i: index, %j: index):
    %at = affine.apply affine_map<(i, j) -> (i * 3 + j)>(%i, %j)
    %element = tensor.extract %x[%at] : tensor<40xi64>
    tensor.yield %element : i64
  } : tensor<5x19xi64>
  %c7 = arith.constant 7 : index
  %one = arith.constant 1 : i64
  %seventh = tensor.extract %x[%c7] : tensor<40xi64>
  %1 = tensor.from_elements %seventh, %one : tensor<2xi64>
  return %0, %1 : tensor<5x19xi64>, tensor<2xi64>
}

func.func @padded(%x: tensor<3x19xf32>, %value: tensor<f32>) -> tensor<5x22xf32> {
  %fill = tensor.extract %value[] : tensor<f32>
  %0 = tensor.pad %x low[1, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %fill : f32
  } : tensor<3x19xf32> to tensor<5x22xf32>
  return %0 : tensor<5x22xf32>
}

func.func @sliced(%x: tensor<7x41xi1>, %y: tensor<2x9x30xi1>) -> tensor<2x9x30xi1> {
  %0 = tensor.extract_slice %x[1, 1] [3, 20] [2, 2] : tensor<7x41xi1> to tensor<3x20xi1>
  %1 = tensor.insert_slice %0 into %y[1, 0, 4] [1, 3, 20] [1, 3, 1] : tensor<3x20xi1> into tensor<2x9x30xi1>
  return %1 : tensor<2x9x30xi1>
}

func.func @argmax(%x: tensor<11x37xf32>) -> (tensor<11xi64>, tensor<11xf32>) {
  %low = arith.constant dense<0xFF800000> : tensor<11xf32>
  %first = arith.constant dense<0> : tensor<11xi64>
  %0:2 = linalg.generic {indexing_maps = [#id2, #row, #row], iterator_types = ["parallel", "reduction"]} ins(%x : tensor<11x37xf32>) outs(%low, %first : tensor<11xf32>, tensor<11xi64>) {
  ^bb0(%element: f32, %best: f32, %place: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %max = arith.maximumf %element, %best : f32
    %isBetter = arith.cmpf ogt, %element, %best : f32
    %next = arith.select %isBetter, %here, %place : i64
    linalg.yield %max, %next : f32, i64
  } -> (tensor<11xf32>, tensor<11xi64>)
  return %0#1, %0#0 : tensor<11xi64>, tensor<11xf32>
}

func.func @scan(%x: tensor<11x37xi64>) -> tensor<11x37xi64> {
  %zeros = arith.constant dense<0> : tensor<11xi64>
  %empty = tensor.empty() : tensor<11x37xi64>
  %0:2 = linalg.generic {indexing_maps = [#id2, #row, #id2], iterator_types = ["parallel", "reduction"]} ins(%x : tensor<11x37xi64>) outs(%zeros, %empty : tensor<11xi64>, tensor<11x37xi64>) {
  ^bb0(%element: i64, %sum: i64, %unused: i64):
    %next = arith.addi %sum, %element : i64
    linalg.yield %next, %next : i64, i64
  } -> (tensor<11xi64>, tensor<11x37xi64>)
  return %0#1 : tensor<11x37xi64>
}

func.func @single_scan(%x: tensor<37xf32>) -> tensor<37xf32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %empty = tensor.empty() : tensor<37xf32>
  %0:2 = linalg.generic {indexing_maps = [#id, #all, #id], iterator_types = ["reduction"]} ins(%x : tensor<37xf32>) outs(%zero, %empty : tensor<f32>, tensor<37xf32>) {
  ^bb0(%element: f32, %sum: f32, %unused: f32):
    %next = arith.addf %sum, %element : f32
    linalg.yield %next, %next : f32, f32
  } -> (tensor<f32>, tensor<37xf32>)
  return %0#1 : tensor<37xf32>
}

func.func private @add_bias(%x: tensor<9x3xf32>) -> tensor<9x3xf32> {
  %bias = ml_program.global_load_const @bias : tensor<3xf32>
  %0 = fuse.add %x, %bias : (tensor<9x3xf32>, tensor<3xf32>) -> tensor<9x3xf32>
  return %0 : tensor<9x3xf32>
}

func.func @globals(%x: tensor<9x3xf32>) -> tensor<9x3xf32> {
  %0 = call @add_bias(%x) : (tensor<9x3xf32>) -> tensor<9x3xf32>
  %1 = call @add_bias(%0) : (tensor<9x3xf32>) -> tensor<9x3xf32>
  return %1 : tensor<9x3xf32>
}

func.func @named(%x: tensor<5x19xf32>, %y: tensor<5x19xf32>) -> tensor<5x19xf32> {
  %0 = arith.addf %x, %y : tensor<5x19xf32>
  %empty = tensor.empty() : tensor<5x19xf32>
  %1 = linalg.softmax dimension(1) ins(%0 : tensor<5x19xf32>) outs(%empty : tensor<5x19xf32>) -> tensor<5x19xf32>
  return %1 : tensor<5x19xf32>
}

func.func @reshaped(%x: tensor<?x4xf32>) -> tensor<2x?x2xf32> {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i64
  %rows = tensor.dim %x, %c0 : tensor<?x4xf32>
  %size = arith.index_cast %rows : index to i64
  %shape = tensor.from_elements %two, %size, %two : tensor<3xi64>
  %0 = tensor.reshape %x(%shape) : (tensor<?x4xf32>, tensor<3xi64>) -> tensor<2x?x2xf32>
  return %0 : tensor<2x?x2xf32>
}

func.func @pooled(%x: tensor<1x8x?x9xf32>, %init: tensor<1x8x4x8xf32>) -> tensor<1x8x4x8xf32> {
  %window = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nchw_sum ins(%x, %window : tensor<1x8x?x9xf32>, tensor<2x2xf32>) outs(%init : tensor<1x8x4x8xf32>) -> tensor<1x8x4x8xf32>
  return %0 : tensor<1x8x4x8xf32>
}
