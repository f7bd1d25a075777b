//===- Bench.h - Runs one gemm of a model on its own ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_TUNE_BENCH_H
#define FUSE_LIB_DRIVER_TUNE_BENCH_H

#include "CodeGen/Common/Backend.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Tuning/KernelKey.h"
#include "Driver/Run/DeviceMemory.h"
#include "fuse/Driver/Executable.h"

namespace mlir::fuse {

/// Compiles a gemm on memrefs by one schedule after another, with its layouts
/// and its epilogue. All of them run on the same made-up data, whose sums are
/// exact in any order.
class Bench {
public:
  /// Whether the operands, and what the epilogue uses, can be made up.
  static bool canRun(GemmOp gemm);
  /// The sizes of the dynamic loops in a run with this many dynamic rows.
  static SmallVector<SizeHint> chooseSizes(GemmOp gemm, int64_t rows);

  /// `gemm` is in `model`, and no run has more than `maxRows` dynamic rows.
  static llvm::Expected<Bench> create(const Program &model, GemmOp gemm,
                                      int64_t maxRows);

  /// The gemm's code for one schedule.
  struct Build {
    ~Build();

    Program program;
    std::unique_ptr<Executable> executable;
    std::unique_ptr<llvm::WritableMemoryBuffer> ownWorkspace = nullptr;
    DeviceMemory device = {};
    void *workspace = nullptr;
  };
  llvm::Expected<std::unique_ptr<Build>> build(ScheduleAttr schedule);

  /// Fails if the two compute different results.
  llvm::Error check(const Build &candidate, const Build &reference,
                    int64_t rows);

  /// How much faster `first` is than `second`, at this quantile of their rounds
  /// of runs in turns.
  double race(const Build &first, const Build &second, int64_t rows,
              double seconds, double quantile);

private:
  Bench(const Program &model, GemmOp gemm, int64_t maxRows)
      : model(&model), gemm(gemm), maxRows(maxRows) {}

  OwningOpRef<ModuleOp> createModule(ScheduleAttr schedule);
  static bool isConstant(OpOperand &operand);
  SmallVector<int64_t> getSizeArguments(int64_t rows) const;
  /// The arguments of the entry point, with `results` as its outputs.
  /// For a GPU, they are copies in `device`.
  llvm::Expected<SmallVector<void *>>
  getBuffers(MutableArrayRef<Tensor> results, DeviceMemory &device);

  const Program *model;
  GemmOp gemm;
  int64_t maxRows;
  /// Flat memory for each operand that is read, and twice for each result.
  std::vector<Tensor> inputs, outputs, wantedOutputs;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_TUNE_BENCH_H
