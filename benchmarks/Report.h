//===- Report.h - The results, as tables and as a chart -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_REPORT_H
#define FUSE_BENCHMARKS_REPORT_H

#include "Workload.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::fuse::benchmark {

struct Result {
  /// The speed-up over the fastest other contender, if there was one.
  std::optional<double> getLeastSpeedUp() const;

  const Workload *workload;
  double seconds;
  /// How many times as long each other contender took.
  llvm::StringMap<double> speedUps = {};
  std::optional<double> shareOfFmaLimit = std::nullopt;
};

/// The results for one thread count. All series have the same workloads.
struct Series {
  std::string describe() const;

  unsigned threads;
  std::vector<Result> results = {};
};

/// Prints Markdown: a table against the peers, and one of the narrow types.
void printTables(raw_ostream &os, const Series &series);

/// Returns an SVG picture of the speed-ups over the fastest peer.
std::string drawChart(ArrayRef<Series> allSeries);

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_REPORT_H
