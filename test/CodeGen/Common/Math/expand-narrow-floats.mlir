// RUN: fuse-opt %s --fuse-expand-narrow-floats | FileCheck %s --check-prefixes=CHECK,SOFT
// RUN: fuse-opt %s --fuse-expand-narrow-floats=native-f16 \
// RUN: | FileCheck %s --check-prefixes=CHECK,NATIVE

// CHECK-LABEL: func @add_f16
// SOFT-NOT:    arith.extf
// NATIVE:      arith.extf %arg0 : vector<[8]xf16> to vector<[8]xf32>
// CHECK:       arith.addf {{.*}} : vector<[8]xf32>
// SOFT-NOT:    arith.truncf
// NATIVE:      arith.truncf {{.*}} : vector<[8]xf32> to vector<[8]xf16>
// CHECK:       return
func.func @add_f16(%x: vector<[8]xf16>) -> vector<[8]xf16> {
  %0 = arith.addf %x, %x : vector<[8]xf16>
  return %0 : vector<[8]xf16>
}

// CHECK-LABEL: func @compare_bf16
// CHECK:       arith.shli
// CHECK:       arith.cmpf ult, {{.*}} : f32
func.func @compare_bf16(%x: bf16, %y: bf16) -> i1 {
  %0 = arith.cmpf ult, %x, %y : bf16
  return %0 : i1
}

// CHECK-LABEL: func @moves
// CHECK:       %[[ONES:.*]] = arith.constant dense<16256> : vector<8xi16>
// CHECK:       scf.for {{.*}} iter_args(%{{.*}} = %[[ONES]]) -> (vector<8xi16>)
// CHECK:         unrealized_conversion_cast %arg0 : memref<?xbf16> to memref<?xi16>
// CHECK:         vector.maskedload {{.*}} into vector<8xi16>
// CHECK-NOT:   arith.bitcast
// CHECK:       vector.store {{.*}} : memref<?xi16>, vector<8xi16>
func.func @moves(%buffer: memref<?xbf16>, %mask: vector<8xi1>, %low: index, %high: index, %step: index) {
  %ones = arith.constant dense<1.0> : vector<8xbf16>
  %last = scf.for %i = %low to %high step %step iter_args(%carried = %ones) -> vector<8xbf16> {
    %x = vector.maskedload %buffer[%i], %mask, %carried
        : memref<?xbf16>, vector<8xi1>, vector<8xbf16> into vector<8xbf16>
    scf.yield %x : vector<8xbf16>
  }
  vector.store %last, %buffer[%low] : memref<?xbf16>, vector<8xbf16>
  return
}

// An op that the pass does not know, such as a matrix instruction, keeps its
// types.
// CHECK-LABEL: func @unknown_user
// CHECK:       %[[BITS:.*]] = memref.load {{.*}} : memref<i16>
// CHECK:       %[[VALUE:.*]] = arith.bitcast %[[BITS]] : i16 to bf16
// CHECK:       call @consume(%[[VALUE]]) : (bf16) -> ()
func.func @unknown_user(%buffer: memref<bf16>) {
  %0 = memref.load %buffer[] : memref<bf16>
  call @consume(%0) : (bf16) -> ()
  return
}
func.func private @consume(bf16)

// CHECK-LABEL: func @left_alone
// CHECK-NEXT:  arith.addf %arg0, %arg0 : tensor<4xf16>
// CHECK-NEXT:  arith.truncf %arg1 toward_zero : f32 to bf16
func.func @left_alone(%x: tensor<4xf16>, %y: f32) -> (tensor<4xf16>, bf16) {
  %0 = arith.addf %x, %x : tensor<4xf16>
  %1 = arith.truncf %y toward_zero : f32 to bf16
  return %0, %1 : tensor<4xf16>, bf16
}
