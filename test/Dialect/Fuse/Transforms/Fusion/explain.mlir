// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-kernels --fuse-explain-fusion --verify-diagnostics -o /dev/null

!square = tensor<4x4xf32>
#id = affine_map<(i, j) -> (i, j)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

func.func @enlarges(%x: !square, %w: tensor<4x1xf32>) -> !square {
  %y = fuse.matmul %x, %w : (!square, tensor<4x1xf32>) -> tensor<4x1xf32>
  // expected-remark @below {{did not fuse with the matmul of line 8: the consumer broadcasts the value to a larger shape}}
  %z = fuse.add %y, %x : (tensor<4x1xf32>, !square) -> !square
  return %z : !square
}

func.func @before_a_matmul(%x: !square) -> !square {
  %t = fuse.tanh %x : (!square) -> !square
  // expected-remark @below {{a matmul reads each element of its operands many times}}
  %y = fuse.matmul %t, %x : (!square, !square) -> !square
  %z = fuse.matmul %y, %x : (!square, !square) -> !square
  return %z : !square
}

func.func @two_matmuls(%x: !square) -> !square {
  %a = fuse.matmul %x, %x : (!square, !square) -> !square
  %b = fuse.matmul %x, %x : (!square, !square) -> !square
  // expected-remark @below {{each already holds a matmul}}
  %y = fuse.add %a, %b : (!square, !square) -> !square
  return %y : !square
}

func.func @two_orders(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %t = fuse.transpose %y {permutation = array<i64: 1, 0>} : (!square) -> !square
  // expected-remark @below {{reads the producer's results in two different orders}}
  %z = fuse.add %y, %t : (!square, !square) -> !square
  return %z : !square
}

func.func @cycle(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %both = tensor.insert_slice %y into %x[0, 0] [4, 4] [1, 1] : !square into !square
  // expected-remark @below {{also needs a value that is computed from the producer's whole result}}
  %z = fuse.add %y, %both : (!square, !square) -> !square
  return %z : !square
}

func.func private @observe(!square)

func.func @side_effect_between(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  call @observe(%y) : (!square) -> ()
  // expected-remark @below {{an op with a side effect needs the value in between}}
  %z = fuse.tanh %y : (!square) -> !square
  return %z : !square
}

func.func @different_blocks(%x: !square, %n: index) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  %r = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> !square {
    // expected-remark @below {{they are in different blocks}}
    %z = fuse.add %y, %sum : (!square, !square) -> !square
    scf.yield %z : !square
  }
  return %r : !square
}

func.func @lookup(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  // expected-remark @below {{an epilogue holds only scalar arithmetic, which tensor.extract is not}}
  %z = linalg.generic #unary ins(%y : !square) outs(%x : !square) {
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    %found = tensor.extract %x[%i, %i] : !square
    %0 = arith.addf %in, %found : f32
    linalg.yield %0 : f32
  } -> !square
  return %z : !square
}

func.func @regrouped(%x: tensor<2x3xf32>, %b: tensor<2xf32>) -> tensor<3x2xf32> {
  %e = fuse.exp %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = fuse.reshape %e : (tensor<2x3xf32>) -> tensor<3x2xf32>
  // expected-remark @below {{regroups dimensions, and an operand is broadcast or transposed}}
  %t = fuse.add %r, %b : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %t : tensor<3x2xf32>
}

func.func @lone_transpose(%x: !square) -> !square {
  // expected-remark @below {{did not fold this transpose or broadcast}}
  %t = fuse.transpose %x {permutation = array<i64: 1, 0>} : (!square) -> !square
  return %t : !square
}

func.func @convolution(%x: !square, %e: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %y = linalg.conv_2d ins(%x, %x : !square, !square) outs(%e : tensor<1x1xf32>) -> tensor<1x1xf32>
  // expected-remark @below {{linalg.conv_2d is left as it is, because it is no matmul, reduction or elementwise op}}
  %z = fuse.tanh %y : (tensor<1x1xf32>) -> tensor<1x1xf32>
  return %z : tensor<1x1xf32>
}

// Eight results are the limit.
func.func @many_results(%0: !square) -> (!square, !square, !square, !square, !square, !square, !square, !square, !square) {
  %1 = fuse.exp %0 : (!square) -> !square
  %2 = fuse.exp %1 : (!square) -> !square
  %3 = fuse.exp %2 : (!square) -> !square
  %4 = fuse.exp %3 : (!square) -> !square
  %5 = fuse.exp %4 : (!square) -> !square
  %6 = fuse.exp %5 : (!square) -> !square
  %7 = fuse.exp %6 : (!square) -> !square
  %8 = fuse.exp %7 : (!square) -> !square
  // expected-remark @below {{the kernel would have more than 8 results}}
  %9 = fuse.exp %8 : (!square) -> !square
  return %1, %2, %3, %4, %5, %6, %7, %8, %9 : !square, !square, !square, !square, !square, !square, !square, !square, !square
}

func.func @reductions(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  // expected-remark @below {{an epilogue sees a tile, and a reduction needs whole rows}}
  %s = fuse.reduce_sum %y {axis = 1} : (!square) -> tensor<4x1xf32>
  // expected-remark @below {{a reduction finishes its rows before anything reads them}}
  %z = fuse.add %x, %s : (!square, tensor<4x1xf32>) -> !square
  return %z : !square
}

// The three passes of a softmax get one remark.
func.func @softmax(%x: !square) -> !square {
  %y = fuse.matmul %x, %x : (!square, !square) -> !square
  // expected-remark @below {{a reduction needs whole rows}}
  %p = fuse.softmax %y {axis = 1} : (!square) -> !square
  return %p : !square
}
