// A long sum with few results is split by its shape alone, so that threads change no bit.

// RUN: %{fill}20 %s > %t.mlir
// RUN: fuse-run %t.mlir --entry=long --threads=1 --check --explain --output=%t.npy 2>&1 | FileCheck %s --check-prefix=SPLIT
// RUN: fuse-run %t.mlir --entry=long --threads=2 --expect=%t.npy --tolerance=0
// RUN: fuse-run %t.mlir --entry=long --threads=16 --expect=%t.npy --tolerance=0 --explain 2>&1 | FileCheck %s --check-prefixes=SPLIT,EVEN
// RUN: fuse-compile %t.mlir --entry=wide --threads=64 --target=x86_64-linux-gnu --cpu=znver2 --explain -o %t.o 2>&1 | FileCheck %s --check-prefix=MANY --implicit-check-not=split_k
// SPLIT: split_k = 64>
// EVEN: 16 of 16 threads take part, {{.*}} they are 100% busy
// MANY: 64 of 64 threads take part, {{.*}} they are {{9[5-9]|100}}% busy

func.func @long(%a: tensor<7x40001xf32>, %b: tensor<40001x19xf32>, %bias: tensor<19xf32>) -> tensor<7x19xf32> {
  %0 = fuse.matmul %a, %b : (tensor<7x40001xf32>, tensor<40001x19xf32>) -> tensor<7x19xf32>
  %1 = fuse.add %0, %bias : (tensor<7x19xf32>, tensor<19xf32>) -> tensor<7x19xf32>
  return %1 : tensor<7x19xf32>
}

func.func @wide(%a: tensor<100x700xf32>, %b: tensor<700x1100xf32>) -> tensor<100x1100xf32> {
  %0 = fuse.matmul %a, %b : (tensor<100x700xf32>, tensor<700x1100xf32>) -> tensor<100x1100xf32>
  return %0 : tensor<100x1100xf32>
}

// RUN: fuse-run %t.mlir --entry=weights --check --explain 2>&1 | FileCheck %s --check-prefix=BYTES
// BYTES: split_k
func.func @weights(%a: tensor<3x20x4099xi8>) -> tensor<3x20x10xi32> {
  %w = arith.constant dense<"0xBITS8<40990>"> : tensor<4099x10xi8>
  %0 = fuse.matmul %a, %w : (tensor<3x20x4099xi8>, tensor<4099x10xi8>) -> tensor<3x20x10xi32>
  return %0 : tensor<3x20x10xi32>
}

// Some parts may be empty.
// RUN: echo 0 1 130 700 | xargs -n1 -I{} -d' ' sh -c 'fuse-run %t.mlir --entry=scheduled --check --size=m=5 --size=k={}'
func.func @scheduled(%a: tensor<?x?xf32> {fuse.size_names = ["m", "k"]}, %b: tensor<?x21xf32> {fuse.size_names = ["k"]}) -> tensor<?x21xf32> {
  %0 = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "mul_add", tile_m = 2, tile_n = 16, block_m = 4, block_n = 16,
                                                          block_k = 48, split_k = 3>} : (tensor<?x?xf32>, tensor<?x21xf32>) -> tensor<?x21xf32>
  %1 = fuse.tanh %0 : (tensor<?x21xf32>) -> tensor<?x21xf32>
  return %1 : tensor<?x21xf32>
}
