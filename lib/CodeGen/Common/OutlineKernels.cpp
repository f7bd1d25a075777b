//===- OutlineKernels.cpp - Gives each distinct kernel a function ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "Dialect/Fuse/Transforms/FunctionPool.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_OUTLINEKERNELS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool isKernel(Operation *op) {
  return isa<KernelOp, linalg::LinalgOp>(op) && op->getNumResults() == 0;
}

static bool hasAssertion(Operation *kernel) {
  return kernel->walk([](cf::AssertOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static Value createSuccess(ImplicitLocOpBuilder &b) {
  return arith::ConstantIntOp::create(b, llvm::to_underlying(Status::Success),
                                      32);
}

/// Copies `kernel` into a new function, and collects the arguments for a call.
/// The function returns a status if it can fail.
static OwningOpRef<func::FuncOp>
createFunction(Operation *kernel, SmallVectorImpl<Value> &arguments) {
  llvm::SetVector<Value> used(kernel->operand_begin(), kernel->operand_end());
  getUsedValuesDefinedAbove(kernel->getRegions(), used);
  auto isConstant = [](Value value) {
    return value.getDefiningOp<arith::ConstantOp>() != nullptr;
  };
  llvm::append_range(arguments,
                     llvm::make_filter_range(used, std::not_fn(isConstant)));

  ImplicitLocOpBuilder b(kernel->getLoc(), kernel->getContext());
  auto function = func::FuncOp::create(
      b.getLoc(), "kernel",
      b.getFunctionType(ValueRange(arguments).getTypes(), {}));
  function->setAttr(kKernelAttrName, b.getUnitAttr());
  b.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(arguments, function.getArguments());
  for (Value constant : llvm::make_filter_range(used, isConstant))
    b.clone(*constant.getDefiningOp(), mapping);
  if (auto region = dyn_cast<KernelOp>(kernel))
    for (Operation &op : *region.getBody())
      b.clone(op, mapping);
  else
    b.clone(*kernel, mapping);
  SmallVector<Value, 1> results;
  if (hasAssertion(kernel)) {
    results.push_back(createSuccess(b));
    function.setType(b.getFunctionType(function.getArgumentTypes(),
                                       results.front().getType()));
    function->setAttr(kReturnsStatusAttrName, b.getUnitAttr());
  }
  func::ReturnOp::create(b, results);
  return function;
}

namespace {
class KernelOutliner {
public:
  explicit KernelOutliner(ModuleOp module) : module(module), pool(module) {}

  func::FuncOp outline(Operation *kernel) {
    SmallVector<Value> arguments;
    func::FuncOp function = pool.add(createFunction(kernel, arguments));
    ImplicitLocOpBuilder b(kernel->getLoc(), kernel);
    auto call = func::CallOp::create(b, function, arguments);
    for (Value status : call.getResults())
      cf::AssertOp::create(b,
                           arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                                 status, createSuccess(b)),
                           "an assertion in a kernel failed");
    kernel->erase();
    return function;
  }

  void addProfileMarks(ArrayRef<Operation *> kernels) {
    ImplicitLocOpBuilder b(module.getLoc(), module.getContext());
    auto hook = func::FuncOp::create(b.getLoc(), kProfileHookName,
                                     b.getFunctionType(b.getI32Type(), {}));
    hook.setPrivate();
    pool.getSymbolTable().insert(hook);
    auto mark = [&](int64_t index) {
      func::CallOp::create(
          b, hook, arith::ConstantIntOp::create(b, index, 32).getResult());
    };
    SmallVector<Attribute> locations;
    for (auto [index, kernel] : llvm::enumerate(kernels)) {
      locations.push_back(LocationAttr(kernel->getLoc()));
      b.setInsertionPoint(kernel);
      mark(index);
      b.setInsertionPointAfter(kernel);
      mark(-1);
    }
    module->setAttr(kProfileKernelsAttrName, b.getArrayAttr(locations));
  }

private:
  ModuleOp module;
  FunctionPool pool;
};

///   fuse.kernel { ... %a ... %y ... }
///   fuse.kernel { ... %b ... %z ... }
///
/// becomes
///
///   func.call @kernel(%a, %y)
///   func.call @kernel(%b, %z)
struct OutlineKernelsPass : fuse::impl::OutlineKernelsBase<OutlineKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    upgradeMarkedOps(getOperation());
    SmallVector<Operation *> kernels;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isKernel(op))
        kernels.push_back(op);
      return isKernel(op) || isa<TileOp>(op) || op->hasAttr(kKernelAttrName)
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });

    KernelOutliner outliner(getOperation());
    if (profile)
      outliner.addProfileMarks(kernels);
    DenseMap<Operation *, int64_t> firstUses;
    SmallVector<int64_t> originals;
    for (Operation *kernel : kernels)
      originals.push_back(
          firstUses.try_emplace(outliner.outline(kernel), originals.size())
              .first->second);
    if (profile)
      getOperation()->setAttr(kProfileOriginalsAttrName,
                              DenseI64ArrayAttr::get(&getContext(), originals));
  }
};
} // namespace
