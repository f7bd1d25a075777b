// Narrow floats are widened once for all rows, where that pays.

// DEFINE: %{explain} = fuse-compile %t.mlir --explain -o %t.o
// DEFINE: %{n1} = --target=aarch64-linux-gnu --cpu=neoverse-n1
// RUN: %{fill}5 %s > %t.mlir
// RUN: %{explain} --entry=many --weights=bf16 %{n1} 2>&1 | FileCheck %s --check-prefix=AHEAD
// RUN: %{explain} --entry=few --weights=f16 %{n1} 2>&1 | FileCheck %s --check-prefix=IN-TILE
// RUN: %{explain} --entry=many --weights=bf16 --target=x86_64-linux-gnu --cpu=znver4 2>&1 \
// RUN:   | FileCheck %s --check-prefix=IN-TILE
// RUN: %if qemu %{ fuse-run %t.mlir --entry=many --weights=bf16 %arm --check %}
// RUN: %if qemu %{ fuse-run %t.mlir --entry=many --weights=f16 %arm --features=+sve %{sve-128} %{sve-512} --check %}
// RUN: %if qemu %{ fuse-run %t.mlir --entry=few --weights=f16 %arm --features=+fp16fml %{sve-128} --check %}

// AHEAD: columns packed at compile time, and decoded a few panels at a time
// IN-TILE: columns packed at compile time; #fuse.schedule

!w = tensor<45x70xf32>

func.func @many(%x: tensor<203x45xf32>) -> tensor<203x70xf32> {
  %w = arith.constant dense<"0xRANDOM<3150>"> : !w
  %y = fuse.matmul %x, %w : (tensor<203x45xf32>, !w) -> tensor<203x70xf32>
  return %y : tensor<203x70xf32>
}

func.func @few(%x: tensor<6x45xf32>) -> tensor<6x70xf32> {
  %w = arith.constant dense<"0xRANDOM<3150>"> : !w
  %y = fuse.matmul %x, %w : (tensor<6x45xf32>, !w) -> tensor<6x70xf32>
  return %y : tensor<6x70xf32>
}
