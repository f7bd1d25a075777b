// Kernels that differ only in where their slices start share their code.

// RUN: fuse-run %s --explain --check 2>&1 | FileCheck %s
// CHECK: 3 kernels out (1 distinct)

!w = tensor<8x8xf32>
!part = tensor<4x8xf32>

func.func @steps(%x: tensor<4x32xf32>, %w: !w) -> (!part, !part, !part) {
  %x0 = tensor.extract_slice %x[0, 24] [4, 8] [1, 1] : tensor<4x32xf32> to !part
  %y0 = fuse.matmul %x0, %w : (!part, !w) -> !part
  %x1 = tensor.extract_slice %x[0, 8] [4, 8] [1, 1] : tensor<4x32xf32> to !part
  %y1 = fuse.matmul %x1, %w : (!part, !w) -> !part
  %x2 = tensor.extract_slice %x[0, 16] [4, 8] [1, 1] : tensor<4x32xf32> to !part
  %y2 = fuse.matmul %x2, %w : (!part, !w) -> !part
  return %y0, %y1, %y2 : !part, !part, !part
}
