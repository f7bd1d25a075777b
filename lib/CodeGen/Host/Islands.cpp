//===- Islands.cpp - The runs of kernels among a host's ops ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Host/Islands.h"

#include "Analysis/KernelView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::fuse;

static bool isSupported(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (tensor && tensor.getEncoding())
    return false;
  Type element = tensor ? tensor.getElementType() : type;
  if (element.isInteger())
    return llvm::is_contained({1U, 2U, 4U, 8U, 16U, 32U, 64U},
                              element.getIntOrFloatBitWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      element);
}

/// Whether the code generator knows all types of `op`, and all ops in it.
static bool canCompile(Operation *op) {
  auto check = [&](Operation *inner) {
    bool isKnown =
        inner == op ||
        isa_and_present<arith::ArithDialect, math::MathDialect>(
            inner->getDialect()) ||
        isa<affine::AffineApplyOp, cf::AssertOp, linalg::IndexOp,
            linalg::YieldOp, scf::ForOp, scf::IfOp, scf::YieldOp, tensor::DimOp,
            tensor::ExtractOp, tensor::YieldOp, YieldOp>(inner);
    return WalkResult(success(
        isKnown && llvm::all_of(inner->getOperandTypes(), isSupported) &&
        llvm::all_of(inner->getResultTypes(), isSupported)));
  };
  return op->getNumResults() != 0 && !op->walk(check).wasInterrupted();
}

/// Whether `op` makes a tensor that costs little or nothing beside the kernel
/// that reads or writes it.
static bool isCheapTensor(Operation *op) {
  return isa<linalg::FillOp, tensor::BitcastOp, tensor::CastOp,
             tensor::CollapseShapeOp, tensor::ConcatOp, tensor::EmptyOp,
             tensor::ExpandShapeOp, tensor::ExtractSliceOp, tensor::PadOp,
             tensor::SplatOp, WindowOp>(op);
}

/// With their formulas, the code generator can tell which sizes are equal.
static bool isSizeArithmetic(Operation *op) {
  return isa<affine::AffineApplyOp, tensor::DimOp>(op) ||
         (isa_and_present<arith::ArithDialect>(op->getDialect()) &&
          llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IndexType>));
}

static llvm::SetVector<Value> getUsedValues(Operation *op) {
  llvm::SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

/// Finds all but the members of `island`.
static void complete(Island &island, function_ref<bool(Operation *)> mayTake) {
  llvm::SetVector<Value> used;
  for (Operation *member : island.members) {
    used.insert_range(getUsedValues(member));
    for (Value result : member->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !island.members.contains(
                member->getBlock()->findAncestorOpInBlock(*user));
          }))
        island.results.push_back(result);
  }
  for (size_t next = 0; next < used.size(); ++next) {
    Operation *source = used[next].getDefiningOp();
    if (island.members.contains(source))
      continue;
    if (source && (isCheapTensor(source) || isSizeArithmetic(source)) &&
        mayTake(source)) {
      island.copies.insert(source);
      used.insert_range(getUsedValues(source));
    } else {
      island.inputs.insert(used[next]);
    }
  }
}

static void findIslandsIn(Block &block, function_ref<bool(Operation *)> mayTake,
                          SmallVectorImpl<Island> &islands) {
  Island island;
  auto finish = [&] {
    complete(island, mayTake);
    if (!island.results.empty())
      islands.push_back(std::move(island));
    island = {};
  };
  for (Operation &op : block) {
    bool needsIsland = llvm::any_of(getUsedValues(&op), [&](Value value) {
      return island.members.contains(value.getDefiningOp());
    });
    if ((isCheapTensor(&op) ? needsIsland : KernelView::isKernel(&op)) &&
        mayTake(&op))
      island.members.insert(&op);
    else if (needsIsland)
      finish();
  }
  finish();
}

SmallVector<Island, 0>
fuse::findIslands(ModuleOp module, function_ref<bool(Operation *)> control) {
  // A composite's decomposition must stay free of side effects.
  DenseSet<StringRef> decompositions;
  module.walk([&](CompositeOp composite) {
    decompositions.insert(composite.getDecomposition());
  });
  auto mayTake = [&](Operation *op) {
    return canCompile(op) && (!control || control(op));
  };
  SmallVector<Island, 0> islands;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    // A call could not reach out of another symbol table.
    if ((op != module && op->hasTrait<OpTrait::SymbolTable>()) ||
        KernelView::isKernel(op) ||
        (function && decompositions.contains(function.getName())))
      return WalkResult::skip();
    if (op != module)
      for (Region &region : op->getRegions())
        for (Block &block : region)
          findIslandsIn(block, mayTake, islands);
    return WalkResult::advance();
  });
  return islands;
}

func::FuncOp Island::outline(OpBuilder &builder, StringRef name) const {
  OpBuilder::InsertionGuard guard(builder);
  Location loc = members.back()->getLoc();
  auto function = func::FuncOp::create(
      builder, loc, name,
      builder.getFunctionType(ValueRange(inputs.getArrayRef()).getTypes(),
                              ValueRange(results).getTypes()));
  function->setAttr(kEntryAttrName, builder.getUnitAttr());
  for (unsigned index : llvm::seq(inputs.size())) {
    Value input = inputs[index];
    auto argument = dyn_cast<BlockArgument>(input);
    auto host =
        dyn_cast<FunctionOpInterface>(input.getParentBlock()->getParentOp());
    if (!argument || !host || !argument.getOwner()->isEntryBlock())
      continue;
    for (StringRef kept :
         {kSizeNamesAttrName, kSizeHintsAttrName, kSizeLimitsAttrName})
      if (Attribute attr = host.getArgAttr(argument.getArgNumber(), kept))
        function.setArgAttr(index, kept, attr);
  }

  builder.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(inputs, function.getArguments());
  for (Operation *op : topologicalSort(copies))
    builder.clone(*op, mapping);
  for (Operation *op : members)
    builder.clone(*op, mapping);
  func::ReturnOp::create(builder, loc,
                         llvm::map_to_vector(results, [&](Value result) {
                           return mapping.lookup(result);
                         }));
  return function;
}
