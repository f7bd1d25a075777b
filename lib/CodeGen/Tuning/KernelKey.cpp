//===- KernelKey.cpp - What a tuned schedule is good for ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Tuning/KernelKey.h"

#include "CodeGen/CPU/Threads/Parts.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

static std::string describeType(const Factor &factor) {
  std::string text =
      (factor.isUnsigned ? "u" : "") + llvm::to_string(factor.getStoredType());
  if (factor.decoder)
    for (Operation &op : factor.decoder->without_terminator())
      if (!op.hasTrait<OpTrait::ConstantLike>())
        text += " " + op.getName().stripDialect().str();
  return text;
}

static std::string describeEpilogue(GemmOp gemm) {
  auto describeTypes = [](ValueRange values) {
    return llvm::join(llvm::map_range(values,
                                      [](Value value) {
                                        return llvm::to_string(
                                            getElementTypeOrSelf(value));
                                      }),
                      ", ");
  };
  std::string text = "(" + describeTypes(gemm.getExtras()) + ")";
  for (Operation &op : gemm.getBody()->without_terminator())
    if (!op.hasTrait<OpTrait::ConstantLike>())
      text += " " + op.getName().stripDialect().str();
  return text + " -> " + describeTypes(gemm.getInits());
}

KernelKey KernelKey::get(GemmOp gemm, const TargetAnalysis &analysis) {
  SmallVector<int64_t> ranges = gemm.getStaticLoopRanges();
  SmallVector<unsigned> parallel, summed;
  for (auto [loop, range] : llvm::enumerate(ranges))
    if (range != 1)
      (gemm.isReductionLoop(loop) ? summed : parallel).push_back(loop);
  auto describe = [&](ArrayRef<int64_t> values, StringRef separator) {
    auto join = [&](ArrayRef<unsigned> loops) {
      return llvm::join(
          llvm::map_range(loops,
                          [&](unsigned loop) {
                            return ShapedType::isDynamic(values[loop])
                                       ? "?"
                                       : std::to_string(values[loop]);
                          }),
          separator);
    };
    return "[" + join(parallel) + "; " + join(summed) + "]";
  };

  GemmShape shape(gemm, /*swap=*/false, /*hasLanes=*/false);
  SmallVector<std::string> layouts;
  for (const Factor *factor : {&shape.rows, &shape.columns})
    layouts.push_back((factor->isConstant ? "const"
                       : factor->keptWidth != 0
                           ? "kept" + std::to_string(factor->keptWidth)
                           : "") +
                      describe(factor->strides, ","));
  for (ArrayRef<int64_t> strides : shape.epilogueStrides)
    layouts.push_back(describe(strides, ","));

  Threads threads = getThreadsAt(gemm, analysis.threads);
  bool isCpu = analysis.gpu.empty();
  return {isCpu ? analysis.target.getCpu().str() : analysis.gpu,
          isCpu ? Machine(analysis).vectorBits : 0,
          threads.isAuto ? "auto" : std::to_string(threads.limit),
          formatv("{0} * {1} -> {2}", describeType(shape.rows),
                  describeType(shape.columns), shape.sumType),
          describe(ranges, " x "),
          llvm::join(layouts, " "),
          describeEpilogue(gemm)};
}

bool KernelKey::hasSameMachine(const KernelKey &other) const {
  return std::tie(cpu, vectorBits, threads) ==
         std::tie(other.cpu, other.vectorBits, other.threads);
}

bool KernelKey::operator==(const KernelKey &other) const {
  return hasSameMachine(other) &&
         std::tie(types, shape, layout, epilogue) ==
             std::tie(other.types, other.shape, other.layout, other.epilogue);
}

std::optional<unsigned> fuse::findDynamicRows(GemmOp gemm) {
  GemmShape shape(gemm, /*swap=*/false, /*hasLanes=*/false);
  if (ShapedType::isStatic(shape.m.size))
    return std::nullopt;
  return shape.m.main;
}
