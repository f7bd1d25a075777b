//===- CodeGen.h - The pipeline to the LLVM dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_PIPELINES_CODEGEN_H
#define FUSE_PIPELINES_CODEGEN_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

#include <string>

namespace mlir::fuse {

struct ToLLVMOptions : PassPipelineOptions<ToLLVMOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("The target triple (default: this machine)")};
  Option<std::string> cpu{
      *this, "cpu",
      llvm::cl::desc(
          "The CPU (default: this machine's, or the triple's baseline)")};
  Option<std::string> features{
      *this, "features",
      llvm::cl::desc("Features to add or remove, as in +a,-b")};
  Option<std::string> threads{*this, "threads",
                              llvm::cl::desc("The number of threads"),
                              llvm::cl::init("1")};
  Option<std::string> weights{
      *this, "weights",
      llvm::cl::desc(
          "How weights are stored: auto, f32, f16, bf16, int8 or int4"),
      llvm::cl::init("auto")};
  Option<std::string> activations{
      *this, "activations",
      llvm::cl::desc("How the other factor is rounded: f32, which is not at "
                     "all, bf16 or int8"),
      llvm::cl::init("f32")};
  Option<std::string> patterns{
      *this, "patterns",
      llvm::cl::desc("A pattern file, whose matches may be offloaded")};
  Option<std::string> tuning{
      *this, "tuning",
      llvm::cl::desc("A file of schedules that fuse-tune wrote")};
  Option<bool> optimize{
      *this, "optimize",
      llvm::cl::desc(
          "Fuse and tune; without it, emit the plain loops of the reference"),
      llvm::cl::init(true)};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Emit remarks on fusion and schedules"),
                       llvm::cl::init(false)};
  Option<bool> profile{
      *this, "profile",
      llvm::cl::desc("Call the profiling hook around each kernel"),
      llvm::cl::init(false)};
  Option<std::string> gpu{
      *this, "gpu",
      llvm::cl::desc(
          "The GPU that runs the kernels, as in sm_80 (default: none)")};
  Option<std::string> stateType{
      *this, "state-type",
      llvm::cl::desc("How a state keeps floats: auto, f32, f16 or bf16"),
      llvm::cl::init("auto")};
  Option<std::string> conv{
      *this, "conv",
      llvm::cl::desc(
          "How to convolve: direct, or winograd where that is faster"),
      llvm::cl::init("direct")};
};

/// Adds `--fuse-to-llvm` to a pass manager of modules. Each public function
/// that takes and returns only tensors becomes the C entry points that bear its
/// name.
void buildToLLVMPipeline(OpPassManager &pm, const ToLLVMOptions &options);

/// Its two halves. Between them, each kernel is an op on memrefs, and has a
/// schedule only if its user gave it one.
void buildToKernelsPipeline(OpPassManager &pm, const ToLLVMOptions &options);
void buildFromKernelsPipeline(OpPassManager &pm, const ToLLVMOptions &options);

void registerCodeGenPipelines();

} // namespace mlir::fuse

#endif // FUSE_PIPELINES_CODEGEN_H
