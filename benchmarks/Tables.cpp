//===- Tables.cpp - The results in Markdown -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <set>

namespace mlir::fuse::benchmark {

using llvm::formatv;

std::optional<double> Result::getLeastSpeedUp() const {
  std::optional<double> least;
  for (const auto &entry : speedUps)
    least = std::min(entry.getValue(), least.value_or(INFINITY));
  return least;
}

std::string Series::describe() const {
  return formatv("{0} thread{1}", threads, threads == 1 ? "" : "s");
}

static void printRow(raw_ostream &os, ArrayRef<std::string> cells) {
  os << "| " << llvm::join(cells, " | ") << " |\n";
}

static std::string formatSpeedUp(double speedUp) {
  std::string text = formatv("{0:F2}", speedUp);
  return text.front() == '0' ? "**" + text + "**" : text;
}

static void printTable(raw_ostream &os, ArrayRef<const Result *> results) {
  if (results.empty())
    return;
  std::set<StringRef> others;
  bool hasShares = false;
  for (const Result *result : results) {
    for (StringRef other : result->speedUps.keys())
      others.insert(other);
    hasShares |= result->shareOfFmaLimit.has_value();
  }
  std::vector<std::string> cells = {"workload", "shape", "µs"};
  if (hasShares)
    cells.emplace_back("of FMA limit");
  for (StringRef other : others)
    cells.push_back(("vs " + other).str());
  os << "\n";
  printRow(os, cells);
  printRow(os, std::vector<std::string>(cells.size(), "---"));

  for (const Result *result : results) {
    cells = {result->workload->name, result->workload->shape,
             formatv("{0:F1}", result->seconds * 1e6)};
    if (hasShares)
      cells.push_back(result->shareOfFmaLimit
                          ? formatv("{0:P0}", *result->shareOfFmaLimit).str()
                          : "");
    for (StringRef other : others)
      cells.push_back(result->speedUps.contains(other)
                          ? formatSpeedUp(result->speedUps.at(other))
                          : "");
    printRow(os, cells);
  }
}

static void printMeans(raw_ostream &os, ArrayRef<const Result *> results) {
  std::vector<std::string> means;
  for (auto [family, name] : {std::pair(Family::Layers, "layers"),
                              std::pair(Family::Random, "random layers"),
                              std::pair(Family::Blocks, "blocks"),
                              std::pair(Family::Quantized, "quantized layers"),
                              std::pair(Family::Models, "the model")}) {
    double logSum = 0, count = 0;
    for (const Result *result : results) {
      if (result->workload->family != family || result->speedUps.empty())
        continue;
      logSum += std::log(*result->getLeastSpeedUp());
      ++count;
    }
    if (count != 0)
      means.push_back(
          formatv("{0:F2} for {1}", std::exp(logSum / count), name));
  }
  if (!means.empty())
    os << "\nGeometric mean over the fastest peer: " << llvm::join(means, ", ")
       << ".\n";
}

void printTables(raw_ostream &os, const Series &series) {
  std::vector<const Result *> plain, narrow;
  for (const Result &result : series.results)
    (result.workload->family == Family::NarrowTypes ? narrow : plain)
        .push_back(&result);
  os << "\n### " << series.describe() << "\n";
  printTable(os, plain);
  printMeans(os, plain);
  printTable(os, narrow);
}

} // namespace mlir::fuse::benchmark
