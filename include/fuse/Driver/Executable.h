//===- Executable.h - Runs compiled code in this process ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_EXECUTABLE_H
#define FUSE_DRIVER_EXECUTABLE_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Tensor.h"

#include <memory>
#include <vector>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::fuse {

class DeviceMemory;
struct CodeImage;

/// A program's object code, loaded into this process. The program's context
/// must outlive it.
class Executable {
public:
  static llvm::Expected<std::unique_ptr<Executable>>
  load(const Program &program, ArrayRef<std::string> libraries = {});
  /// Loads code that was saved through the C API. The `bytes` and the `context`
  /// must outlive the result.
  static llvm::Expected<std::unique_ptr<Executable>>
  loadSaved(StringRef bytes, MLIRContext &context);
  ~Executable();

  using ParallelFor = void (*)(void *context, size_t count,
                               void (*task)(void *data, size_t index),
                               void *data);

  /// The C functions, with their dynamic sizes in an array.
  struct EntryPoints {
    int (*invoke)(void *const *buffers, const int64_t *sizes, void *workspace);
    size_t (*getWorkspaceSize)(const int64_t *sizes);
    int (*getOutputShapes)(const int64_t *sizes, int64_t *dims);
    /// Null if the model has no state.
    size_t (*getStateSize)(const int64_t *sizes);
    /// Null unless it was compiled with `CompileOptions::parallelFor`.
    void (*setParallelFor)(ParallelFor function, void *context) = nullptr;
  };

  const Signature &getSignature() const { return signature; }
  const EntryPoints &getEntryPoints() const { return entryPoints; }
  /// Whether the buffers of those are device memory.
  bool runsOnGpu() const { return release != nullptr; }

  /// Where each kernel came from, if the program was compiled for profiling.
  ArrayRef<Location> getKernels() const { return kernels; }
  /// For each of those, the first kernel that has the same code.
  ArrayRef<int64_t> getOriginals() const { return originals; }

private:
  friend class Call;
  Executable();

  static llvm::Expected<std::unique_ptr<Executable>> create();
  llvm::Error link(const CodeImage &image);

  std::unique_ptr<llvm::orc::LLJIT> jit;
  /// Where the code finds large weights. Those that were misaligned are copies.
  std::vector<const char *> weightTable;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> copiedWeights;
  Signature signature;
  SmallVector<Location> kernels;
  SmallVector<int64_t> originals;
  EntryPoints entryPoints = {};
  void (*release)() = nullptr;
};

/// An executable bound to inputs, which both must outlive it, with outputs and
/// a workspace of its own.
class Call {
public:
  static llvm::Expected<Call> prepare(const Executable &executable,
                                      ArrayRef<Tensor> inputs);
  /// Likewise, with a state of zeros. `otherSizes` names those that no input
  /// has.
  static llvm::Expected<Call>
  prepare(const Executable &executable, ArrayRef<Tensor> inputs,
          const llvm::StringMap<int64_t> &otherSizes);

  llvm::Error run();

  /// Runs again, for the sake of timing. On a GPU, the outputs stay there.
  llvm::Error repeat() const { return runOn(buffers, workspaceStart); }
  /// Runs on other memory of the same sizes: the inputs, the outputs, and any
  /// state.
  llvm::Error runOn(ArrayRef<void *> otherBuffers, void *otherWorkspace) const;
  /// Runs, and returns the seconds spent in each of the executable's kernels.
  llvm::Expected<SmallVector<double>> profile();

  ArrayRef<int64_t> getSizes() const { return sizes; }
  ArrayRef<Tensor> getOutputs() const { return outputs; }
  std::vector<Tensor> takeOutputs() && { return std::move(outputs); }
  size_t getWorkspaceSize() const { return workspaceBytes; }

private:
  explicit Call(const Executable &executable) : executable(&executable) {}
  llvm::Error bindInputs(ArrayRef<Tensor> inputs,
                         const llvm::StringMap<int64_t> &otherSizes);
  llvm::Error allocateOutputs();
  llvm::Error allocateState();
  llvm::Error allocateWorkspace();
  llvm::Error moveToDevice(ArrayRef<Tensor> inputs);
  llvm::Error checkStatus(int status) const;

  const Executable *executable;
  SmallVector<int64_t> sizes;
  SmallVector<void *> buffers;
  std::vector<Tensor> outputs;
  std::unique_ptr<llvm::WritableMemoryBuffer> state, workspace;
  std::shared_ptr<DeviceMemory> device;
  void *workspaceStart = nullptr;
  size_t workspaceBytes = 0;
};

/// The threads that `--threads=auto` would use here, by `OMP_NUM_THREADS` or
/// the available cores; 1 if the OpenMP runtime is missing.
unsigned countHostThreads();

} // namespace mlir::fuse

#endif // FUSE_DRIVER_EXECUTABLE_H
