// The f32 inner loop is bound by its multiplies alone, in llvm-mca's models of
// a core with two vector pipes and of one with four.

// DEFINE: %{cpu} =
// DEFINE: %{pipes} =
// DEFINE: %{model} = fuse-compile %s -o %t.s --target=aarch64-linux-gnu --cpu=%{cpu} \
// DEFINE:   && %S/../../../../../scripts/inner-loop fmla %t.s > %t.loop.s \
// DEFINE:   && grep -c fmla %t.loop.s > %t.out \
// DEFINE:   && llvm-mca -mtriple=aarch64 -mcpu=%{cpu} -iterations=200 %t.loop.s | grep "Total Cycles" >> %t.out \
// DEFINE:   && awk '/Total/ { share = 200 * count / %{pipes} / $3; print share; exit share < 0.95 } { count = $1 }' %t.out

// REDEFINE: %{cpu} = neoverse-n1
// REDEFINE: %{pipes} = 2
// RUN: %{model}
// REDEFINE: %{cpu} = neoverse-v2
// REDEFINE: %{pipes} = 4
// RUN: %{model}

func.func @layer(%x: tensor<256x256xf32>, %bias: tensor<256xf32>) -> tensor<256x256xf32> {
  %w = arith.constant dense<0.5> : tensor<256x256xf32>
  %0 = fuse.matmul %x, %w : (tensor<256x256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
  %1 = fuse.add %0, %bias : (tensor<256x256xf32>, tensor<256xf32>) -> tensor<256x256xf32>
  %2 = fuse.relu %1 : (tensor<256x256xf32>) -> tensor<256x256xf32>
  return %2 : tensor<256x256xf32>
}
