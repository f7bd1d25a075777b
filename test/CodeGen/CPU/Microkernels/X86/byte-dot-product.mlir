// One vector of signed times unsigned bytes is what LLVM turns into VNNI's dot
// product, on a CPU that has it. Every lane must reach the sum.
// RUN: fuse-run %s --check

func.func @dot(%a: tensor<8x16xi8>, %b: tensor<16xui8>) -> tensor<8xi32> {
  %0 = fuse.matmul %a, %b : (tensor<8x16xi8>, tensor<16xui8>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}
