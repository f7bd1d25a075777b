//===- ApplyTuning.cpp - Takes schedules from a tuning file ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Backends.h"
#include "CodeGen/Common/RowBranch.h"
#include "CodeGen/Tuning/TuningFile.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_APPLYTUNING
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static std::string describeMachine(const KernelKey &key) {
  if (key.vectorBits == 0)
    return key.cpu;
  return llvm::formatv("{0} with {1}-bit vectors and threads={2}", key.cpu,
                       key.vectorBits, key.threads);
}

namespace {
class TuningApplier {
public:
  TuningApplier(const TuningFile &file, StringRef path,
                const TargetAnalysis &analysis, bool explain)
      : file(file), path(path), analysis(analysis),
        scheduler(createScheduler(analysis)), explain(explain) {}

  LogicalResult apply(GemmOp gemm);
  void warnIfUnused(Location loc) const;

private:
  size_t getIndex(const TuningRecord &record) const {
    return &record - file.records.data();
  }
  LogicalResult verify(GemmOp gemm, const TuningRecord &record) const;
  void explainUse(GemmOp gemm, const TuningRecord &record) const;

  const TuningFile &file;
  StringRef path;
  const TargetAnalysis &analysis;
  std::unique_ptr<Scheduler> scheduler;
  bool explain;
  bool isUsed = false;
  std::optional<KernelKey> missedKey;
};
} // namespace

LogicalResult TuningApplier::verify(GemmOp gemm,
                                    const TuningRecord &record) const {
  ScopedDiagnosticHandler blameRecord(
      gemm.getContext(), [&](Diagnostic &error) {
        error << "; it is from record " << getIndex(record) << " of '" << path
              << "'";
        return failure();
      });
  // The pass that chooses schedules reports an unknown GPU.
  return scheduler ? scheduler->verify(gemm, record.schedule) : success();
}

void TuningApplier::explainUse(GemmOp gemm, const TuningRecord &record) const {
  InFlightDiagnostic remark = emitRemark(gemm.getLoc());
  remark << "record " << getIndex(record) << " of '" << path << "' "
         << (record.schedule ? "gives the schedule"
                             : "keeps the default schedule");
  if (findDynamicRows(gemm))
    remark << " for " << record.rows.describe();
}

LogicalResult TuningApplier::apply(GemmOp gemm) {
  if (gemm.getScheduleAttr()) {
    if (explain)
      emitRemark(gemm.getLoc(),
                 "the op's own schedule goes before any tuning record");
    return success();
  }
  KernelKey key = KernelKey::get(gemm, analysis);
  bool hasRecord = false;
  std::vector<TuningRecord> winners;
  for (const TuningRecord &record : file.records) {
    if (!(record.key == key))
      continue;
    hasRecord = isUsed = true;
    if (explain)
      explainUse(gemm, record);
    if (!record.schedule)
      continue;
    if (failed(verify(gemm, record)))
      return failure();
    winners.push_back(record);
  }
  if (!hasRecord) {
    missedKey = key;
    if (explain)
      emitRemark(gemm.getLoc()) << "'" << path << "' has no record for "
                                << key.types << ", " << key.shape;
  }

  std::optional<unsigned> loop = findDynamicRows(gemm);
  for (const TuningRecord &record : winners) {
    if (!loop || record.rows == RowRange()) {
      gemm.setScheduleAttr(record.schedule);
      continue;
    }
    OpBuilder b(gemm);
    branchOnRows(gemm, cast<Value>(gemm.createLoopRanges(b)[*loop]),
                 record.rows, record.schedule);
  }
  return success();
}

void TuningApplier::warnIfUnused(Location loc) const {
  if (isUsed)
    return;
  InFlightDiagnostic warning = emitWarning(loc);
  warning << "no record of '" << path << "' was used";
  if (!missedKey || file.records.empty())
    return;
  SmallVector<std::string> machines;
  for (const TuningRecord &record : file.records) {
    if (record.key.hasSameMachine(*missedKey)) {
      warning << ": they are for other kernels or sizes";
      return;
    }
    if (!llvm::is_contained(machines, describeMachine(record.key)))
      machines.push_back(describeMachine(record.key));
  }
  warning << ": they are for " << llvm::join(machines, ", or ") << ", not for "
          << describeMachine(*missedKey);
}

namespace {
///   fuse.gemm ins(%x : memref<?x768xf32>, ...)
///
/// becomes
///
///   scf.if <the rows are in a record's range> {
///     fuse.gemm ... {schedule = <the record's>}
///   } else {
///     fuse.gemm ...
///   }
struct ApplyTuningPass
    : TargetPass<fuse::impl::ApplyTuningBase<ApplyTuningPass>> {
  using TargetPass::TargetPass;

  void runFor(const TargetAnalysis &analysis) override {
    Location nowhere = UnknownLoc::get(&getContext());
    llvm::Expected<TuningFile> file = TuningFile::read(path, getContext());
    if (!file) {
      emitError(nowhere, toString(file.takeError()));
      return signalPassFailure();
    }

    SmallVector<GemmOp> gemms;
    getOperation()->walk([&](GemmOp gemm) { gemms.push_back(gemm); });
    TuningApplier applier(*file, path, analysis, explain);
    for (GemmOp gemm : gemms)
      if (failed(applier.apply(gemm)))
        return signalPassFailure();
    applier.warnIfUnused(nowhere);
  }
};
} // namespace
