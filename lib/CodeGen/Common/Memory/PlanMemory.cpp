//===- PlanMemory.cpp - Moves buffers into the caller's memory ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeRange.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Kernels.h"
#include "CodeGen/Common/Memory/OutputSizes.h"
#include "CodeGen/Common/Memory/Workspace.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Support/Rewriting.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_PLANMEMORY
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// More than any machine holds, and far enough from overflow to be added to.
static constexpr int64_t kMaxBytes = int64_t(1) << 56;

/// Upstream does not resolve the sizes of every view.
///
///   %all = memref.collapse_shape %x : memref<?x4xf32> into memref<?xf32>
///   memref.dim %all, %c0
///
/// becomes the first size of `%x`, times 4.
///
/// Lowers: the number of views between a `memref.dim` and its source.
static LogicalResult resolveDim(memref::DimOp dim, PatternRewriter &rewriter) {
  Size size = Size::ofIndex(dim.getResult());
  if (size.getSource() == dim.getResult() ||
      (size.getSource() == dim.getSource() && size.getFactors().empty()))
    return rewriter.notifyMatchFailure(dim, "it asks where the size is from");
  rewriter.replaceOp(dim, getValueOrCreateConstantIndexOp(
                              rewriter, dim.getLoc(),
                              size.materialize(rewriter, dim.getLoc())));
  return success();
}

/// The buffers of both branches get their places before either runs.
static void hoistSizes(scf::IfOp branch) {
  moveLoopInvariantCode(
      {&branch.getThenRegion(), &branch.getElseRegion()},
      [&](Value value, Region *) {
        return !branch->isAncestor(value.getParentBlock()->getParentOp());
      },
      [](Operation *op, Region *) {
        return isPure(op) && op->getNumRegions() == 0 &&
               op->getNumResults() == 1 && op->getResult(0).getType().isIndex();
      },
      [&](Operation *op, Region *) { op->moveBefore(branch); });
}

/// Where an op starts and, with all that it holds, ends.
using Positions = DenseMap<Operation *, std::pair<unsigned, unsigned>>;

static void numberOps(Operation *op, Positions &positions) {
  unsigned start = positions.size();
  positions[op] = {};
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      numberOps(&inner, positions);
  positions[op] = {start, positions.size() - 1};
}

/// The position of the last op that can reach `alloc`; none if it leaves its
/// block.
static std::optional<unsigned> findLastUse(memref::AllocOp alloc,
                                           const Positions &positions) {
  unsigned last = positions.lookup(alloc).second;
  llvm::SetVector<Value> aliases;
  aliases.insert(alloc);
  for (unsigned next = 0; next < aliases.size(); ++next) {
    for (Operation *user : aliases[next].getUsers()) {
      Operation *outermost = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!outermost || outermost->hasTrait<OpTrait::IsTerminator>() ||
          isa<memref::DeallocOp>(user))
        return std::nullopt;
      last = std::max(last, positions.lookup(outermost).second);
      for (Value result : outermost->getResults())
        if (isa<BaseMemRefType>(result.getType()))
          aliases.insert(result);
    }
  }
  return last;
}

namespace {
/// Rewrites one entry function as the pass's description lays down.
class MemoryPlanner {
public:
  explicit MemoryPlanner(func::FuncOp function)
      : function(function), block(function.front()),
        b(function.getLoc(), function.getContext()),
        bytesType(MemRefType::get({ShapedType::kDynamic}, b.getI8Type())) {}

  LogicalResult run(SymbolTable &symbols);

private:
  void addArguments();
  LogicalResult placeStates();
  LogicalResult resolveSizes();
  void hoistSizeOps();
  bool dependsOnlyOnSizes(Value value) const {
    return value.getParentBlock() == &block &&
           (!value.getDefiningOp() ||
            value.getDefiningOp()->isBeforeInBlock(firstDataOp));
  }
  FailureOr<Index> countBytes(MemRefType type, ValueRange dynamicSizes,
                              Location loc);
  void require(arith::CmpIPredicate predicate, Value lhs, int64_t rhs);
  LogicalResult checkInputs();
  Index repeatForParts(memref::AllocOp alloc, WorkspaceBuffer &buffer,
                       const Positions &positions);
  FailureOr<Index> placeBuffers();
  void replaceWithView(memref::AllocOp alloc, Value bytes, Index offset);
  func::FuncOp createSizeFunction(StringRef suffix, ValueRange answers);
  void returnSuccess(func::FuncOp target);

  func::FuncOp function;
  Block &block;
  ImplicitLocOpBuilder b;
  MemRefType bytesType;

  /// The type and the dynamic sizes of each input.
  SmallVector<std::pair<MemRefType, Values>> inputs;
  /// Those of the inputs, and then the inputs that are an `index`.
  Values sizes;
  Values outputs;
  Value workspace;
  /// The inputs that a state has replaced.
  BitVector sizesOnly;
  /// These three are null without a state.
  Value state, capacity;
  OwningOpRef<func::FuncOp> stateSizeFunction;
  /// Holds every output's sizes until they are resolved.
  func::ReturnOp terminator;
  /// The ops before this one depend on nothing but `sizes`.
  Operation *firstDataOp = nullptr;
};
} // namespace

void MemoryPlanner::addArguments() {
  unsigned numInputs = block.getNumArguments();
  terminator = cast<func::ReturnOp>(block.getTerminator());
  for (unsigned index = 0; index < terminator.getNumOperands(); ++index)
    outputs.push_back(block.addArgument(bytesType, b.getLoc()));

  for (unsigned index : llvm::seq(numInputs))
    sizesOnly.push_back(function.getArgAttr(index, kSizesOnlyAttrName) !=
                        nullptr);
  if (sizesOnly.any() || !block.getOps<StateOp>().empty())
    state = block.addArgument(bytesType, b.getLoc());
  SmallVector<InputSize> inputSizes = getInputSizes(function);
  while (sizes.size() < inputSizes.size())
    sizes.push_back(block.addArgument(b.getIndexType(), b.getLoc()));

  b.setInsertionPointToStart(&block);
  for (unsigned index = 0; index < numInputs; ++index) {
    BlockArgument input = block.getArgument(index);
    if (input.getType().isIndex())
      sizes.push_back(input);
    auto type = dyn_cast<MemRefType>(input.getType());
    if (!type)
      continue;
    Values dynamicSizes;
    for (unsigned dim = 0; dim < type.getRank(); ++dim)
      if (type.isDynamicDim(dim))
        dynamicSizes.push_back(sizes[findInputSize(inputSizes, index, dim)]);
    input.setType(bytesType);
    auto view =
        memref::ViewOp::create(b, type, sizesOnly[index] ? state : input,
                               Index(0).getValue(b), dynamicSizes);
    input.replaceAllUsesExcept(view, view);
    inputs.emplace_back(type, dynamicSizes);
  }
  if (state)
    capacity =
        sizes.emplace_back(block.addArgument(b.getIndexType(), b.getLoc()));
  workspace = block.addArgument(bytesType, b.getLoc());

  b.setInsertionPoint(terminator);
  for (auto [index, result] :
       llvm::enumerate(Values(terminator.getOperands()))) {
    auto unpacked = function.getResultAttrOfType<DenseI64ArrayAttr>(
        index, kUnpackedShapeAttrName);
    for (int64_t dim : llvm::seq(cast<MemRefType>(result.getType()).getRank()))
      terminator.getOperandsMutable().append(
          unpacked && dim < unpacked.size() &&
                  ShapedType::isStatic(unpacked[dim])
              ? arith::ConstantIndexOp::create(b, unpacked[dim]).getResult()
              : memref::DimOp::create(b, result, dim).getResult());
  }
}

/// Lays them end to end. This comes before all other checks, so that the state
/// has a size whatever the sizes of one call are.
LogicalResult MemoryPlanner::placeStates() {
  if (!state)
    return success();
  firstDataOp = &block.front();
  b.setInsertionPoint(firstDataOp);
  require(arith::CmpIPredicate::ule, capacity, kMaxBytes);
  Index room = roundUp(Index(b, capacity), StateOp::kGranule), end = 0;
  for (StateOp kept : llvm::make_early_inc_range(block.getOps<StateOp>())) {
    Values dynamicSizes = llvm::map_to_vector(kept.getSizes(), [&](Value size) {
      Value source = Size::ofIndex(size).getSource();
      return llvm::is_contained(sizes, source) ? source : size;
    });
    if (std::optional<uint64_t> dim = kept.getGrowingDim())
      dynamicSizes.insert(dynamicSizes.begin() +
                              kept.getType().getDynamicDimIndex(*dim),
                          room.getValue(b));
    FailureOr<Index> bytes =
        countBytes(kept.getType(), dynamicSizes, kept.getLoc());
    if (failed(bytes))
      return failure();
    Value offset = end.getValue(b);
    end = end + roundUp(*bytes, kWorkspaceAlignment);
    require(arith::CmpIPredicate::ule, end.getValue(b), kMaxBytes);
    ImplicitLocOpBuilder atState(kept.getLoc(), kept);
    kept.replaceAllUsesWith(memref::ViewOp::create(atState, kept.getType(),
                                                   state, offset, dynamicSizes)
                                .getResult());
    kept.erase();
  }
  function.walk([&](CapacityOp op) {
    op.replaceAllUsesWith(capacity);
    op.erase();
  });
  stateSizeFunction = createSizeFunction(".state_size", end.getValue(b));
  firstDataOp = nullptr;
  return success();
}

LogicalResult MemoryPlanner::resolveSizes() {
  RewritePatternSet patterns(b.getContext());
  patterns.add(resolveDim);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  return applyPatternsGreedily(function.getBody(), std::move(patterns),
                               getCappedConfig(function));
}

void MemoryPlanner::hoistSizeOps() {
  DenseSet<Value> known(sizes.begin(), sizes.end());
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool isSizeOp =
        &op != terminator && op.getNumRegions() == 0 &&
        !isa<ThreadCountOp>(op) &&
        (isMemoryEffectFree(&op) || isa<cf::AssertOp>(op)) &&
        llvm::all_of(op.getResultTypes(),
                     [](Type type) { return type.isIntOrIndexOrFloat(); }) &&
        llvm::all_of(op.getOperands(),
                     [&](Value operand) { return known.contains(operand); });
    if (!isSizeOp) {
      firstDataOp = firstDataOp ? firstDataOp : &op;
      continue;
    }
    known.insert_range(op.getResults());
    if (isa<cf::AssertOp>(op) && !op.hasAttr(kStatusAttrName))
      op.setAttr(kStatusAttrName, b.getI32IntegerAttr(llvm::to_underlying(
                                      Status::SizeMismatch)));
    if (firstDataOp)
      op.moveBefore(firstDataOp);
  }
}

void MemoryPlanner::require(arith::CmpIPredicate predicate, Value lhs,
                            int64_t rhs) {
  Value holds =
      arith::CmpIOp::create(b, predicate, lhs, Index(rhs).getValue(b));
  cf::AssertOp::create(b, holds, "a size is negative or too large")
      ->setAttr(kStatusAttrName,
                b.getI32IntegerAttr(llvm::to_underlying(Status::BadSize)));
}

FailureOr<Index> MemoryPlanner::countBytes(MemRefType type,
                                           ValueRange dynamicSizes,
                                           Location loc) {
  int64_t staticBytes = getElementBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size) &&
        (llvm::MulOverflow(staticBytes, size, staticBytes) ||
         staticBytes > kMaxBytes))
      return emitError(loc)
             << "a buffer of type " << type << " is too large for any machine";
  Index bytes = staticBytes;
  for (Value size : dynamicSizes) {
    if (!dependsOnlyOnSizes(size))
      return emitError(loc, "the size of this value depends on the data, but "
                            "only the inputs' sizes may decide it");
    require(arith::CmpIPredicate::ule, size, kMaxBytes);
    auto product = arith::MulUIExtendedOp::create(b, bytes.getValue(b), size);
    require(arith::CmpIPredicate::eq, product.getHigh(), 0);
    require(arith::CmpIPredicate::ule, product.getLow(), kMaxBytes);
    bytes = Index(b, product.getLow());
  }
  return bytes;
}

LogicalResult MemoryPlanner::checkInputs() {
  b.setInsertionPointToStart(&block);
  for (auto &[type, dynamicSizes] : inputs)
    if (failed(countBytes(type, dynamicSizes, function.getLoc())))
      return failure();
  return success();
}

void MemoryPlanner::replaceWithView(memref::AllocOp alloc, Value bytes,
                                    Index offset) {
  ImplicitLocOpBuilder atAlloc(alloc.getLoc(), alloc);
  Value view =
      memref::ViewOp::create(atAlloc, alloc.getType(), bytes,
                             offset.getValue(atAlloc), alloc.getDynamicSizes());
  alloc.replaceAllUsesWith(view);
  alloc.erase();
}

/// Gives each part its own copy of a buffer in a loop over parts, for as long
/// as any of them runs. Returns the distance between the copies.
Index MemoryPlanner::repeatForParts(memref::AllocOp alloc,
                                    WorkspaceBuffer &buffer,
                                    const Positions &positions) {
  scf::ForallOp parts = findParts(alloc);
  if (!parts)
    return 0;
  int64_t copies = getMaxParts(parts).value_or(1);
  Index stride = roundUp(buffer.bytes, kWorkspaceAlignment);
  // A core fetches ahead, the further the longer its strides, and would take
  // lines from the core that writes the next copy.
  constexpr int64_t kMinGap = 4 << 10, kMaxGap = 64 << 10;
  if (copies > 1)
    stride = stride + min(max(stride, kMinGap), kMaxGap);
  if (!stride.isConstant() || stride.getStatic() > kMaxBytes / copies)
    require(arith::CmpIPredicate::ule, stride.getValue(b), kMaxBytes / copies);
  buffer.bytes = min(stride, kMaxBytes / copies) * copies;
  buffer.likelyBytes =
      std::min(buffer.likelyBytes, kMaxBytes / copies) * copies;
  std::tie(buffer.firstUse, buffer.lastUse) = positions.lookup(parts);
  return stride;
}

FailureOr<Index> MemoryPlanner::placeBuffers() {
  // A marker that outlives the allocations, one of which may come first.
  b.setInsertionPoint(firstDataOp);
  firstDataOp = arith::ConstantIndexOp::create(b, 0);
  b.setInsertionPoint(firstDataOp);

  Positions positions;
  numberOps(function, positions);
  DenseMap<Value, Value> outputOfResult;
  for (auto [output, result] :
       llvm::zip_first(outputs, terminator.getOperands()))
    outputOfResult[stripReshapes(result)] = output;

  SmallVector<memref::AllocOp> allocs, temporaries;
  function.walk([&](memref::AllocOp alloc) { allocs.push_back(alloc); });
  SmallVector<WorkspaceBuffer> buffers;
  SmallVector<Index> partBytes;
  for (memref::AllocOp alloc : allocs) {
    FailureOr<Index> bytes =
        countBytes(alloc.getType(), alloc.getDynamicSizes(), alloc.getLoc());
    if (failed(bytes))
      return failure();
    if (Value output = outputOfResult.lookup(alloc)) {
      outputOfResult.erase(alloc);
      replaceWithView(alloc, output, 0);
      continue;
    }
    std::optional<unsigned> lastUse = findLastUse(alloc, positions);
    if (!lastUse)
      return emitError(alloc.getLoc(),
                       "cannot place this value in the workspace, since it "
                       "outlives the loop or branch that makes it");
    uint64_t likelyBytes = getElementBytes(alloc.getType().getElementType());
    for (OpFoldResult size : alloc.getMixedSizes())
      likelyBytes = llvm::SaturatingMultiply<uint64_t>(
          likelyBytes, SizeRange::of(Size::ofIndex(size)).likely);
    WorkspaceBuffer &buffer = buffers.emplace_back(WorkspaceBuffer{
        *bytes,
        static_cast<int64_t>(std::min<uint64_t>(likelyBytes, kMaxBytes)),
        positions.lookup(alloc).first, *lastUse});
    partBytes.push_back(repeatForParts(alloc, buffer, positions));
    temporaries.push_back(alloc);
  }
  if (!outputOfResult.empty())
    return emitError(
        function.getLoc(),
        "a result is not an allocation of its own; run --fuse-bufferize first");

  WorkspaceLayout layout = layOutWorkspace(buffers);
  for (Index end : layout.ends)
    if (!end.isConstant())
      require(arith::CmpIPredicate::ule, end.getValue(b), kMaxBytes);
  for (auto [alloc, offset, stride] :
       llvm::zip_equal(temporaries, layout.offsets, partBytes)) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPoint(alloc);
    scf::ForallOp parts = findParts(alloc);
    Index part = parts ? Index(b, parts.getInductionVar(0)) : 0;
    replaceWithView(alloc, workspace, offset + part * stride);
  }
  return layout.getSize();
}

void MemoryPlanner::returnSuccess(func::FuncOp target) {
  b.setInsertionPointToEnd(&target.front());
  Value status =
      arith::ConstantIntOp::create(b, llvm::to_underlying(Status::Success), 32);
  func::ReturnOp::create(b, status);
  target.setType(
      b.getFunctionType(target.front().getArgumentTypes(), status.getType()));
  target.setPrivate();
  target->setAttr(kReturnsStatusAttrName, b.getUnitAttr());
}

/// It has the ops before `firstDataOp`, and stores `answers`.
func::FuncOp MemoryPlanner::createSizeFunction(StringRef suffix,
                                               ValueRange answers) {
  SmallVector<Type> types(sizes.size(), b.getIndexType());
  types.push_back(MemRefType::get({static_cast<int64_t>(answers.size())},
                                  b.getIndexType()));
  auto sizeFunction =
      func::FuncOp::create(b.getLoc(), (function.getName() + suffix).str(),
                           b.getFunctionType(types, {}));
  b.setInsertionPointToStart(sizeFunction.addEntryBlock());
  IRMapping mapping;
  mapping.map(sizes, sizeFunction.getArguments().drop_back());
  for (Operation &op :
       llvm::make_range(block.begin(), firstDataOp->getIterator()))
    b.clone(op, mapping);
  for (auto [index, answer] : llvm::enumerate(answers))
    memref::StoreOp::create(b, mapping.lookup(answer),
                            sizeFunction.getArguments().back(),
                            Index(index).getValue(b));
  returnSuccess(sizeFunction);
  return sizeFunction;
}

LogicalResult MemoryPlanner::run(SymbolTable &symbols) {
  if (failed(verifyNames(function)))
    return failure();
  FunctionType signature = function.getFunctionType();
  addArguments();
  if (failed(placeStates()))
    return failure();
  if (failed(resolveSizes()))
    return emitError(function.getLoc(),
                     "cannot resolve the sizes of the buffers");
  function.walk([](Operation *op) {
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      moveLoopInvariantCode(loop);
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      hoistSizes(branch);
  });
  hoistSizeOps();
  if (failed(checkInputs()))
    return failure();
  FailureOr<Index> workspaceBytes = placeBuffers();
  if (failed(workspaceBytes))
    return failure();
  for (Value size : terminator.getOperands().drop_front(outputs.size()))
    if (!dependsOnlyOnSizes(size))
      return emitError(
          size.getLoc(),
          "cannot derive the size of this result from the inputs' sizes");

  recordOutputSizes(function,
                    terminator.getOperands().drop_front(outputs.size()), sizes);
  b.setInsertionPoint(firstDataOp);
  Values answers = {workspaceBytes->getValue(b)};
  llvm::append_range(answers,
                     terminator.getOperands().drop_front(outputs.size()));
  NamedAttrList plan;
  auto addFunction = [&](StringRef key, func::FuncOp added) {
    plan.set(key, FlatSymbolRefAttr::get(
                      symbols.insert(added, function->getIterator())));
  };
  addFunction("sizes", createSizeFunction(".sizes", answers));
  if (state)
    addFunction("state_size", stateSizeFunction.release());
  for (cf::AssertOp check :
       llvm::make_early_inc_range(block.getOps<cf::AssertOp>()))
    if (check->isBeforeInBlock(firstDataOp))
      check.erase();

  terminator.erase();
  plan.set("signature", TypeAttr::get(signature.getWithoutArgsAndResults(
                            sizesOnly, BitVector(signature.getNumResults()))));
  sizesOnly.resize(block.getNumArguments());
  block.eraseArguments(sizesOnly);
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  returnSuccess(function);
  function->setAttr(kEntryAttrName, plan.getDictionary(b.getContext()));
  return success();
}

/// Any other function keeps its heap allocations, and frees each at the end of
/// its block, unless it leaves that.
static void freeAtEndOfBlock(func::FuncOp function) {
  Positions positions;
  numberOps(function, positions);
  function.walk([&](memref::AllocOp alloc) {
    if (!findLastUse(alloc, positions))
      return;
    ImplicitLocOpBuilder b(alloc.getLoc(), alloc->getBlock()->getTerminator());
    memref::DeallocOp::create(b, alloc);
  });
}

namespace {
///   func.func @f(%x: memref<?xf32>) -> memref<?xf32> {fuse.entry} {
///     %t = memref.alloc(%n)
///     %y = memref.alloc(%n)
///
/// becomes
///
///   func.func private @f.sizes(%n: index, %answers: memref<2xindex>) -> i32
///   func.func private @f(%x, %out, %n: index, %workspace) -> i32 {
///     %t = memref.view %workspace[0][%n]
///     %y = memref.view %out[0][%n]
struct PlanMemoryPass : fuse::impl::PlanMemoryBase<PlanMemoryPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function->hasAttrOfType<UnitAttr>(kEntryAttrName))
        freeAtEndOfBlock(function);
      else if (failed(MemoryPlanner(function).run(symbols)))
        return signalPassFailure();
    }
  }
};
} // namespace
