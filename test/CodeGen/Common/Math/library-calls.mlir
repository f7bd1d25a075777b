// RUN: fuse-opt %s --split-input-file --verify-diagnostics \
// RUN:   --fuse-set-target="target=aarch64-linux-gnu features=+sve,+sme" \
// RUN:   --fuse-vectorize --fuse-expand-for-target | FileCheck %s

// CHECK-LABEL: @fixed_for_libm
// CHECK: math.cbrt {{.*}} : vector<{{[0-9]+}}xf32>
// CHECK: math.sqrt {{.*}} : vector<[4]xf32>
func.func @fixed_for_libm(%x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.map { math.cbrt } ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
  linalg.map { math.sqrt } ins(%x : memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// CHECK-LABEL: @fixed_for_wide_integers
// CHECK: arith.divui {{.*}} : vector<{{[0-9]+}}xi128>
func.func @fixed_for_wide_integers(%x: memref<?xi64>) {
  %divisor = arith.constant 1000000007 : i128
  linalg.map ins(%x : memref<?xi64>) outs(%x : memref<?xi64>) (%in: i64, %out: i64) {
    %wide = arith.extui %in : i64 to i128
    %square = arith.muli %wide, %wide : i128
    %quotient = arith.divui %square, %divisor : i128
    %narrow = arith.trunci %quotient : i128 to i64
    linalg.yield %narrow : i64
  }
  return
}

// -----

func.func @scalable(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  // expected-error @+1 {{'math.erfc' calls a library, so it cannot take a scalable vector}}
  %0 = math.erfc %x : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// -----

func.func @za_is_live(%x: f32) -> f32 {
  llvm.call_intrinsic "llvm.aarch64.sme.za.enable"() : () -> ()
  // expected-error @+1 {{'arith.remf' calls a library, so it cannot run in a function that uses SME}}
  %0 = arith.remf %x, %x : f32
  return %0 : f32
}
