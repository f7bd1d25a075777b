// Attention's workspace grows no faster than the sequence.

// RUN: fuse-compile %s -o %t.o
// RUN: echo '#include "%t.h"' > %t.c
// RUN: echo 'int main(void) { return attention_workspace_size(8192, 8192) > 8 * attention_workspace_size(1024, 1024); }' >> %t.c
// RUN: cc %t.c %t.o -o %t && %t

func.func @attention(%q: tensor<4x?x32xf32>, %kv: tensor<4x?x32xf32>) -> tensor<4x?x32xf32> {
  %kt = fuse.transpose %kv {permutation = array<i64: 0, 2, 1>} : (tensor<4x?x32xf32>) -> tensor<4x32x?xf32>
  %scores = fuse.matmul %q, %kt : (tensor<4x?x32xf32>, tensor<4x32x?xf32>) -> tensor<4x?x?xf32>
  %p = fuse.softmax %scores {axis = -1} : (tensor<4x?x?xf32>) -> tensor<4x?x?xf32>
  %y = fuse.matmul %p, %kv : (tensor<4x?x?xf32>, tensor<4x?x32xf32>) -> tensor<4x?x32xf32>
  return %y : tensor<4x?x32xf32>
}
