// RUN: fuse-opt %s --fuse-approximate-math | FileCheck %s --check-prefixes=CHECK,BASE
// RUN: fuse-opt %s --fuse-approximate-math="fma round x86-min-max" \
// RUN: | FileCheck %s --check-prefixes=CHECK,FULL

// CHECK-LABEL: func @scalable
// CHECK-NOT:   math.exp
// BASE-NOT:    math.fma
// FULL:        math.fma {{.*}} : vector<[4]xf32>
// CHECK:       return
func.func @scalable(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  %0 = math.exp %x : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// CHECK-LABEL: func @narrow
// CHECK:       arith.extf %arg0 : bf16 to f32
// CHECK-NOT:   math.tanh
// CHECK:       arith.truncf {{.*}} : f32 to bf16
func.func @narrow(%x: bf16) -> bf16 {
  %0 = math.tanh %x : bf16
  return %0 : bf16
}

// CHECK-LABEL: func @cube
// CHECK-NEXT:  %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT:  %[[CUBE:.*]] = arith.mulf %[[SQUARE]], %arg0
// CHECK-NEXT:  return %[[CUBE]]
func.func @cube(%x: vector<8xf32>) -> vector<8xf32> {
  %three = arith.constant 3.0 : f32
  %exponent = vector.broadcast %three : f32 to vector<8xf32>
  %0 = math.powf %x, %exponent : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: func @inverse_square
// CHECK:       %[[INVERSE:.*]] = arith.divf %{{.*}}, %arg0
// CHECK-NEXT:  %[[SQUARE:.*]] = arith.mulf %[[INVERSE]], %[[INVERSE]]
// CHECK-NEXT:  return %[[SQUARE]]
func.func @inverse_square(%x: f64) -> f64 {
  %exponent = arith.constant -2 : i64
  %0 = math.fpowi %x, %exponent : f64, i64
  return %0 : f64
}

// CHECK-LABEL: func @fractional_exponent
// CHECK:       arith.extf {{.*}} : f32 to f64
// CHECK-NOT:   math.powf
// CHECK:       return
func.func @fractional_exponent(%x: f32) -> f32 {
  %exponent = arith.constant 2.5 : f32
  %0 = math.powf %x, %exponent : f32
  return %0 : f32
}

// CHECK-LABEL: func @instructions
// BASE-NOT:    {{math.fma|math.floor}}
// BASE:        arith.maximumf
// FULL:        math.fma
// FULL-NEXT:   math.floor
// FULL-NOT:    arith.maximumf
// CHECK:       return
func.func @instructions(%x: f32) -> f32 {
  %0 = math.fma %x, %x, %x : f32
  %1 = math.floor %0 : f32
  %2 = arith.maximumf %1, %x : f32
  return %2 : f32
}

// CHECK-LABEL: func @left_alone
// CHECK-NEXT:  math.exp %arg0 : tensor<4xf32>
// CHECK-NEXT:  math.exp %arg1 : f128
func.func @left_alone(%x: tensor<4xf32>, %y: f128) -> (tensor<4xf32>, f128) {
  %0 = math.exp %x : tensor<4xf32>
  %1 = math.exp %y : f128
  return %0, %1 : tensor<4xf32>, f128
}
