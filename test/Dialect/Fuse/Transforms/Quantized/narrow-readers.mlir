// RUN: %{fill}7 %s > %t.mlir
// RUN: fuse-opt %t.mlir --fuse-optimize --mlir-elide-elementsattrs-if-larger=4 | FileCheck %s
// RUN: fuse-run %t.mlir --check --entry=maximum
// RUN: fuse-run %t.mlir --check --entry=falling_scale
// RUN: fuse-run %t.mlir --check --entry=gather

// CHECK-LABEL: func @maximum
//       CHECK: tensor.yield %c-128_i8
//       CHECK: arith.maxsi
//   CHECK-NOT: arith.maximumf
func.func @maximum(%q: tensor<1x6x6x20xi8>) -> tensor<1x3x3x20xf32> {
  %s = arith.constant dense<0.5> : tensor<f32>
  %z = arith.constant dense<3> : tensor<i8>
  %x = fuse.dequantize %q, %s, %z : (tensor<1x6x6x20xi8>, tensor<f32>, tensor<i8>) -> tensor<1x6x6x20xf32>
  %low = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 0, 0, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %low : f32
  } : tensor<1x6x6x20xf32> to tensor<1x7x7x20xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %empty = tensor.empty() : tensor<1x3x3x20xf32>
  %init = linalg.fill ins(%low : f32) outs(%empty : tensor<1x3x3x20xf32>) -> tensor<1x3x3x20xf32>
  %y = linalg.pooling_nhwc_max {strides = dense<2> : vector<2xi64>}
      ins(%padded, %window : tensor<1x7x7x20xf32>, tensor<3x3xf32>) outs(%init : tensor<1x3x3x20xf32>) -> tensor<1x3x3x20xf32>
  return %y : tensor<1x3x3x20xf32>
}

// CHECK-LABEL: func @falling_scale
//       CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<5x20xi8>)
//       CHECK:   arith.maximumf
func.func @falling_scale(%q: tensor<5x20xi8>) -> tensor<5x1xf32> {
  %s = arith.constant dense<-0.5> : tensor<f32>
  %x = fuse.dequantize %q, %s : (tensor<5x20xi8>, tensor<f32>) -> tensor<5x20xf32>
  %y = fuse.reduce_max %x {axis = 1} : (tensor<5x20xf32>) -> tensor<5x1xf32>
  return %y : tensor<5x1xf32>
}

// CHECK-LABEL: func @gather
//   CHECK-NOT: 9x64xf32
//       CHECK: tensor.extract {{.*}}xi4>
func.func @gather(%ids: tensor<5xi32>) -> tensor<5x64xf32> {
  %q = arith.constant dense<"0xBITS4<576>"> : tensor<9x64xi4>
  %s = arith.constant dense<"0xRANDOM<18>"> : tensor<9x2xf32>
  %table = fuse.dequantize %q, %s {blocks = array<i64: 1, 32>} : (tensor<9x64xi4>, tensor<9x2xf32>) -> tensor<9x64xf32>
  %empty = tensor.empty() : tensor<5x64xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<5xi32>) outs(%empty : tensor<5x64xf32>) {
  ^bb0(%id: i32, %out: f32):
    %row = arith.index_cast %id : i32 to index
    %column = linalg.index 1 : index
    %0 = tensor.extract %table[%row, %column] : tensor<9x64xf32>
    linalg.yield %0 : f32
  } -> tensor<5x64xf32>
  return %y : tensor<5x64xf32>
}
