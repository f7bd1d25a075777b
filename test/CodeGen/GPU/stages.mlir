// DEFINE: %{arranged} = fuse-opt %s --fuse-set-target=gpu=sm_80 --fuse-optimize --fuse-bufferize --fuse-gpu-arrange-weights --mlir-print-local-scope
// DEFINE: %{chosen} = %{arranged} --fuse-gpu-choose-schedules
// DEFINE: %{outlined} = %{chosen} --fuse-gpu-generate-kernels --fuse-gpu-outline-kernels

// Weights that lie along the sum already, and run-time factors, stay.
// RUN: %{arranged} | FileCheck %s --check-prefix=ARRANGED
// ARRANGED: memref.get_global @arranged
// ARRANGED: fuse.gemm maps [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} memref<32x64xf16>)
// ARRANGED-NOT: get_global @arranged
// ARRANGED: fuse.gemm
// ARRANGED-NOT: get_global @arranged
// ARRANGED: fuse.gemm maps [{{.*}} -> (d0, d2)>, {{.*}} -> (d2, d1)>

// RUN: %{chosen} | FileCheck %s --check-prefix=CHOSEN
// CHOSEN-COUNT-4: #fuse.schedule<instruction = "mma"

// RUN: %{chosen} --fuse-gpu-generate-kernels | FileCheck %s --check-prefix=KERNELS --implicit-check-not=fuse.gemm --implicit-check-not=linalg.
// KERNELS: gpu.launch {{.*}} dynamic_shared_memory_size
// KERNELS: nvvm.cp.async.shared.global
// KERNELS: nvvm.cp.async.wait.group
// KERNELS-NEXT: gpu.barrier
// KERNELS: nvvm.ldmatrix
// KERNELS: nvvm.mma.sync

// RUN: %{outlined} | FileCheck %s --check-prefix=OUTLINED
// OUTLINED-COUNT-2: gpu.launch_func
// OUTLINED: gpu.launch_func @kernels::[[SHARED:@[a-z_0-9]+]] blocks
// OUTLINED: gpu.launch_func @kernels::[[SHARED]] blocks

// RUN: %{outlined} --fuse-plan-memory --fuse-gpu-lower-to-nvvm | FileCheck %s --check-prefix=NVVM
// NVVM: llvm.mlir.global external {{.*}}addr_space = 3
// NVVM: llvm.func @kernel({{.*}} nvvm.kernel
// NVVM-NOT: gpu.barrier

// RUN: %{outlined} --fuse-plan-memory --fuse-gpu-lower-to-nvvm --fuse-gpu-create-entry-points \
// RUN:   | FileCheck %s --check-prefix=ENTRY --implicit-check-not=gpu.launch_func
// ENTRY: llvm.call @fuse.gpu.getWeights
// ENTRY: llvm.call @fuse.gpu.launch
// ENTRY: .visible .entry kernel
// ENTRY: func.func @layers_on_stream

// RUN: not %{arranged} --fuse-gpu-generate-kernels 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: this gemm has no schedule

// RUN: not fuse-compile %s --gpu=sm_75 -o %t.o 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: unknown GPU 'sm_75'; Fuse compiles for sm_80,
// RUN: not fuse-compile %s --gpu=sm_80 --threads=2 -o %t.o 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS: takes no --threads

!y = tensor<48x32xf16>
!s = tensor<32x32xf16>
func.func @layers(%x: tensor<48x64xf16>, %b: !s) -> !y {
  %v = arith.constant dense<0.5> : tensor<64x32xf16>
  %w = arith.constant dense<0.25> : !s
  %0 = fuse.matmul %x, %v : (tensor<48x64xf16>, tensor<64x32xf16>) -> !y
  %t = fuse.transpose %w {permutation = array<i64: 1, 0>} : (!s) -> !s
  %1 = fuse.matmul %0, %t : (!y, !s) -> !y
  %2 = fuse.matmul %1, %b : (!y, !s) -> !y
  %3 = fuse.matmul %2, %b : (!y, !s) -> !y
  return %3 : !y
}
