// RUN: %{fill}7 %s > %t.bf16.mlir
// RUN: %{fill}10 %s > %t.f16.mlir
// RUN: %{fill}11 %s > %t.f32.mlir
// DEFINE: %{rows} = 1
// DEFINE: %{type} = f32
// DEFINE: %{exact} = bf16
// DEFINE: %{target} = target=x86_64-linux-gnu cpu=haswell
// DEFINE: %{model} = sed 's/ROWS/%{rows}/g; s/TYPE/%{type}/g' %t.%{exact}.mlir
// DEFINE: %{says} = %{model} | fuse-opt -o /dev/null --mlir-print-op-on-diagnostic=false \
// DEFINE:   --fuse-to-llvm="explain %{target}" 2>&1 | grep

// RUN: %{says} "remark: weights are stored in 'bf16', which holds them exactly"
// RUN: %{model} | fuse-run - --check --tolerance=1e-5

// Only the narrow weights reach the output.
// DEFINE: %{compile} = %{model} | fuse-compile - -o %t.o --target=x86_64-linux-gnu --cpu=haswell
// RUN: %{compile} && find %t.o -size -400000c | count 1
// RUN: %{compile} --weights=f32 && find %t.o -size +600000c | count 1

// REDEFINE: %{rows} = 64
// RUN: %{says} "remark: weights stay in 'f32': so many rows use them"
// REDEFINE: %{rows} = ?
// RUN: %{says} "remark: weights are stored in 'bf16'"
// RUN: %{says} "remark: .* columns packed at compile time"
// REDEFINE: %{target} = target=aarch64-linux-gnu
// RUN: %{says} "remark: .* columns packed at compile time"
// REDEFINE: %{target} = target=aarch64-linux-gnu features=+sme
// RUN: %{says} "remark: weights stay in 'f32': the matrix unit would wait"
// REDEFINE: %{rows} = 2
// RUN: %{says} "remark: weights are stored in 'bf16'"
// REDEFINE: %{target} = target=x86_64-linux-gnu cpu=sapphirerapids
// RUN: %{says} "remark: weights stay in 'f32': all weights together fit in L2"

// The weights never take the other factor's type.
// REDEFINE: %{target} = target=x86_64-linux-gnu cpu=haswell
// REDEFINE: %{type} = bf16
// RUN: %{says} "remark: weights are stored in 'f16'"
// REDEFINE: %{exact} = f16
// REDEFINE: %{type} = f16
// RUN: %{says} "remark: weights stay in 'f32': the other factor's type"

// REDEFINE: %{type} = f32
// RUN: %{says} "remark: weights are stored in 'f16'"
// RUN: %{model} | fuse-run - --check --tolerance=1e-5
// REDEFINE: %{target} = target=x86_64-linux-gnu
// RUN: %{says} "remark: weights stay in 'f32': the target has no instruction that widens f16"
// REDEFINE: %{exact} = f32
// RUN: %{says} "remark: weights stay in 'f32': bf16 cannot hold .*, nor f16"

func.func @layer(%x: tensor<ROWSx1203xTYPE>) -> tensor<ROWSx128xf32> {
  %w = arith.constant dense<"0xRANDOM<153984>"> : tensor<128x1203xf32>
  %t = fuse.transpose %w {permutation = array<i64: 1, 0>} : (tensor<128x1203xf32>) -> tensor<1203x128xf32>
  %wide = fuse.cast %x : (tensor<ROWSx1203xTYPE>) -> tensor<ROWSx1203xf32>
  %0 = fuse.matmul %wide, %t : (tensor<ROWSx1203xf32>, tensor<1203x128xf32>) -> tensor<ROWSx128xf32>
  return %0 : tensor<ROWSx128xf32>
}
