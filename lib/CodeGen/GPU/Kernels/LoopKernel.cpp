//===- LoopKernel.cpp - Loops whose trips become threads ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/LoopKernel.h"

#include "CodeGen/GPU/Kernels/Launch.h"
#include "Support/SubBytes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// Whether `buffer` is small, and each use of it in `loop` follows a fill in
/// the same block. Each thread can then have its own.
static bool isScratch(Value buffer, scf::ForOp loop) {
  constexpr int64_t kMaxElements = 16;
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  if (!alloc || !alloc.getType().hasStaticShape() ||
      alloc.getType().getNumElements() > kMaxElements)
    return false;
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    return loop->isProperAncestor(user) &&
           llvm::any_of(buffer.getUsers(), [&](Operation *fill) {
             return isa<linalg::FillOp>(fill) &&
                    fill->getBlock() == user->getBlock() &&
                    !user->isBeforeInBlock(fill);
           });
  });
}

/// Whether `loop` reaches `buffer` only by elements, with its counter as the
/// same index each time.
static bool isDividedBy(Value buffer, scf::ForOp loop) {
  std::optional<int64_t> dim;
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<ViewLikeOpInterface>(user))
      return user->getBlock() == loop->getBlock() &&
             loop->isBeforeInBlock(user);
    if (!loop->isProperAncestor(user) ||
        isa<scf::YieldOp, scf::ForOp, memref::DimOp>(user))
      return true;
    OperandRange indices =
        user->getOperands().drop_front(isa<memref::StoreOp>(user) ? 2 : 1);
    int64_t own = llvm::find(indices, loop.getInductionVar()) - indices.begin();
    return isa<memref::LoadOp, memref::StoreOp>(user) &&
           own != llvm::size(indices) && dim.value_or(own) == dim.emplace(own);
  });
}

static bool carriesNothing(scf::ForOp loop) {
  return loop->use_empty() || isa<scf::ForOp, scf::IfOp>(loop->getParentOp())
             ? llvm::all_of(loop.getRegionIterArgs(),
                            [](Value carried) {
                              return carried.use_empty() &&
                                     isa<MemRefType>(carried.getType());
                            })
             : false;
}

/// Adds the buffers that a thread needs a copy of to `scratch`.
static bool areTripsIndependent(scf::ForOp loop,
                                llvm::SetVector<Value> &scratch) {
  return carriesNothing(loop) &&
         !loop.getBody()
              ->walk([&](Operation *op) -> WalkResult {
                if (isa<GemmOp, OffloadOp, memref::AllocOp, func::CallOp>(op) ||
                    llvm::any_of(op->getOperands(), [](Value operand) {
                      return isa<MemRefType>(operand.getType()) &&
                             isSubByte(getElementTypeOrSelf(operand));
                    }))
                  return failure();
                auto effects = dyn_cast<MemoryEffectOpInterface>(op);
                SmallVector<MemoryEffects::EffectInstance> all;
                if (effects)
                  effects.getEffects(all);
                for (MemoryEffects::EffectInstance &effect : all) {
                  Value buffer = effect.getValue();
                  if (!buffer || !isa<MemoryEffects::Write>(effect.getEffect()))
                    continue;
                  if (isScratch(buffer, loop))
                    scratch.insert(buffer);
                  else if (!buffer.getDefiningOp<memref::AllocOp>() ||
                           !isDividedBy(buffer, loop))
                    return failure();
                }
                return success();
              })
              .wasInterrupted();
}

/// The only op with an effect in the body of `outer`, if that is a loop over a
/// fixed range.
static scf::ForOp findInnerLoop(scf::ForOp outer, scf::ForOp outermost) {
  auto others =
      llvm::make_filter_range(outer.getBody()->without_terminator(),
                              [](Operation &op) { return !isPure(&op); });
  auto inner = dyn_cast_if_present<scf::ForOp>(
      llvm::hasSingleElement(others) ? &*others.begin() : nullptr);
  return inner && llvm::all_of(inner->getOperands().take_front(
                                   inner.getNumControlOperands()),
                               [&](Value bound) {
                                 return outermost.isDefinedOutsideOfLoop(
                                            bound) ||
                                        matchPattern(bound, m_Constant());
                               })
             ? inner
             : nullptr;
}

LogicalResult cuda::emitLoopKernel(scf::ForOp loop) {
  bool readsData =
      loop.walk<WalkOrder::PreOrder>([](Operation *op) {
            return isa<memref::LoadOp>(op)     ? WalkResult::interrupt()
                   : isa<linalg::LinalgOp>(op) ? WalkResult::skip()
                                               : WalkResult::advance();
          })
          .wasInterrupted();
  SmallVector<scf::ForOp> nest;
  llvm::SetVector<Value> scratch;
  if (readsData && loop->use_empty())
    for (scf::ForOp next = loop;
         next && next.getInductionVar().getType().isIndex() &&
         areTripsIndependent(next, scratch);
         next = findInnerLoop(next, loop))
      nest.push_back(next);
  if (nest.empty())
    return failure();

  constexpr int64_t kBlockSize = 128;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Index> trips;
  Index total = 1;
  for (scf::ForOp own : nest) {
    trips.push_back(ceilDiv(
        max(Index(b, own.getUpperBound()) - Index(b, own.getLowerBound()), 0),
        Index(b, own.getStep())));
    total = total * trips.back();
  }
  emitLaunch(b, ceilDiv(total, kBlockSize), kBlockSize, 0,
             [&](const Thread &thread) {
               IRMapping mapping;
               for (Value buffer : scratch)
                 mapping.map(buffer, memref::AllocaOp::create(
                                         b, cast<MemRefType>(buffer.getType()))
                                         .getResult());
               Index trip = thread.block * kBlockSize + thread.index;
               emitIfLess(b, trip, total, [&] {
                 for (auto [depth, own] : llvm::enumerate(nest)) {
                   mapping.map(own.getInductionVar(),
                               (Index(b, own.getLowerBound()) +
                                trip % trips[depth] * Index(b, own.getStep()))
                                   .getValue(b));
                   trip = trip / trips[depth];
                   for (Operation &op : own.getBody()->without_terminator())
                     if (depth + 1 == nest.size() || &op != nest[depth + 1])
                       b.clone(op, mapping);
                 }
               });
             });
  loop.erase();
  return success();
}
