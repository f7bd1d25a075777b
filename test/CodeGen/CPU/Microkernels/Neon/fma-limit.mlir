// The inner loop is bound by its multiplies alone, in llvm-mca's models of a
// core with two vector pipes and of two with four.

// DEFINE: %{cpu} =
// DEFINE: %{pipes} =
// DEFINE: %{entry} =
// DEFINE: %{op} =
// DEFINE: %{model} = fuse-compile %s -o %t.s --entry=%{entry} --target=aarch64-linux-gnu --cpu=%{cpu} \
// DEFINE:   && %S/../../../../../scripts/inner-loop %{op} %t.s > %t.loop.s \
// DEFINE:   && grep -c %{op} %t.loop.s > %t.out \
// DEFINE:   && llvm-mca -mtriple=aarch64 -mcpu=%{cpu} -iterations=200 %t.loop.s | grep "Total Cycles" >> %t.out \
// DEFINE:   && awk '/Total/ { share = 200 * count / %{pipes} / $3; print share; exit share < 0.95 } { count = $1 }' %t.out

// REDEFINE: %{cpu} = neoverse-n1
// REDEFINE: %{pipes} = 2
// REDEFINE: %{entry} = singles
// REDEFINE: %{op} = fmla
// RUN: %{model}
// REDEFINE: %{entry} = brains
// REDEFINE: %{op} = fmla
// RUN: %{model}
// REDEFINE: %{entry} = brain_inputs
// REDEFINE: %{op} = fmla
// RUN: %{model}
// REDEFINE: %{entry} = bytes
// REDEFINE: %{op} = sdot
// RUN: %{model}

// REDEFINE: %{cpu} = neoverse-v1
// REDEFINE: %{pipes} = 4
// REDEFINE: %{entry} = halves
// REDEFINE: %{op} = fmla
// RUN: %{model}
// REDEFINE: %{entry} = brains
// REDEFINE: %{op} = bfmmla
// RUN: %{model}

// REDEFINE: %{cpu} = neoverse-v2
// REDEFINE: %{pipes} = 4
// REDEFINE: %{entry} = singles
// REDEFINE: %{op} = fmla
// RUN: %{model}
// REDEFINE: %{entry} = brains
// REDEFINE: %{op} = bfmmla
// RUN: %{model}
// REDEFINE: %{entry} = bytes
// REDEFINE: %{op} = smmla
// RUN: %{model}

!sums = tensor<256x256xf32>

func.func @singles(%x: !sums, %bias: tensor<256xf32>) -> !sums {
  %w = arith.constant dense<0.5> : !sums
  %0 = fuse.matmul %x, %w : (!sums, !sums) -> !sums
  %1 = fuse.add %0, %bias : (!sums, tensor<256xf32>) -> !sums
  %2 = fuse.relu %1 : (!sums) -> !sums
  return %2 : !sums
}

func.func @halves(%x: tensor<256x256xf16>) -> !sums {
  %w = arith.constant dense<0.5> : tensor<256x256xf16>
  %0 = fuse.matmul %x, %w : (tensor<256x256xf16>, tensor<256x256xf16>) -> !sums
  return %0 : !sums
}

func.func @brains(%x: tensor<?x256xbf16>) -> tensor<?x256xf32> {
  %w = arith.constant dense<0.5> : tensor<256x256xbf16>
  %0 = fuse.matmul %x, %w : (tensor<?x256xbf16>, tensor<256x256xbf16>) -> tensor<?x256xf32>
  return %0 : tensor<?x256xf32>
}

func.func @brain_inputs(%x: tensor<256x256xbf16>, %y: tensor<256x256xbf16>) -> !sums {
  %0 = fuse.matmul %x, %y : (tensor<256x256xbf16>, tensor<256x256xbf16>) -> !sums
  return %0 : !sums
}

func.func @bytes(%x: tensor<256x256xi8>) -> tensor<256x256xi32> {
  %w = arith.constant dense<3> : tensor<256x256xi8>
  %0 = fuse.matmul %x, %w : (tensor<256x256xi8>, tensor<256x256xi8>) -> tensor<256x256xi32>
  return %0 : tensor<256x256xi32>
}
