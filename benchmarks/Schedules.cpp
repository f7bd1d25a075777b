//===- Schedules.cpp - The cost model against a search --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedules.h"

#include "fuse/Driver/Files.h"
#include "fuse/Driver/Tuner.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::fuse::benchmark {

void judgeSchedules(ArrayRef<Workload> workloads, const CompileOptions &options,
                    double seconds, MLIRContext &context) {
  TuneOptions search;
  search.budgetSeconds = seconds;
  llvm::outs() << "| workload | shape | schedules timed | best over default "
                  "|\n| --- | --- | --- | --- |\n";
  std::vector<double> gains;
  for (const Workload &workload : workloads) {
    Problem problem = workload.create(context);
    if (!problem.layer || problem.layer->form == Form::Dynamic)
      continue;
    SmallString<128> path;
    llvm::sys::fs::createUniquePath("fuse-benchmark-%%%%%%%%.json", path,
                                    /*MakeAbsolute=*/true);
    llvm::FileRemover remover(path);
    for (const TunedKernel &kernel :
         exitOnError(tune(exitOnError(parseOnnxModel(problem.bytes,
                                                     "workload.onnx", context)),
                          path, options, search))) {
      gains.push_back(kernel.speedup);
      llvm::outs() << llvm::formatv("| {0} | {1} | {2} | {3:F2} |\n",
                                    workload.name, workload.shape,
                                    kernel.numCandidates, kernel.speedup);
    }
  }
  if (gains.empty())
    exitOnError(
        llvm::createStringError("--schedules needs a layer of static sizes"));
  double logs = llvm::sum_of(
      llvm::map_range(gains, [](double gain) { return std::log(gain); }));
  llvm::outs() << llvm::formatv(
      "\nOver {0} shapes: geometric mean {1:F3}, largest {2:F2}, and {3} above "
      "1.1.\n",
      gains.size(), std::exp(logs / static_cast<double>(gains.size())),
      *llvm::max_element(gains),
      llvm::count_if(gains, [](double gain) { return gain > 1.1; }));
}

} // namespace mlir::fuse::benchmark
