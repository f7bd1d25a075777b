//===- KeepState.cpp - Keep an argument and its next value in place -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"
#include "CodeGen/Common/Entry/EntryPoints.h"
#include "CodeGen/Common/Index.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_KEEPSTATE
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// The tensor into which `tensor` is the insertion of slices, or null. Adds
/// the values on the way, which can all be one buffer, to `chain`.
static Value skipUpdate(Value tensor, SmallVectorImpl<Value> &chain) {
  if (auto insert = tensor.getDefiningOp<tensor::InsertSliceOp>()) {
    chain.push_back(tensor);
    return insert.getDest();
  }
  auto loop = tensor.getDefiningOp<scf::ForOp>();
  if (!loop)
    return nullptr;
  unsigned index = cast<OpResult>(tensor).getResultNumber();
  Value carried = loop.getRegionIterArg(index),
        inner = loop.getYieldedValues()[index];
  SmallVector<Value> own = {tensor, carried};
  while (inner && inner != carried)
    inner = skipUpdate(inner, own);
  if (!inner)
    return nullptr;
  chain.append(own);
  return loop.getInitArgs()[index];
}

/// The dimension along which `op` appends to `tensor`, if it does.
static std::optional<unsigned> findAppendedDim(Operation *op, Value tensor) {
  if (auto concat = dyn_cast_if_present<tensor::ConcatOp>(op);
      concat && concat.getInputs().front() == tensor)
    return concat.getDim();
  auto pad = dyn_cast_if_present<tensor::PadOp>(op);
  if (!pad || pad.getSource() != tensor || !pad.hasZeroLowPad() ||
      pad.getPaddedDims().count() != 1 || !pad.getConstantPaddingValue() ||
      pad->isAncestor(
          pad.getConstantPaddingValue().getParentBlock()->getParentOp()))
    return std::nullopt;
  return pad.getPaddedDims().find_first();
}

namespace {
/// Moves one argument, `past`, and its next value, `present`, into a state.
class StateKeeper {
public:
  StateKeeper(BlockArgument past, OpOperand &present, FloatType narrow)
      : past(past), present(present),
        b(present.get().getLoc(), past.getContext()), resolver(b),
        wideType(getElementTypeOrSelf(past)),
        keptType(narrow && isa<FloatType>(wideType) &&
                         narrow.getWidth() < wideType.getIntOrFloatBitWidth()
                     ? narrow
                     : wideType) {}

  LogicalResult run();

private:
  LogicalResult findGrowingDim();
  void createState();
  Value convert(Value tensor, Type element);
  Value extract(ArrayRef<OpFoldResult> sizes);
  void insert(Value part, Index offset, ArrayRef<OpFoldResult> sizes);
  Value append(Operation *growth);
  void narrowUpdates(Value start, ArrayRef<Value> updates);

  BlockArgument past;
  OpOperand &present;
  ImplicitLocOpBuilder b;
  SizeResolver resolver;
  Type wideType, keptType;
  SmallVector<OpFoldResult> pastSizes, presentSizes;
  std::optional<unsigned> growingDim;
  StateOp state;
  /// The state's elements as a tensor, after the updates so far.
  Value whole;
};
} // namespace

/// Where nothing is appended, a size that is computed is taken to grow.
LogicalResult StateKeeper::findGrowingDim() {
  for (auto [dim, before, after] : llvm::enumerate(pastSizes, presentSizes)) {
    auto size = dyn_cast<Value>(after);
    if (dim == growingDim || isEqualConstantIntOrValue(before, after))
      continue;
    if (!growingDim && size && isa<Value>(before) &&
        !size.getDefiningOp<tensor::DimOp>()) {
      growingDim = dim;
    } else if (!size && !isa<Value>(before)) {
      return emitError(b.getLoc())
             << "the state " << past.getType()
             << " cannot hold its next value, a " << present.get().getType();
    } else {
      b.setInsertionPoint(present.getOwner());
      assertEqualSizes(b, b.getLoc(), before, after,
                       "a state must keep its sizes");
      after = before;
    }
  }
  return success();
}

void StateKeeper::createState() {
  SmallVector<int64_t> shape(getShapeOf(past));
  Values sizes;
  b.setInsertionPointToStart(past.getOwner());
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (dim == growingDim)
      size = ShapedType::kDynamic;
    else if (ShapedType::isDynamic(size))
      sizes.push_back(
          tensor::DimOp::create(b, past, static_cast<int64_t>(dim)));
  }
  state =
      StateOp::create(b, MemRefType::get(shape, keptType), sizes,
                      growingDim ? b.getI64IntegerAttr(*growingDim) : nullptr);
  whole = bufferization::ToTensorOp::create(
      b, RankedTensorType::get(shape, keptType), state, /*restrict=*/true,
      /*writable=*/true);
  if (!growingDim)
    return;
  for (OpFoldResult length :
       {pastSizes[*growingDim], presentSizes[*growingDim]}) {
    if (auto value = dyn_cast<Value>(length))
      b.setInsertionPointAfterValue(value);
    Value size = Index(b, length).getValue(b);
    Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::sle, size,
                                       CapacityOp::create(b));
    cf::AssertOp::create(b, fits, "the state would grow past its capacity")
        ->setAttr(kStatusAttrName,
                  b.getI32IntegerAttr(llvm::to_underlying(Status::BadSize)));
  }
}

Value StateKeeper::convert(Value tensor, Type element) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return type.getElementType() == element
             ? tensor
             : CastOp::create(b, type.clone(element), tensor).getResult();
}

Value StateKeeper::extract(ArrayRef<OpFoldResult> sizes) {
  if (!growingDim)
    return whole;
  SmallVector<OpFoldResult> zeros(sizes.size(), b.getIndexAttr(0)),
      ones(sizes.size(), b.getIndexAttr(1));
  return tensor::ExtractSliceOp::create(b, whole, zeros, sizes, ones);
}

void StateKeeper::insert(Value part, Index offset,
                         ArrayRef<OpFoldResult> sizes) {
  SmallVector<OpFoldResult> offsets(sizes.size(), b.getIndexAttr(0)),
      ones(sizes.size(), b.getIndexAttr(1));
  offsets[*growingDim] = offset.getFoldResult(b);
  auto type =
      RankedTensorType::get(decomposeMixedValues(sizes).first, keptType);
  whole = tensor::InsertSliceOp::create(
      b, b.createOrFold<tensor::CastOp>(type, convert(part, keptType)), whole,
      offsets, sizes, ones);
}

/// Writes what `growth` appends, and returns all that there is then.
Value StateKeeper::append(Operation *growth) {
  Operation *last = growth;
  for (OpFoldResult size : presentSizes)
    if (Operation *op =
            isa<Value>(size) ? cast<Value>(size).getDefiningOp() : nullptr;
        op && last->isBeforeInBlock(op))
      last = op;
  b.setInsertionPointAfter(last);
  SmallVector<OpFoldResult> sizes = pastSizes;
  OpFoldResult &length = sizes[*growingDim];
  Index end(b, length);
  if (auto pad = dyn_cast<tensor::PadOp>(growth)) {
    length = pad.getMixedHighPad()[*growingDim];
    Value empty = tensor::EmptyOp::create(b, sizes, wideType);
    insert(linalg::FillOp::create(b, pad.getConstantPaddingValue(), empty)
               .getResult(0),
           end, sizes);
  } else {
    for (Value piece : growth->getOperands().drop_front()) {
      for (auto [dim, own] : llvm::enumerate(resolver.getSizes(piece)))
        if (dim != growingDim && !isEqualConstantIntOrValue(own, sizes[dim]))
          assertEqualSizes(b, b.getLoc(), own, sizes[dim],
                           "a state must keep its sizes");
      length = resolver.getSize(piece, *growingDim);
      insert(piece, end, sizes);
      end = end + Index(b, length);
    }
  }
  return extract(presentSizes);
}

/// Gives `updates`, which begin at `start`, the type in which the state keeps
/// its elements. All that only reads them gets them widened.
void StateKeeper::narrowUpdates(Value start, ArrayRef<Value> updates) {
  if (keptType == wideType)
    return;
  auto continuesChain = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    Value next;
    if (auto insert = dyn_cast<tensor::InsertSliceOp>(user);
        insert && &use == &insert.getDestMutable())
      next = insert;
    else if (auto loop = dyn_cast<scf::ForOp>(user))
      next = loop.getTiedLoopResult(&use);
    else if (isa<scf::YieldOp>(user))
      next = user->getParentOp()->getResult(use.getOperandNumber());
    return &use == &present || llvm::is_contained(updates, next);
  };
  for (Value value : llvm::concat<const Value>(ArrayRef(start), updates)) {
    value.setType(cast<ShapedType>(value.getType()).clone(keptType));
    if (auto insert = value.getDefiningOp<tensor::InsertSliceOp>();
        insert && value != start) {
      b.setInsertionPoint(insert);
      insert.getSourceMutable().set(convert(insert.getSource(), keptType));
    }
    // A cast for each reader can fold into it.
    for (OpOperand *use :
         llvm::to_vector(llvm::make_pointer_range(value.getUses()))) {
      b.setInsertionPoint(use->getOwner());
      if (!continuesChain(*use) && !isa<tensor::DimOp>(use->getOwner()))
        use->set(convert(value, wideType));
    }
  }
}

LogicalResult StateKeeper::run() {
  SmallVector<Value> updates;
  Value first = present.get();
  while (Value earlier = skipUpdate(first, updates))
    first = earlier;
  growingDim = findAppendedDim(first.getDefiningOp(), past);
  Operation *growth = growingDim ? first.getDefiningOp() : nullptr;
  pastSizes = resolver.getSizes(past);
  presentSizes = resolver.getSizes(present.get());
  if (failed(findGrowingDim()))
    return failure();
  createState();

  // A new value stands for each, so that its readers can be told from others.
  auto replace = [&](Value old, Value kept, bool isUpdated) {
    Type type = cast<ShapedType>(old.getType()).clone(keptType);
    Value same = tensor::CastOp::create(b, type, kept);
    old.replaceUsesWithIf(same, [&](OpOperand &use) {
      return (old != past || !isa<tensor::DimOp>(use.getOwner())) &&
             use.getOwner() != growth;
    });
    narrowUpdates(same, isUpdated ? updates : ArrayRef<Value>());
    if (type == kept.getType()) {
      same.replaceAllUsesWith(kept);
      same.getDefiningOp()->erase();
    }
  };
  b.setInsertionPoint(&*llvm::find_if(*past.getOwner(), [&](Operation &op) {
    return op.hasTrait<OpTrait::IsTerminator>() ||
           (!isa<tensor::DimOp>(op) &&
            llvm::any_of(past.getUsers(),
                         [&](Operation *user) { return op.isAncestor(user); }));
  }));
  replace(past, extract(pastSizes), first == past);
  if (growth) {
    replace(first, append(growth), /*isUpdated=*/true);
    growth->erase();
  }

  b.setInsertionPoint(present.getOwner());
  if (!growingDim)
    whole = b.createOrFold<tensor::CastOp>(whole.getType(),
                                           convert(present.get(), keptType));
  else if (!growth || !updates.empty())
    insert(present.get(), 0, presentSizes);
  bufferization::MaterializeInDestinationOp::create(
      b, Type(), whole, state, /*restrict=*/false, /*writable=*/true);
  return success();
}

/// The result that is the next value of `argument`, or null.
static FailureOr<OpOperand *>
findPresent(func::FuncOp function, BlockArgument argument, BitVector &taken) {
  Attribute attr = function.getArgAttr(argument.getArgNumber(), kStateAttrName);
  if (!attr)
    return nullptr;
  auto refuse = [&] {
    return emitError(function.getLoc())
           << "input " << argument.getArgNumber() << " cannot be a state: ";
  };
  auto index = dyn_cast<IntegerAttr>(attr);
  if (!isEntryPoint(function) || !function.getBody().hasOneBlock())
    return refuse() << "its function is no entry point";
  if (!index || index.getValue().uge(taken.size()))
    return refuse() << "'" << kStateAttrName
                    << "' must be the index of a result, but is " << attr;
  unsigned result = index.getValue().getZExtValue();
  if (taken.test(result))
    return refuse() << "output " << result
                    << " is the next value of another input";
  taken.set(result);
  auto before = dyn_cast<RankedTensorType>(argument.getType()),
       after = dyn_cast<RankedTensorType>(function.getResultTypes()[result]);
  if (!before || !after || before.getRank() != after.getRank() ||
      before.getElementType() != after.getElementType())
    return refuse() << "it is a " << argument.getType()
                    << ", but its next value is a "
                    << function.getResultTypes()[result];
  if (isSubByte(before.getElementType()))
    return refuse() << "its elements have fewer than 8 bits";
  return &function.front().getTerminator()->getOpOperand(result);
}

static LogicalResult keepStates(func::FuncOp function, FloatType narrow) {
  BitVector kept(function.getNumResults());
  for (BlockArgument past : function.getArguments()) {
    FailureOr<OpOperand *> present = findPresent(function, past, kept);
    if (failed(present) ||
        (*present && failed(StateKeeper(past, **present, narrow).run())))
      return failure();
    if (function.removeArgAttr(past.getArgNumber(), kStateAttrName))
      function.setArgAttr(past.getArgNumber(), kSizesOnlyAttrName,
                          UnitAttr::get(function.getContext()));
  }
  if (kept.none())
    return success();
  if (kept.all())
    return emitError(
        function.getLoc(),
        "every output is kept in the state, so there is nothing to return");
  function.front().getTerminator()->eraseOperands(kept);
  return function.eraseResults(kept);
}

namespace {
///   func.func @f(%past: tensor<?x8xf32> {fuse.state = 1}, ...) {
///     %present = tensor.concat dim(0) %past, %new
///     return <a use of %present>, %present
///
/// becomes
///
///   func.func @f(%past: tensor<?x8xf32> {fuse.sizes_only}, ...) {
///     %state = fuse.state() grows 0 : memref<?x8xf32>
///     %whole = tensor.insert_slice %new into %state[<length of %past>, 0]
///     %present = tensor.extract_slice %whole[0, 0] [<both lengths>, 8]
///     return <a use of %present>
struct KeepStatePass : fuse::impl::KeepStateBase<KeepStatePass> {
  using Base::Base;

  void runOnOperation() override {
    Builder b(&getContext());
    FloatType narrow = llvm::StringSwitch<FloatType>(type)
                           .Case("f32", b.getF32Type())
                           .Case("f16", b.getF16Type())
                           .Case("bf16", b.getBF16Type())
                           .Default(nullptr);
    if (!narrow && type != "auto") {
      emitError(getOperation().getLoc())
          << "a state cannot be kept as '" << type
          << "', only as auto, f32, f16 or bf16";
      return signalPassFailure();
    }
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() && failed(keepStates(function, narrow)))
        return signalPassFailure();
  }
};
} // namespace
