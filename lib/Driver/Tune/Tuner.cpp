//===- Tuner.cpp - Finds schedules by timing them -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Tuner.h"

#include "Analysis/KernelView.h"
#include "CodeGen/Backends.h"
#include "Driver/Compile/Lowering.h"
#include "Driver/Tune/Bench.h"
#include "Driver/Tune/Search.h"
#include "Support/Errors.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/Support/FileSystem.h"
#include <chrono>

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

namespace {
struct SampledRange {
  RowRange rows;
  int64_t fewest, most;
};
} // namespace

/// One row, a tile or so, a few tiles, and enough to reuse all that is packed.
static constexpr SampledRange kRanges[] = {{{0, 1}, 1, 1},
                                           {{2, 8}, 3, 8},
                                           {{9, 64}, 16, 50},
                                           {{65, RowRange::kNoEnd}, 100, 384}};

static std::vector<TuningJob> divideIntoJobs(GemmOp gemm,
                                             const KernelKey &key) {
  std::optional<unsigned> loop = findDynamicRows(gemm);
  if (!loop)
    return {TuningJob{gemm, {key}, {1}}};
  SizeRange range = KernelView(gemm).getLoopRange(*loop);
  // Blocks of rows share the packing of a factor, which a branch would prevent.
  if (range.most < SizeRange::kUnbounded &&
      gemm->getParentOfType<LoopLikeOpInterface>() &&
      !isWholeConstant(gemm.getRhs()))
    return {TuningJob{gemm, {key}, {range.most}}};
  std::vector<TuningJob> jobs;
  for (auto [rows, fewest, most] : kRanges) {
    if (rows.first > range.most)
      break;
    most = std::min(most, range.most);
    jobs.push_back({gemm, {key, rows}, {most}});
    if (fewest < most)
      jobs.back().samples = {fewest, most};
  }
  return jobs;
}

/// The jobs for each distinct gemm that has work to do and no schedule.
static std::vector<TuningJob> listJobs(const Program &model,
                                       const TuningFile &file) {
  std::vector<TuningJob> jobs;
  TargetAnalysis analysis(*model.module);
  DenseSet<Operation *> inseparable =
      createScheduler(analysis)->findInseparable(*model.module);
  model.module.get().walk([&](GemmOp gemm) {
    if (gemm.getScheduleAttr() || inseparable.contains(gemm) ||
        llvm::is_contained(gemm.getStaticLoopRanges(), 0))
      return;
    KernelKey key = KernelKey::get(gemm, analysis);
    if (llvm::any_of(
            jobs, [&](const TuningJob &job) { return job.record.key == key; }))
      return;
    if (Bench::canRun(gemm))
      llvm::append_range(jobs, divideIntoJobs(gemm, key));
    else
      emitWarning(gemm.getLoc(), "this kernel is not tuned, since it uses a "
                                 "type that the C interface lacks");
  });
  for (TuningJob &job : jobs)
    if (const TuningRecord *known = file.find(job.record.key, job.record.rows))
      job.record = *known;
  return jobs;
}

static std::string describe(const TuningRecord &record) {
  std::string text = record.key.types + ", " + record.key.shape;
  return record.rows == RowRange() ? text
                                   : text + ", " + record.rows.describe();
}

static Expected<TuningFile> readIfPresent(StringRef path,
                                          MLIRContext &context) {
  uint64_t size = 0;
  if (!llvm::sys::fs::exists(path) ||
      (llvm::sys::fs::is_regular_file(path) &&
       !llvm::sys::fs::file_size(path, size) && size == 0))
    return TuningFile();
  if (!llvm::sys::fs::is_regular_file(path))
    return makeError("the tuning file '{0}' is no regular file", path);
  return TuningFile::read(path, context);
}

/// Reads the file anew, since another run may have added to it meanwhile.
static Error save(StringRef path, ArrayRef<TuningRecord> records,
                  MLIRContext &context) {
  Expected<TuningFile> file = readIfPresent(path, context);
  if (!file)
    return file.takeError();
  for (const TuningRecord &record : records)
    file->put(record);
  return writeFiles(OutputFile{path.str(), file->print()});
}

namespace {
/// Shares the budget among the jobs.
class Session {
public:
  Session(const Program &model, StringRef path, const TuneOptions &options,
          std::vector<TuningJob> allJobs)
      : model(model), path(path), options(options), jobs(std::move(allJobs)),
        counts(jobs.size()) {}

  Error run();
  std::vector<TunedKernel> summarize();

private:
  using Clock = std::chrono::steady_clock;

  double getSeconds() const {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }
  bool mustStop() const {
    return options.isInterrupted() || getSeconds() >= options.budgetSeconds;
  }
  SmallVector<size_t> listOpenJobs() const;
  Error runJob(size_t index, double endSeconds);

  const Program &model;
  StringRef path;
  const TuneOptions &options;
  std::vector<TuningJob> jobs;
  /// The candidates that this run has timed, for each job.
  std::vector<int64_t> counts;
  Clock::time_point start = Clock::now();
};
} // namespace

/// The least explored come first, so that short runs add up.
SmallVector<size_t> Session::listOpenJobs() const {
  SmallVector<size_t> open;
  for (auto [index, job] : llvm::enumerate(jobs))
    if (!job.record.isFinished && counts[index] < options.maxCandidates)
      open.push_back(index);
  llvm::sort(open, [&](size_t lhs, size_t rhs) {
    return std::pair(jobs[lhs].record.tried.size(), lhs) <
           std::pair(jobs[rhs].record.tried.size(), rhs);
  });
  return open;
}

Error Session::runJob(size_t index, double endSeconds) {
  TuningJob &job = jobs[index];
  // Fewer would not repay building the default and judging the leader.
  constexpr int64_t kMinCandidates = 4;
  auto mayGoOn = [&](int64_t count, double speedup) {
    if (mustStop() || counts[index] == options.maxCandidates ||
        (count >= kMinCandidates && getSeconds() >= endSeconds))
      return false;
    model.options.onProgress(
        formatv("kernel {0} of {1}, candidate {2}, best {3:F2}x", index + 1,
                jobs.size(), ++counts[index], speedup)
            .str());
    return true;
  };
  if (Error error = searchSchedules(model, job, mayGoOn))
    return makeError("cannot tune {0}: {1}", describe(job.record),
                     toString(std::move(error)));
  return save(path, job.record, *job.gemm.getContext());
}

/// Each job gets an equal share of what is left, until none needs more.
Error Session::run() {
  for (SmallVector<size_t> open = listOpenJobs(); !open.empty();
       open = listOpenJobs()) {
    for (auto [position, index] : llvm::enumerate(open)) {
      if (mustStop())
        return Error::success();
      double now = getSeconds(), remaining = open.size() - position;
      if (Error error =
              runJob(index, now + (options.budgetSeconds - now) / remaining))
        return error;
    }
  }
  return Error::success();
}

std::vector<TunedKernel> Session::summarize() {
  std::vector<TunedKernel> kernels;
  for (auto [job, count] : llvm::zip_equal(jobs, counts))
    kernels.push_back({job.gemm.getLoc(), describe(job.record),
                       job.record.speedup, count, job.record.isFinished});
  return kernels;
}

Expected<std::vector<TunedKernel>>
fuse::tune(OwningOpRef<ModuleOp> model, StringRef path,
           const CompileOptions &compileOptions, const TuneOptions &options) {
  if (!compileOptions.optimize)
    return makeError("the reference has no schedules to tune");
  MLIRContext &context = *model->getContext();
  Expected<TuningFile> file = readIfPresent(path, context);
  if (!file)
    return file.takeError();
  Expected<Program> kernels =
      compileWith(std::move(model), compileOptions, buildToKernelsPipeline);
  if (!kernels)
    return kernels.takeError();
  // A path that cannot be written should fail before the search, not after.
  if (file->records.empty())
    if (Error error = save(path, {}, context))
      return error;

  Session session(*kernels, path, options, listJobs(*kernels, *file));
  Error error = session.run();
  compileOptions.onProgress("");
  if (error)
    return error;
  return session.summarize();
}
