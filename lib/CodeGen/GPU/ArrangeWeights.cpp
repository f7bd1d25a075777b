//===- ArrangeWeights.cpp - Lays constant factors out along the sum -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/StridedView.h"
#include "CodeGen/GPU/Schedule/GemmLoops.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPUARRANGEWEIGHTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// Writes the elements of `from`, along dimensions of these sizes and strides
/// in bytes, one after the other.
static char *copyInOrder(const char *from, char *to, ArrayRef<int64_t> sizes,
                         ArrayRef<int64_t> strides, int64_t bytes) {
  if (sizes.empty())
    return std::copy_n(from, bytes, to);
  for (int64_t index : llvm::seq(sizes.front()))
    to = copyInOrder(from + index * strides.front(), to, sizes.drop_front(),
                     strides.drop_front(), bytes);
  return to;
}

static void arrange(GemmOp gemm, OpOperand &factor, GlobalPool &globals) {
  std::optional<ArrayRef<char>> bytes = globals.getBytes(factor.get());
  auto type = cast<MemRefType>(factor.get().getType());
  if (!bytes || !type.hasStaticShape())
    return;
  GemmLoops loops(gemm, /*swap=*/false);
  AffineMap map = loops.view.getMap(factor);
  SmallVector<int64_t> allStrides = getStaticLoopStrides(type, map), sizes,
                       strides;
  SmallVector<AffineExpr> results;
  int64_t elementBytes = getElementBytes(type.getElementType());
  for (unsigned loop :
       llvm::concat<unsigned>(loops.batch, loops.m, loops.n, loops.k)) {
    AffineExpr expr = getAffineDimExpr(loop, gemm.getContext());
    if (std::optional<unsigned> dim = map.getResultPosition(expr)) {
      results.push_back(expr);
      sizes.push_back(type.getDimSize(*dim));
      strides.push_back(allStrides[loop] * elementBytes);
    }
  }
  if (llvm::is_sorted(strides, std::greater()))
    return;

  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(bytes->size(), kWorkspaceAlignment);
  copyInOrder(bytes->data(), blob.getMutableData().data(), sizes, strides,
              elementBytes);
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  factor.set(globals.createView(
      b, globals.add("arranged", std::move(blob), b.getLoc()),
      MemRefType::get(sizes, type.getElementType())));
  SmallVector<AffineMap> maps(loops.view.getMaps());
  maps[factor.getOperandNumber()] =
      AffineMap::get(map.getNumDims(), 0, results, b.getContext());
  gemm.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
}

namespace {
/// Every kind of kernel then reads them by whole chunks.
///
///   fuse.gemm ins(%x[m, k], %w[k, n])
///
/// becomes
///
///   fuse.gemm ins(%x[m, k], %transposed[n, k])
struct GpuArrangeWeightsPass
    : fuse::impl::GpuArrangeWeightsBase<GpuArrangeWeightsPass> {
  void runOnOperation() override {
    GlobalPool globals(getOperation());
    getOperation().walk([&](GemmOp gemm) {
      if (!gemm.hasPureBufferSemantics())
        return;
      arrange(gemm, gemm.getLhsMutable(), globals);
      arrange(gemm, gemm.getRhsMutable(), globals);
    });
  }
};
} // namespace
