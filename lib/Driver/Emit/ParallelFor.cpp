//===- ParallelFor.cpp - Threads from the caller's pool -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/ParallelFor.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::fuse;

constexpr StringLiteral kSetterName = "fuse.set_parallel_for",
                        kRunnerName = "fuse.run_tasks";

/// With no pool, or one task, the caller's thread does the work.
constexpr StringLiteral kRuntime = R"mlir(
llvm.mlir.global internal @fuse.pool(dense<0> : tensor<2xi64>) : !llvm.array<2 x i64>

llvm.func @fuse.set_parallel_for(%function: !llvm.ptr, %context: !llvm.ptr) {
  %pool = llvm.mlir.addressof @fuse.pool : !llvm.ptr
  %second = llvm.getelementptr %pool[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %function, %pool : !llvm.ptr, !llvm.ptr
  llvm.store %context, %second : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func internal @fuse.run_tasks(%count: i64, %task: !llvm.ptr, %data: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %pool = llvm.mlir.addressof @fuse.pool : !llvm.ptr
  %function = llvm.load %pool : !llvm.ptr -> !llvm.ptr
  %hasPool = llvm.icmp "ne" %function, %null : !llvm.ptr
  %hasMany = llvm.icmp "sgt" %count, %one : i64
  %shares = llvm.and %hasPool, %hasMany : i1
  llvm.cond_br %shares, ^share, ^next(%zero : i64)
^share:
  %second = llvm.getelementptr %pool[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  %context = llvm.load %second : !llvm.ptr -> !llvm.ptr
  llvm.call %function(%context, %count, %task, %data)
      : !llvm.ptr, (!llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
^next(%index: i64):
  %remains = llvm.icmp "slt" %index, %count : i64
  llvm.cond_br %remains, ^run, ^done
^run:
  llvm.call %task(%data, %index) : !llvm.ptr, (!llvm.ptr, i64) -> ()
  %following = llvm.add %index, %one : i64
  llvm.br ^next(%following : i64)
^done:
  llvm.return
})mlir";

static void addUnwindTable(LLVM::LLVMFuncOp function) {
  function.setUwtableKindAttr(LLVM::UWTableKindAttr::get(
      function.getContext(), LLVM::uwtable::UWTableKind::Async));
}

///   omp.wsloop { omp.loop_nest (%part) = (0) to (%count) { use(%x, %part) } }
///
/// becomes
///
///   llvm.store %x, %data
///   llvm.call @fuse.run_tasks(%count, @task, %data)
static void outlineLoop(omp::WsloopOp loop, SymbolTable &symbols) {
  auto nest = cast<omp::LoopNestOp>(loop.getWrappedLoop());
  auto parent = loop->getParentOfType<LLVM::LLVMFuncOp>();
  Region &body = nest.getRegion();
  SetVector<Value> used;
  getUsedValuesDefinedAbove(body, used);
  auto isRepeated = [](Value value) {
    Operation *op = value.getDefiningOp();
    return op && op->getNumOperands() == 0 && isPure(op);
  };
  SmallVector<Value> shared =
      llvm::filter_to_vector(used, std::not_fn(isRepeated));

  ImplicitLocOpBuilder b(loop.getLoc(), loop.getContext());
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Type record = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(shared).getTypes()));
  auto getField = [&](Value data, size_t index) {
    return LLVM::GEPOp::create(
        b, pointer, record, data,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(index)});
  };

  auto task = LLVM::LLVMFuncOp::create(
      b, "fuse.task",
      LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                  {pointer, b.getI64Type()}),
      LLVM::Linkage::Internal);
  // A function that switches modes may have to do without.
  task.setUwtableKindAttr(parent.getUwtableKindAttr());
  symbols.insert(task);
  b.setInsertionPointToStart(task.addEntryBlock(b));
  for (Value value : llvm::make_filter_range(used, isRepeated))
    replaceAllUsesInRegionWith(
        value, b.clone(*value.getDefiningOp())->getResult(0), body);
  for (auto [index, value] : llvm::enumerate(shared))
    replaceAllUsesInRegionWith(
        value,
        LLVM::LoadOp::create(b, value.getType(),
                             getField(task.getArgument(0), index)),
        body);
  LLVM::BrOp::create(b, task.getArgument(1), &body.front());
  IRRewriter rewriter(b);
  for (auto yield : llvm::make_early_inc_range(body.getOps<omp::YieldOp>())) {
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<LLVM::ReturnOp>(yield, ValueRange());
  }
  rewriter.inlineRegionBefore(body, task.getBody(), task.getBody().end());

  b.setInsertionPointToStart(&parent.front());
  Value data = LLVM::AllocaOp::create(
      b, pointer, record, LLVM::ConstantOp::create(b, b.getI64Type(), 1));
  b.setInsertionPoint(loop);
  for (auto [index, value] : llvm::enumerate(shared))
    LLVM::StoreOp::create(b, value, getField(data, index));
  LLVM::CallOp::create(b, symbols.lookup<LLVM::LLVMFuncOp>(kRunnerName),
                       ValueRange{nest.getLoopUpperBounds().front(),
                                  LLVM::AddressOfOp::create(b, task), data});
  loop.erase();
}

/// Lets the caller's thread run the region of `op`.
static void inlineRegion(Operation *op) {
  IRRewriter rewriter(op->getContext());
  Block *before = op->getBlock(), *after = before->splitBlock(op);
  Region &body = op->getRegion(0);
  for (auto end :
       llvm::make_early_inc_range(body.getOps<omp::TerminatorOp>())) {
    rewriter.setInsertionPoint(end);
    rewriter.replaceOpWithNewOp<LLVM::BrOp>(end, after);
  }
  rewriter.setInsertionPointToEnd(before);
  LLVM::BrOp::create(rewriter, op->getLoc(), &body.front());
  rewriter.inlineRegionBefore(body, after);
  op->erase();
}

void fuse::useParallelFor(Program &program) {
  ModuleOp module = *program.module;
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<omp::WsloopOp, omp::BarrierOp, omp::MasterOp, omp::ParallelOp>(op))
      ops.push_back(op);
  });
  OwningOpRef<ModuleOp> runtime =
      parseSourceString<ModuleOp>(kRuntime, module.getContext());
  llvm::for_each(runtime->getOps<LLVM::LLVMFuncOp>(), addUnwindTable);
  runtime->lookupSymbol<LLVM::LLVMFuncOp>(kSetterName)
      .setName(program.signature.name + "_set_parallel_for");
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           runtime->getBody()->getOperations());

  SymbolTable symbols(module);
  for (Operation *op : ops) {
    if (auto loop = dyn_cast<omp::WsloopOp>(op))
      outlineLoop(loop, symbols);
    else if (isa<omp::BarrierOp>(op))
      op->erase();
    else
      inlineRegion(op);
  }
}
