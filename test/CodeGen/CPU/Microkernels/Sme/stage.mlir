// RUN: fuse-opt %s --fuse-set-target="target=aarch64-linux-gnu features=+sme" --fuse-optimize --fuse-bufferize \
// RUN:   --fuse-choose-schedules --fuse-tile-gemms --fuse-outline-kernels --fuse-vectorize --cse --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=linalg.

// CHECK-LABEL: func.func @singles
// CHECK: func.func private @kernel({{.*}} attributes {arm_streaming
// CHECK: llvm.aarch64.sme.get.tpidr2
// CHECK: llvm.aarch64.sme.za.enable

// The rows are packed through ZA.
// CHECK: arm_sme.load_tile_slice
// CHECK: arm_sme.store_tile_slice {{.*}} layout<vertical>

// CHECK: arm_sme.zero
// CHECK: scf.for {{.*}} -> (vector<[4]x[4]xf32>, vector<[4]x[4]xf32>, vector<[4]x[4]xf32>, vector<[4]x[4]xf32>)
// CHECK-COUNT-4: arm_sme.outerproduct

// The epilogue takes rows straight from the tiles.
// CHECK: %[[ROW:.*]] = arm_sme.extract_tile_slice
// CHECK: %[[Y:.*]] = math.tanh %[[ROW]] : vector<[4]xf32>
// CHECK: vector.maskedstore {{.*}}, %[[Y]]
// CHECK: llvm.aarch64.sme.za.disable
func.func @singles(%a: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %w = arith.constant dense<0.5> : tensor<64x64xf32>
  %0 = fuse.matmul %a, %w : (tensor<?x64xf32>, tensor<64x64xf32>) -> tensor<?x64xf32>
  %1 = fuse.tanh %0 : (tensor<?x64xf32>) -> tensor<?x64xf32>
  return %1 : tensor<?x64xf32>
}

// -----

// CHECK-LABEL: func.func @halves
// CHECK: vector.interleave {{.*}} -> vector<[16]xbf16>
// CHECK-COUNT-4: arm_sme.fmopa_2way {{.*}} vector<[8]xbf16> into vector<[4]x[4]xf32>
func.func @halves(%a: tensor<64x64xbf16>, %b: tensor<64x64xbf16>) -> tensor<64x64xf32> {
  %0 = fuse.matmul %a, %b : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

// CHECK-LABEL: func.func @bytes
// CHECK-COUNT-4: arm_sme.usmopa_4way {{.*}} vector<[16]xi8> into vector<[4]x[4]xi32>
func.func @bytes(%a: tensor<64x64xui8>, %b: tensor<64x64xi8>) -> tensor<64x64xi32> {
  %0 = fuse.matmul %a, %b : (tensor<64x64xui8>, tensor<64x64xi8>) -> tensor<64x64xi32>
  return %0 : tensor<64x64xi32>
}

// -----

// CHECK-LABEL: func.func @one_row
// CHECK-NOT: arm_s
// CHECK: vector.fma {{.*}} : vector<4xf32>
func.func @one_row(%a: tensor<1x64xf32>, %b: tensor<64x16xf32>) -> tensor<1x16xf32> {
  %0 = fuse.matmul %a, %b : (tensor<1x64xf32>, tensor<64x16xf32>) -> tensor<1x16xf32>
  return %0 : tensor<1x16xf32>
}
