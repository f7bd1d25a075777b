//===- GpuPasses.td - The stages of the GPU back end ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_GPUPASSES_TD
#define FUSE_CODEGEN_GPUPASSES_TD

include "mlir/Pass/PassBase.td"

def GpuChooseSchedules : Pass<"fuse-gpu-choose-schedules"> {
  let summary = "Decide how each fuse.gemm on memrefs is to run on a GPU";
  let description = [{
    Takes the best entry of the architecture's table for each gemm that has no
    `#fuse.schedule`. The two gemms of an attention get schedules with which
    they are one kernel. Large weights that meet a dynamic number of rows get a
    branch for few rows. A schedule that the GPU cannot carry out is an error.
  }];
  let dependentDialects = [
    "arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect"
  ];
  let options = [
    Option<"explain", "explain", "bool", "false", "Emit a remark for each gemm">
  ];
}

def GpuArrangeWeights : Pass<"fuse-gpu-arrange-weights", "ModuleOp"> {
  let summary = "Store each constant factor along the steps of its sum";
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect"];
}

def GpuGenerateKernels : Pass<"fuse-gpu-generate-kernels", "ModuleOp"> {
  let summary = "Turn gemms and linalg ops on memrefs into gpu.launch ops";
  let description = [{
    A scheduled gemm goes through shared memory, to tensor cores or to register
    tiles. Ops that work on the same rows, as in a softmax or a whole attention,
    become one kernel that stores no intermediate. A loop that reads data, and
    whose trips are independent, gets a thread for each trip.
  }];
  let dependentDialects = [
    "affine::AffineDialect", "arith::ArithDialect", "gpu::GPUDialect",
    "linalg::LinalgDialect", "LLVM::LLVMDialect", "math::MathDialect",
    "memref::MemRefDialect", "NVVM::NVVMDialect", "scf::SCFDialect",
    "vector::VectorDialect"
  ];
  let options = [
    Option<"fuseRows", "fuse-rows", "bool", "true",
           "Let ops on the same rows share a kernel">,
    Option<"explain", "explain", "bool", "false",
           "Emit a remark for each kernel other than a gemm">
  ];
}

def GpuOutlineKernels : Pass<"fuse-gpu-outline-kernels", "ModuleOp"> {
  let summary = "Give each distinct gpu.launch a function in one gpu.module";
  let description = [{
    A kernel that holds an assertion takes a last pointer, to the word in which
    it reports a failure.
  }];
  let dependentDialects = [
    "cf::ControlFlowDialect", "gpu::GPUDialect", "LLVM::LLVMDialect"
  ];
}

def GpuLowerToNVVM : Pass<"fuse-gpu-lower-to-nvvm", "gpu::GPUModuleOp"> {
  let summary = "Lower kernels to the LLVM and NVVM dialects";
  let description = [{
    Math functions become arithmetic, so that no library is needed. A failed
    assertion ends its thread.
  }];
}

def GpuCreateEntryPoints : Pass<"fuse-gpu-create-entry-points", "ModuleOp"> {
  let summary = "Wrap each planned entry function in C functions that drive a GPU";
  let description = [{
    The `gpu.module` becomes a string of PTX. Launches, weights and the host's
    reads of device memory become calls of a small runtime, which is copied into
    the module and opens the CUDA driver.
  }];
}

#endif // FUSE_CODEGEN_GPUPASSES_TD
