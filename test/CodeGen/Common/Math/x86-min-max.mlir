// RUN: fuse-opt %s --fuse-approximate-math="fma round x86-min-max" \
// RUN: | %to_llvm | opt -O3 -mtriple=x86_64-linux -o %t.bc
// RUN: llc %t.bc -mcpu=haswell -o - | FileCheck %s
// RUN: llc %t.bc -mcpu=skylake-avx512 -o - | FileCheck %s

// The operand that AT&T syntax prints first is the one whose NaN is kept.
// CHECK-LABEL: relu:
// CHECK:       vxorps {{.*}}, %xmm[[ZERO:[0-9]+]]{{$}}
// CHECK-NEXT:  vmaxps %ymm0, %ymm[[ZERO]], %ymm0
// CHECK-NEXT:  retq
func.func @relu(%x: vector<8xf32>) -> vector<8xf32> {
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %0 = arith.maximumf %zero, %x : vector<8xf32>
  return %0 : vector<8xf32>
}

// CHECK-LABEL: clamp:
// CHECK-NOT:   vcmp
// CHECK:       vmaxps %ymm0,
// CHECK-NOT:   vcmp
// CHECK:       vminps %ymm0,
// CHECK-NEXT:  retq
func.func @clamp(%x: vector<8xf32>) -> vector<8xf32> {
  %low = arith.constant dense<-3.0> : vector<8xf32>
  %high = arith.constant dense<6.0> : vector<8xf32>
  %0 = arith.maximumf %x, %low : vector<8xf32>
  %1 = arith.minimumf %0, %high : vector<8xf32>
  return %1 : vector<8xf32>
}

// CHECK-LABEL: general:
// CHECK-DAG:   vmaxps
// CHECK-DAG:   vcmpunordps
// CHECK-NOT:   vcmp
// CHECK:       retq
func.func @general(%x: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {
  %0 = arith.maximumf %x, %y : vector<8xf32>
  return %0 : vector<8xf32>
}

// The clamps inside the activations are single instructions too.
// CHECK-LABEL: activations:
// CHECK-NOT:   {{vcmp|vblend}}
// CHECK:       retq
func.func @activations(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.erf %x : vector<8xf32>
  %1 = math.exp %0 : vector<8xf32>
  %2 = math.tanh %1 : vector<8xf32>
  return %2 : vector<8xf32>
}
