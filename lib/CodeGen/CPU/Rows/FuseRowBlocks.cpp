//===- FuseRowBlocks.cpp - Runs kernels together, by blocks of rows -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Rows/BlockLoops.h"
#include "CodeGen/CPU/Rows/LiveColumns.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/DebugLog.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_FUSEROWBLOCKS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

#define DEBUG_TYPE "fuse-row-blocks"

using namespace mlir;
using namespace mlir::fuse;

/// The bytes of the gemms' factors that every block reads again.
static double countWeightBytes(const RowGroup &group) {
  double total = 0;
  for (const RowKernel &kernel : group.getKernels()) {
    for (OpOperand &factor : kernel.getFactors()) {
      AffineMap map = kernel.getMap(factor);
      if (map.isFunctionOfDim(kernel.rowLoops.back()))
        continue;
      Type element = getElementTypeOrSelf(factor.get());
      double bytes = double(getElementBytes(element)) / countPerByte(element);
      for (unsigned loop : llvm::seq(map.getNumDims()))
        if (map.isFunctionOfDim(loop) &&
            !llvm::is_contained(kernel.rowLoops, loop))
          bytes *= kernel.getLoopRange(loop).likely;
      total += bytes;
    }
  }
  return total;
}

static bool hasConstantFactor(const RowKernel &kernel) {
  return llvm::any_of(kernel.getFactors(), [](OpOperand &factor) {
    return isWholeConstant(factor.get());
  });
}

/// A multiple of the usual tiles' heights.
static int64_t getRowStep(const RowGroup &group, const Machine &machine) {
  for (const RowKernel &kernel : group.getKernels())
    if (auto gemm = dyn_cast<GemmOp>(kernel.getOp()))
      if (const SumArray *array = machine.findSumArray(
              {gemm.getDecodedType(0), gemm.getDecodedType(1),
               gemm.getAccumulatorType(), gemm.isUnsigned(0),
               gemm.isUnsigned(1)}))
        return array->rowStep;
  return 24;
}

/// Where the weights come from beyond L2, it takes more rows to hide that.
static int64_t getMinRows(const RowGroup &group, const Machine &machine) {
  return countWeightBytes(group) > machine.l2Bytes * 0.6
             ? 144
             : getRowStep(group, machine);
}

static bool isWorthThreads(const RowGroup &group, const Machine &machine) {
  double cycles = 0;
  for (const RowKernel &kernel : group.getKernels())
    cycles += estimateStaticCycles(kernel);
  return machine.threads.limit > 1 && isWorthThreads(cycles);
}

/// Whether threads would have so few rows each that they had better divide the
/// gemms' weights.
static bool hasTooFewRowsForThreads(const RowGroup &group,
                                    const Machine &machine) {
  const RowKernel &leader = group.getLeader();
  double weightBytes = countWeightBytes(group);
  bool hasOwnWeights =
      llvm::all_of(group.getKernels(), [](const RowKernel &kernel) {
        return !kernel.isGemm() ||
               (kernel.rowLoops.size() > 1 && !hasConstantFactor(kernel));
      });
  if (weightBytes == 0 || hasOwnWeights || !isWorthThreads(group, machine))
    return false;
  int64_t minRows = getMinRows(group, machine);
  double rows = 1;
  for (unsigned loop : leader.rowLoops) {
    SizeRange range = leader.getLoopRange(loop);
    if (!range.isKnown())
      return minRows > getRowStep(group, machine) ||
             isInStatefulFunction(leader.getOp());
    rows *= range.likely;
  }
  return rows < minRows * machine.threads.limit;
}

static RowGroup chooseGroup(Operation *seed, const Machine &machine) {
  RowGroup::Rules rules{/*takesGemms=*/true, /*takesParts=*/true};
  RowGroup group = RowGroup::grow(seed, rules);
  ArrayRef<RowKernel> kernels = group.getKernels();
  if (kernels.size() < 2)
    return group;
  if (hasTooFewRowsForThreads(group, machine))
    rules.takesGemms = false;
  // The product of an attention belongs with its softmax, not with its mask.
  else if (const RowKernel &last = kernels.back();
           last.isGemm() && !hasConstantFactor(last) &&
           RowGroup::grow(last.getOp(), rules).getKernels().size() > 1)
    rules.end = last.getOp();
  else
    return group;
  return RowGroup::grow(seed, rules);
}

/// The rows in a block, or failure and the reason why blocks would not pay.
static FailureOr<int64_t> chooseBlockRows(const RowGroup &group,
                                          const Machine &machine,
                                          StringRef &reason) {
  // A kernel reads one buffer while it writes the next.
  double rowBytes = 1;
  for (auto [buffer, length] : group.getRowBuffers()) {
    Size size = ShapedType::isStatic(length)
                    ? Size(length)
                    : Size::ofDim(buffer, getShapeOf(buffer).size() - 1);
    rowBytes =
        std::max(rowBytes, 2.0 * SizeRange::of(size).likely *
                               getElementBytes(getElementTypeOrSelf(buffer)));
  }
  const RowKernel &leader = group.getLeader();
  double innerRows = SizeRange::of(leader.getInnerRows()).likely, allRows = 1;
  bool isStatic = true;
  for (unsigned loop : leader.rowLoops) {
    isStatic &= ShapedType::isStatic(leader.getLoopSizes()[loop]);
    allRows *= leader.getLoopRange(loop).likely;
  }

  double weightBytes = countWeightBytes(group);
  double rows = std::max(1.0, machine.l1Bytes / rowBytes),
         enough = machine.l1Bytes;
  if (weightBytes > 0) {
    int64_t minRows = getMinRows(group, machine);
    rows = llvm::alignTo(std::max<int64_t>(rows, minRows),
                         getRowStep(group, machine));
    enough = machine.l2Bytes / 4.0;
    if (innerRows < minRows && llvm::any_of(
                                   group.getKernels(),
                                   [](const RowKernel &kernel) {
                                     return kernel.rowLoops.size() > 1 &&
                                            hasConstantFactor(kernel);
                                   })) {
      reason = "the blocks would be too short to reuse the weights";
      return failure();
    }
  }
  bool fitsOneBlock = innerRows <= rows || innerRows * rowBytes <= enough;
  // Threads that each take rows through all the kernels need no barriers.
  if (isStatic && !isWorthThreads(group, machine) &&
      (allRows * rowBytes <= enough ||
       (allRows == innerRows && fitsOneBlock))) {
    reason = "the rows are few enough to be one block";
    return failure();
  }
  return static_cast<int64_t>(
      fitsOneBlock && !leader.getInnerRows().isDynamic() ? innerRows : rows);
}

namespace {
///   fuse.gemm ins(%q, %k) outs(%scores : memref<?x?xf32>)
///   linalg.generic ins(%scores) outs(%maxima)
///
/// becomes
///
///   scf.for %row = 0 to %n step 24 {
///     fuse.gemm ins(<24 rows of %q>, %k) outs(%block)
///     linalg.generic ins(%block) outs(<24 rows of %maxima>)
///   } {fuse.row_blocks}
struct FuseRowBlocksPass
    : TargetPass<fuse::impl::FuseRowBlocksBase<FuseRowBlocksPass>> {
  using TargetPass::TargetPass;

  /// Fuses the group that starts at `seed` if that pays, and adds its members
  /// to `seen`.
  void tryToFuse(Operation *seed, const Machine &machine,
                 DenseSet<Operation *> &seen) {
    RowGroup group = chooseGroup(seed, machine);
    ArrayRef<RowKernel> kernels = group.getKernels();
    if (kernels.size() < 2 ||
        llvm::any_of(kernels, [&](const RowKernel &kernel) {
          return seen.contains(kernel.getOp());
        }))
      return;
    for (const RowKernel &kernel : kernels)
      seen.insert(kernel.getOp());

    StringRef reason;
    FailureOr<int64_t> rows = chooseBlockRows(group, machine, reason);
    LDBG() << kernels.size() << " kernels from " << seed->getLoc() << ": "
           << (succeeded(rows) ? Twine(*rows) + " rows a block" : reason);
    if (explain) {
      InFlightDiagnostic remark = emitRemark(kernels.back()->getLoc());
      if (succeeded(rows))
        remark << "the " << kernels.size()
               << " steps that end here run as one kernel, in blocks of "
               << *rows << " rows"
               << (LiveColumns(group).canSkip()
                       ? ", each of which skips the columns that its mask hides"
                       : "");
      else
        remark << "the " << kernels.size()
               << " steps that end here run one after the other: " << reason;
    }
    if (succeeded(rows))
      emitBlockLoops(group, *rows, machine.threads);
  }

  void runFor(const TargetAnalysis &analysis) override {
    Machine machine(analysis);
    SmallVector<Operation *> seeds;
    getOperation()->walk([&](DestinationStyleOpInterface op) {
      if (!op->getParentOfType<KernelOp>())
        seeds.push_back(op);
    });
    DenseSet<Operation *> seen;
    for (Operation *seed : seeds)
      if (!seen.contains(seed))
        tryToFuse(seed, machine, seen);
  }
};
} // namespace
