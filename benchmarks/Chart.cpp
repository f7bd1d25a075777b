//===- Chart.cpp - The results in SVG -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::fuse::benchmark {

using llvm::formatv;

// In pixels.
constexpr double kLabelWidth = 340, kPanelWidth = 290, kValueWidth = 44,
                 kRowHeight = 19, kBarHeight = 12, kTop = 72, kBottom = 30;

constexpr llvm::StringLiteral kInk = "#222", kFaintInk = "#666", kGrid = "#ddd",
                              kWin = "#2a6fbb", kLoss = "#d9601a";

namespace {
/// A panel for each series, with bars that start at 1 on a logarithmic axis, so
/// that a loss is as long as the same win.
class Chart {
public:
  Chart(raw_ostream &os, ArrayRef<Series> allSeries);

  void draw();

private:
  double getX(size_t panel, double speedUp) const {
    return kLabelWidth + kPanelWidth * panel + kValueWidth +
           (kPanelWidth - 2 * kValueWidth) * std::log(speedUp / least) /
               std::log(most / least);
  }
  void drawText(double x, double y, StringRef anchor, StringRef color,
                StringRef text);
  void drawBox(double x, double y, double width, double height,
               StringRef color);
  void drawPanel(size_t panel);

  raw_ostream &os;
  ArrayRef<Series> allSeries;
  /// The index of each result that has a bar, and the middle of its row.
  std::vector<std::pair<size_t, double>> rows;
  double bottom = kTop;
  /// The ends of the axis.
  double least = 0.9, most = 1.5;
};
} // namespace

Chart::Chart(raw_ostream &os, ArrayRef<Series> allSeries)
    : os(os), allSeries(allSeries) {
  std::optional<Family> previous;
  for (auto [index, result] : llvm::enumerate(allSeries.front().results)) {
    Family family = result.workload->family;
    if (family == Family::NarrowTypes || result.speedUps.empty())
      continue;
    if (previous && previous != family)
      bottom += kRowHeight / 2;
    previous = family;
    rows.emplace_back(index, bottom + kRowHeight / 2);
    bottom += kRowHeight;
    for (const Series &series : allSeries) {
      double speedUp = *series.results[index].getLeastSpeedUp();
      least = std::min(least, speedUp);
      most = std::max(most, speedUp);
    }
  }
}

void Chart::drawText(double x, double y, StringRef anchor, StringRef color,
                     StringRef text) {
  constexpr double kMiddleToBaseline = 4;
  os << formatv("<text x='{0:F1}' y='{1:F1}' text-anchor='{2}' fill='{3}'>", x,
                y + kMiddleToBaseline, anchor, color);
  llvm::printHTMLEscaped(text, os);
  os << "</text>\n";
}

void Chart::drawBox(double x, double y, double width, double height,
                    StringRef color) {
  os << formatv("<rect x='{0:F1}' y='{1:F1}' width='{2:F1}' height='{3:F1}' "
                "fill='{4}'/>\n",
                x, y, width, height, color);
}

void Chart::drawPanel(size_t panel) {
  constexpr double kGap = 4;
  double origin = getX(panel, 1);
  drawText(origin, kTop - kRowHeight, "start", kInk,
           allSeries[panel].describe());
  for (double tick : {0.2, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0}) {
    if (tick < least || tick > most)
      continue;
    drawBox(getX(panel, tick), kTop - kGap, 1, bottom - kTop + 2 * kGap,
            tick == 1 ? kInk : kGrid);
    drawText(getX(panel, tick), bottom + kBottom / 2, "middle", kFaintInk,
             formatv("{0:F1}", tick).str());
  }
  for (auto [index, y] : rows) {
    double speedUp = *allSeries[panel].results[index].getLeastSpeedUp();
    double end = getX(panel, speedUp);
    bool wins = speedUp >= 1;
    drawBox(std::min(origin, end), y - kBarHeight / 2, std::abs(end - origin),
            kBarHeight, wins ? kWin : kLoss);
    drawText(wins ? end + kGap : end - kGap, y, wins ? "start" : "end",
             wins ? kInk : kLoss, formatv("{0:F2}", speedUp).str());
  }
}

void Chart::draw() {
  constexpr double kMargin = 12;
  double width = kLabelWidth + kPanelWidth * allSeries.size(),
         height = bottom + kBottom;
  os << formatv("<svg xmlns='http://www.w3.org/2000/svg' width='{0:F0}' "
                "height='{1:F0}' viewBox='0 0 {0:F0} {1:F0}' "
                "font-family='sans-serif' font-size='12'>\n",
                width, height);
  drawBox(0, 0, width, height, "#fff");
  drawText(kMargin, kRowHeight, "start", kInk,
           "Fuse's speed over the fastest peer: above 1, Fuse is faster");
  for (auto [index, y] : rows) {
    const Workload &workload = *allSeries.front().results[index].workload;
    drawText(kMargin, y, "start", kInk, workload.name);
    drawText(kLabelWidth, y, "end", kFaintInk, workload.shape);
  }
  for (size_t panel = 0; panel < allSeries.size(); ++panel)
    drawPanel(panel);
  os << "</svg>\n";
}

std::string drawChart(ArrayRef<Series> allSeries) {
  std::string svg;
  llvm::raw_string_ostream os(svg);
  Chart(os, allSeries).draw();
  return svg;
}

} // namespace mlir::fuse::benchmark
