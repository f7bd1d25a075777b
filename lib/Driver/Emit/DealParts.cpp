//===- DealParts.cpp - Gives OpenMP's threads their parts directly --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/DealParts.h"

#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::fuse;

///   omp.wsloop nowait { omp.loop_nest (%part) = (0) to (%count) { use(%part) }
///   }
///
/// becomes
///
///   for (%part = %first; %part < %count; %part += %step) use(%part)
static void deal(omp::WsloopOp loop, Value first, Value step) {
  auto nest = cast<omp::LoopNestOp>(loop.getWrappedLoop());
  Region &body = nest.getRegion();
  Location loc = loop.getLoc();
  IRRewriter b(loop.getContext());
  Block *before = loop->getBlock(), *after = before->splitBlock(loop);
  Block *header = b.createBlock(after, first.getType(), loc);
  Value part = header->getArgument(0);
  Value remains = LLVM::ICmpOp::create(b, loc, LLVM::ICmpPredicate::slt, part,
                                       nest.getLoopUpperBounds().front());
  Value next = LLVM::AddOp::create(b, loc, part, step);
  LLVM::CondBrOp::create(b, loc, remains, &body.front(), part, after,
                         ValueRange());
  b.setInsertionPointToEnd(before);
  LLVM::BrOp::create(b, loc, first, header);
  for (auto yield : llvm::make_early_inc_range(body.getOps<omp::YieldOp>())) {
    b.setInsertionPoint(yield);
    b.replaceOpWithNewOp<LLVM::BrOp>(yield, next, header);
  }
  b.inlineRegionBefore(body, after);
  loop.erase();
}

LogicalResult fuse::dealParts(ModuleOp module) {
  SmallVector<omp::ParallelOp> teams;
  module.walk([&](omp::ParallelOp team) { teams.push_back(team); });
  for (omp::ParallelOp team : teams) {
    auto b = ImplicitLocOpBuilder::atBlockBegin(team.getLoc(),
                                                &team.getRegion().front());
    SmallVector<Value, 2> answers;
    for (StringRef name : {"omp_get_thread_num", "omp_get_num_threads"}) {
      FailureOr<LLVM::LLVMFuncOp> query =
          LLVM::lookupOrCreateFn(b, module, name, {}, b.getI32Type());
      if (failed(query))
        return failure();
      answers.push_back(LLVM::ZExtOp::create(
          b, b.getI64Type(),
          LLVM::CallOp::create(b, *query, ValueRange()).getResult()));
    }
    // From the end, so that splitting a block moves each op only once.
    auto loops = llvm::to_vector(team.getRegion().getOps<omp::WsloopOp>());
    for (omp::WsloopOp loop : llvm::reverse(loops))
      if (loop.getNowait())
        deal(loop, answers[0], answers[1]);
  }
  return success();
}
