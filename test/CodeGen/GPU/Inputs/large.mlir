// The largest tiles, with each way of filling shared memory.
!h = tensor<4096x4096xf16>
!d = tensor<?x?xbf16>
!s = tensor<4096x4096xf32>
!b = tensor<4090x4090xi8>
!q = tensor<16x1024x128xf16>
func.func @large(%a: !h, %b: !h, %bias: tensor<4096xf16>, %c: !d {fuse.size_hints = array<i64: 4096, 4096>},
                 %d: !d {fuse.size_hints = array<i64: 4096, 4096>}, %e: !s, %f: !b, %nibbles: tensor<4096x4096xi4>,
                 %scales: tensor<128x4096xf16>, %image: tensor<32x256x28x28xf16>, %q: !q, %k: tensor<16x128x1024xf16>, %v: !q)
    -> (!h, !d, !s, tensor<4090x4090xi32>, !h, tensor<32x256x28x28xf16>, !q) {
  %0 = fuse.matmul %a, %b : (!h, !h) -> !h
  %1 = fuse.add %0, %bias : (!h, tensor<4096xf16>) -> !h
  %layer = fuse.gelu %1 : (!h) -> !h
  %dynamic = fuse.matmul %c, %d : (!d, !d) -> !d
  %single = fuse.matmul %e, %e : (!s, !s) -> !s
  %bytes = fuse.matmul %f, %f : (!b, !b) -> tensor<4090x4090xi32>
  %2 = fuse.dequantize %nibbles, %scales {blocks = array<i64: 32, 1>} : (tensor<4096x4096xi4>, tensor<128x4096xf16>) -> !h
  %decoded = fuse.matmul %a, %2 : (!h, !h) -> !h
  %filters = arith.constant dense<0.5> : tensor<256x256x3x3xf16>
  %conv = fuse.conv2d %image, %filters {padding = array<i64: 1, 1, 1, 1>}
      : (tensor<32x256x28x28xf16>, tensor<256x256x3x3xf16>) -> tensor<32x256x28x28xf16>
  %3 = fuse.matmul %q, %k : (!q, tensor<16x128x1024xf16>) -> tensor<16x1024x1024xf16>
  %4 = fuse.softmax %3 {axis = -1} : (tensor<16x1024x1024xf16>) -> tensor<16x1024x1024xf16>
  %attention = fuse.matmul %4, %v : (tensor<16x1024x1024xf16>, !q) -> !q
  return %layer, %dynamic, %single, %bytes, %decoded, %conv, %attention
      : !h, !d, !s, tensor<4090x4090xi32>, !h, tensor<32x256x28x28xf16>, !q
}
