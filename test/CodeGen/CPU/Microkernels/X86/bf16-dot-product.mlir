// REQUIRES: host-avx512_bf16
// DEFINE: %{cpu} = --target=x86_64-linux-gnu --cpu=znver4 \
// DEFINE:   --features=-sse4a,-gfni,-avx512ifma,-avx512vbmi,-avx512vbmi2,-avx512bitalg,-avx512vpopcntdq
// RUN: %{products} bf16 bf16 f32 dpbf16ps %{cpu}
// RUN: fuse-run %s --check --tolerance=1e-5 --explain %{cpu} 2>&1 | FileCheck %s

// NaN and Inf stay in their own rows and columns, though K is padded to pairs.
// CHECK: instruction = "dpbf16ps"
func.func @special(%a: tensor<24x5xbf16>, %b: tensor<5x48xbf16>) -> tensor<24x48xf32> {
  %inf = arith.constant 0x7F80 : bf16
  %minusInf = arith.constant 0xFF80 : bf16
  %nan = arith.constant 0x7FC0 : bf16
  %zero = arith.constant 0.0 : bf16
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %a1 = tensor.insert %inf into %a[%c2, %c4] : tensor<24x5xbf16>
  %a2 = tensor.insert %nan into %a1[%c9, %c0] : tensor<24x5xbf16>
  %b1 = tensor.insert %minusInf into %b[%c4, %c9] : tensor<5x48xbf16>
  %b2 = tensor.insert %zero into %b1[%c4, %c2] : tensor<5x48xbf16>
  %0 = fuse.matmul %a2, %b2 : (tensor<24x5xbf16>, tensor<5x48xbf16>) -> tensor<24x48xf32>
  return %0 : tensor<24x48xf32>
}
