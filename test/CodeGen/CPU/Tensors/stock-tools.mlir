// The output runs through stock tools alone, and prints what the plain lowering prints.
// DEFINE: %{run} = mlir-opt --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
// DEFINE:   --convert-vector-to-scf=full-unroll --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// DEFINE:   --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE: | mlir-runner -e main --entry-point-result=void \
// DEFINE:   --shared-libs=%llvm_lib/libmlir_runner_utils.so,%llvm_lib/libmlir_c_runner_utils.so \
// DEFINE: | sed 's/base@ = [^ ]*//'
// RUN: fuse-opt %s --fuse-optimize --fuse-set-target="target=x86_64-linux-gnu cpu=x86-64" --fuse-choose-schedules -o %t.mlir
// RUN: fuse-opt %t.mlir --fuse-vectorize-on-tensors | sed 's/fuse.target = #fuse.target<[^>]*>//' > %t.vector.mlir
// RUN: FileCheck %s --check-prefix=IR < %t.vector.mlir
// RUN: cat %t.vector.mlir | %{run} > %t.got
// RUN: fuse-opt %s --convert-fuse-to-linalg --convert-gemm-to-linalg | %{run} > %t.wanted
// RUN: diff %t.got %t.wanted
// RUN: FileCheck %s < %t.got

// IR-LABEL: func.func @several_results(
//       IR: scf.for {{.*}} -> (vector<{{.*}}xf32>)
func.func @several_results(%a: tensor<?x7xf32>, %b: tensor<7x21xf32>, %bias: tensor<1x21xf32>)
    -> (tensor<?x21xf32>, tensor<?x21xf32>) {
  %0 = fuse.matmul %a, %b : (tensor<?x7xf32>, tensor<7x21xf32>) -> tensor<?x21xf32>
  %1 = fuse.add %0, %bias : (tensor<?x21xf32>, tensor<1x21xf32>) -> tensor<?x21xf32>
  %2 = fuse.relu %1 : (tensor<?x21xf32>) -> tensor<?x21xf32>
  return %1, %2 : tensor<?x21xf32>, tensor<?x21xf32>
}

// IR-LABEL: func.func @unsigned(
//       IR: scf.for {{.*}} -> (vector<{{.*}}xi32>)
func.func @unsigned(%a: tensor<5x9xi8>, %b: tensor<9x11xi8>) -> tensor<5x11xi32> {
  %empty = tensor.empty() : tensor<5x11xi32>
  %y = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : tensor<5x9xi8>, tensor<9x11xi8>) outs(%empty : tensor<5x11xi32>) attributes {lhs_unsigned} {
  ^bb0(%sum: i32):
    fuse.yield %sum : i32
  } -> tensor<5x11xi32>
  return %y : tensor<5x11xi32>
}

// A batch, two loops of the sum, a transposed result, and swapped operands.
// IR-LABEL: func.func @general(
//       IR: scf.for {{.*}} -> (vector<{{.*}}xf32>)
//       IR: scf.for {{.*}} -> (vector<{{.*}}xf32>)
func.func @general(%a: tensor<2x3x10x4xf32>, %b: tensor<2x4x5x3xf32>) -> tensor<5x2x10xf32> {
  %empty = tensor.empty() : tensor<5x2x10xf32>
  %y = fuse.gemm maps [affine_map<(b, m, n, k, l) -> (b, k, m, l)>, affine_map<(b, m, n, k, l) -> (b, l, n, k)>,
                       affine_map<(b, m, n, k, l) -> (n, b, m)>]
      reduce [3, 4] ins(%a, %b : tensor<2x3x10x4xf32>, tensor<2x4x5x3xf32>) outs(%empty : tensor<5x2x10xf32>)
      attributes {schedule = #fuse.schedule<instruction = "mul_add", swap = true, tile_m = 2, tile_n = 4,
                                            block_m = 4, block_n = 8, block_k = 64>} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<5x2x10xf32>
  return %y : tensor<5x2x10xf32>
}

func.func @one_row(%a: tensor<1x6xf32>, %b: tensor<6x13xf32>) -> tensor<1x13xf32> {
  %y = fuse.matmul %a, %b : (tensor<1x6xf32>, tensor<6x13xf32>) -> tensor<1x13xf32>
  return %y : tensor<1x13xf32>
}

func.func @one_sum(%a: tensor<1x6xf32>, %b: tensor<6x1xf32>) -> tensor<1x1xf32> {
  %y = fuse.matmul %a, %b : (tensor<1x6xf32>, tensor<6x1xf32>) -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

func.func @one_term(%a: tensor<3x1xf32>, %b: tensor<1x5xf32>) -> tensor<3x5xf32> {
  %y = fuse.matmul %a, %b : (tensor<3x1xf32>, tensor<1x5xf32>) -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}

func.func @no_terms(%a: tensor<3x0xf32>, %b: tensor<0x5xf32>) -> tensor<3x5xf32> {
  %y = fuse.matmul %a, %b : (tensor<3x0xf32>, tensor<0x5xf32>) -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})
func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

// Whole numbers of both signs, whose sums are exact in any order.
func.func @bytes() -> tensor<256xi8> {
  %step = arith.constant 89 : index
  %bytes = tensor.generate {
  ^bb0(%i: index):
    %0 = arith.muli %i, %step : index
    %1 = arith.index_cast %0 : index to i8
    tensor.yield %1 : i8
  } : tensor<256xi8>
  return %bytes : tensor<256xi8>
}

// CHECK-COUNT-2: sizes = [13, 21]
//         CHECK: sizes = [5, 11]
//         CHECK: sizes = [5, 2, 10]
//         CHECK: sizes = [1, 13]
//         CHECK: sizes = [1, 1]
// CHECK-COUNT-2: sizes = [3, 5]
func.func @main() {
  %i8 = call @bytes() : () -> tensor<256xi8>
  %f32 = fuse.cast %i8 : (tensor<256xi8>) -> tensor<256xf32>

  %s1 = tensor.extract_slice %f32[1] [91] [1] : tensor<256xf32> to tensor<91xf32>
  %x1 = fuse.reshape %s1 : (tensor<91xf32>) -> tensor<13x7xf32>
  %s2 = tensor.extract_slice %f32[2] [147] [1] : tensor<256xf32> to tensor<147xf32>
  %x2 = fuse.reshape %s2 : (tensor<147xf32>) -> tensor<7x21xf32>
  %s3 = tensor.extract_slice %f32[3] [21] [1] : tensor<256xf32> to tensor<21xf32>
  %x3 = fuse.reshape %s3 : (tensor<21xf32>) -> tensor<1x21xf32>
  %rows = tensor.cast %x1 : tensor<13x7xf32> to tensor<?x7xf32>
  %y:2 = call @several_results(%rows, %x2, %x3)
      : (tensor<?x7xf32>, tensor<7x21xf32>, tensor<1x21xf32>) -> (tensor<?x21xf32>, tensor<?x21xf32>)
  %u_y0 = tensor.cast %y#0 : tensor<?x21xf32> to tensor<*xf32>
  call @printMemrefF32(%u_y0) : (tensor<*xf32>) -> ()
  %u_y1 = tensor.cast %y#1 : tensor<?x21xf32> to tensor<*xf32>
  call @printMemrefF32(%u_y1) : (tensor<*xf32>) -> ()

  %s4 = tensor.extract_slice %i8[4] [45] [1] : tensor<256xi8> to tensor<45xi8>
  %x4 = fuse.reshape %s4 : (tensor<45xi8>) -> tensor<5x9xi8>
  %s5 = tensor.extract_slice %i8[5] [99] [1] : tensor<256xi8> to tensor<99xi8>
  %x5 = fuse.reshape %s5 : (tensor<99xi8>) -> tensor<9x11xi8>
  %unsigned = call @unsigned(%x4, %x5) : (tensor<5x9xi8>, tensor<9x11xi8>) -> tensor<5x11xi32>
  %u_unsigned = tensor.cast %unsigned : tensor<5x11xi32> to tensor<*xi32>
  call @printMemrefI32(%u_unsigned) : (tensor<*xi32>) -> ()

  %s6 = tensor.extract_slice %f32[6] [240] [1] : tensor<256xf32> to tensor<240xf32>
  %x6 = fuse.reshape %s6 : (tensor<240xf32>) -> tensor<2x3x10x4xf32>
  %s7 = tensor.extract_slice %f32[7] [120] [1] : tensor<256xf32> to tensor<120xf32>
  %x7 = fuse.reshape %s7 : (tensor<120xf32>) -> tensor<2x4x5x3xf32>
  %general = call @general(%x6, %x7) : (tensor<2x3x10x4xf32>, tensor<2x4x5x3xf32>) -> tensor<5x2x10xf32>
  %u_general = tensor.cast %general : tensor<5x2x10xf32> to tensor<*xf32>
  call @printMemrefF32(%u_general) : (tensor<*xf32>) -> ()

  %s8 = tensor.extract_slice %f32[8] [6] [1] : tensor<256xf32> to tensor<6xf32>
  %x8 = fuse.reshape %s8 : (tensor<6xf32>) -> tensor<1x6xf32>
  %s9 = tensor.extract_slice %f32[9] [78] [1] : tensor<256xf32> to tensor<78xf32>
  %x9 = fuse.reshape %s9 : (tensor<78xf32>) -> tensor<6x13xf32>
  %one_row = call @one_row(%x8, %x9) : (tensor<1x6xf32>, tensor<6x13xf32>) -> tensor<1x13xf32>
  %u_one_row = tensor.cast %one_row : tensor<1x13xf32> to tensor<*xf32>
  call @printMemrefF32(%u_one_row) : (tensor<*xf32>) -> ()

  %s10 = tensor.extract_slice %f32[10] [6] [1] : tensor<256xf32> to tensor<6xf32>
  %x10 = fuse.reshape %s10 : (tensor<6xf32>) -> tensor<1x6xf32>
  %s11 = tensor.extract_slice %f32[11] [6] [1] : tensor<256xf32> to tensor<6xf32>
  %x11 = fuse.reshape %s11 : (tensor<6xf32>) -> tensor<6x1xf32>
  %one_sum = call @one_sum(%x10, %x11) : (tensor<1x6xf32>, tensor<6x1xf32>) -> tensor<1x1xf32>
  %u_one_sum = tensor.cast %one_sum : tensor<1x1xf32> to tensor<*xf32>
  call @printMemrefF32(%u_one_sum) : (tensor<*xf32>) -> ()

  %s12 = tensor.extract_slice %f32[12] [3] [1] : tensor<256xf32> to tensor<3xf32>
  %x12 = fuse.reshape %s12 : (tensor<3xf32>) -> tensor<3x1xf32>
  %s13 = tensor.extract_slice %f32[13] [5] [1] : tensor<256xf32> to tensor<5xf32>
  %x13 = fuse.reshape %s13 : (tensor<5xf32>) -> tensor<1x5xf32>
  %one_term = call @one_term(%x12, %x13) : (tensor<3x1xf32>, tensor<1x5xf32>) -> tensor<3x5xf32>
  %u_one_term = tensor.cast %one_term : tensor<3x5xf32> to tensor<*xf32>
  call @printMemrefF32(%u_one_term) : (tensor<*xf32>) -> ()

  %x14 = tensor.empty() : tensor<3x0xf32>
  %x15 = tensor.empty() : tensor<0x5xf32>
  %no_terms = call @no_terms(%x14, %x15) : (tensor<3x0xf32>, tensor<0x5xf32>) -> tensor<3x5xf32>
  %u_no_terms = tensor.cast %no_terms : tensor<3x5xf32> to tensor<*xf32>
  call @printMemrefF32(%u_no_terms) : (tensor<*xf32>) -> ()
  return
}
