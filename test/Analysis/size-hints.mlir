// A hint steers the schedule, and any other size still works.

// DEFINE: %{explain} = fuse-compile %s --target=x86_64-linux-gnu --cpu=haswell --explain -o %t.o
// RUN: %{explain} --entry=layer 2>&1 | FileCheck %s --check-prefix=MANY
// RUN: %{explain} --entry=layer --size-hint=rows=1 2>&1 | FileCheck %s --check-prefix=ONE
// RUN: FileCheck %s --check-prefix=HEADER < %t.h
// RUN: fuse-run %s --entry=layer --size-hint=rows=1 --size=rows=77 --check
// MANY:   tile_m = {{[4-6]}},
// ONE:    tile_m = 1,
// HEADER: int64_t rows, void *workspace

// RUN: not %{explain} --entry=layer --size-hint=columns=1 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not %{explain} --entry=layer --size-hint=rows=-1 2>&1 | FileCheck %s --check-prefix=VALUE
// NAME:  error: {{.*}}columns{{.*}}rows
// VALUE: error: {{.*}}rows=-1
func.func @layer(%x: tensor<?x64xf32> {fuse.size_names = ["rows"]}, %w: tensor<64x96xf32>) -> tensor<?x96xf32> {
  %y = fuse.matmul %x, %w : (tensor<?x64xf32>, tensor<64x96xf32>) -> tensor<?x96xf32>
  return %y : tensor<?x96xf32>
}

// Hints reach a size through its formula.
// RUN: %{explain} --entry=flattened 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: tile_m = 2,
func.func @flattened(%x: tensor<?x?x64xf32> {fuse.size_hints = array<i64: 2, 1>}, %w: tensor<64x96xf32>)
    -> tensor<?x?x96xf32> {
  %y = fuse.matmul %x, %w : (tensor<?x?x64xf32>, tensor<64x96xf32>) -> tensor<?x?x96xf32>
  return %y : tensor<?x?x96xf32>
}

// So does a limit, which need not hold.
// RUN: %{explain} --entry=limited 2>&1 | FileCheck %s --check-prefix=TWO
// RUN: fuse-run %s --entry=limited --size=size0=77 --check
func.func @limited(%x: tensor<?x64xf32> {fuse.size_limits = array<i64: 2>}, %w: tensor<64x96xf32>) -> tensor<?x96xf32> {
  %y = fuse.matmul %x, %w : (tensor<?x64xf32>, tensor<64x96xf32>) -> tensor<?x96xf32>
  return %y : tensor<?x96xf32>
}
