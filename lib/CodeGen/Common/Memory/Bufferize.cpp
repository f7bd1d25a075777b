//===- Bufferize.cpp - Gives every tensor a buffer ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"
#include "CodeGen/Common/Entry/EntryPoints.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Memory/InPlace.h"
#include "CodeGen/Common/Memory/Yields.h"
#include "CodeGen/Common/StridedView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_BUFFERIZE
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static LogicalResult prepareEntryPoint(func::FuncOp function) {
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (isa<UnrankedTensorType>(type) ||
        !getElementTypeOrSelf(type).isIntOrIndexOrFloat())
      return emitError(function.getLoc()) << "an entry point takes and returns "
                                             "ranked tensors of numbers, not "
                                          << type;
  if (!function.getBody().hasOneBlock())
    return emitError(
        function.getLoc(),
        "an entry point must be a single block; use scf for control flow");
  Builder b(function.getContext());
  function->setAttr(kEntryAttrName, b.getUnitAttr());
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    if (isa<TensorType>(function.getArgumentTypes()[index]))
      function.setArgAttr(
          index, bufferization::BufferizationDialect::kWritableAttrName,
          b.getBoolAttr(false));
  return success();
}

/// Signedness means nothing in memory, and `tensor.bitcast` does not bufferize.
static void dropSignedness(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](IntegerType type) {
    return IntegerType::get(type.getContext(), type.getWidth());
  });
  module.walk([&](Operation *op) {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/false,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
    if (auto function = dyn_cast<func::FuncOp>(op))
      function.setFunctionType(
          cast<FunctionType>(replacer.replace(function.getFunctionType())));
  });
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    if (isa<tensor::BitcastOp, UnrealizedConversionCastOp>(op) &&
        op->getOperandTypes() == op->getResultTypes())
      rewriter.replaceOp(op, op->getOperands());
  });
}

/// The bytes of a constant. They are borrowed from the context where they are
/// already laid out as in memory.
static FailureOr<AsmResourceBlob> getBytes(arith::ConstantOp constant) {
  if (auto resource =
          dyn_cast<DenseResourceElementsAttr>(constant.getValue())) {
    if (!resource.getRawHandle().getBlob())
      return emitError(constant.getLoc())
             << "the file holds no data for the resource '"
             << resource.getRawHandle().getKey() << "'";
    if (!isSubByte(resource.getElementType()))
      return UnmanagedAsmResourceBlob::allocateInferAlign(resource.getData());
    std::optional<ConstantData> data = ConstantData::get(resource);
    if (!data)
      return emitError(constant.getLoc())
             << "the resource '" << resource.getRawHandle().getKey()
             << "' has the wrong size";
    return HeapAsmResourceBlob::allocateAndCopyInferAlign(data->getBytes());
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(constant.getValue());
  if (!dense || !dense.getElementType().isIntOrIndexOrFloat())
    return emitError(constant.getLoc(),
                     "a constant tensor must hold dense numbers");
  bool isBoolean = dense.getElementType().isInteger(1);
  if (!dense.isSplat() && !isBoolean)
    return UnmanagedAsmResourceBlob::allocateInferAlign(dense.getRawData());

  int64_t elementBytes = getElementBytes(dense.getElementType());
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      dense.getNumElements() * elementBytes, elementBytes);
  char *data = blob.getMutableData().data();
  if (isBoolean)
    llvm::copy(dense.getValues<bool>(), data);
  else
    for (int64_t index = 0; index < dense.getNumElements(); ++index)
      llvm::copy(dense.getRawData(), data + index * elementBytes);
  return blob;
}

static LogicalResult moveConstantsToGlobals(ModuleOp module) {
  GlobalPool pool(module);
  DenseMap<Attribute, StringAttr> names;
  WalkResult result = module.walk([&](arith::ConstantOp constant) {
    auto type = dyn_cast<RankedTensorType>(constant.getType());
    if (!type)
      return WalkResult::advance();
    ImplicitLocOpBuilder b(constant.getLoc(), constant);
    Value replacement;
    if (type.getNumElements() == 0) {
      replacement = tensor::EmptyOp::create(b, type, ValueRange());
    } else {
      StringAttr &name = names[constant.getValue()];
      if (!name) {
        FailureOr<AsmResourceBlob> bytes = getBytes(constant);
        if (failed(bytes))
          return WalkResult::interrupt();
        name = pool.add("constant", std::move(*bytes), constant.getLoc());
      }
      Value view = pool.createView(
          b, name, MemRefType::get(type.getShape(), type.getElementType()));
      replacement = bufferization::ToTensorOp::create(
          b, type, view, /*restrict=*/true, /*writable=*/false);
    }
    constant.replaceAllUsesWith(replacement);
    constant.erase();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

/// Upstream bufferizes a collapse of `?` and 0 to a type that does not verify.
static void replaceEmptyCollapses(ModuleOp module) {
  module.walk([](tensor::CollapseShapeOp collapse) {
    if (!llvm::is_contained(collapse.getSrcType().getShape(), 0))
      return;
    ImplicitLocOpBuilder b(collapse.getLoc(), collapse);
    SmallVector<Value> dynamicSizes;
    for (auto [dim, group] :
         llvm::enumerate(collapse.getReassociationIndices())) {
      if (!collapse.getType().isDynamicDim(dim))
        continue;
      Index size = 1;
      for (int64_t source : group)
        size = size * Index(b, tensor::getMixedSize(b, b.getLoc(),
                                                    collapse.getSrc(), source));
      dynamicSizes.push_back(size.getValue(b));
    }
    collapse.replaceAllUsesWith(
        tensor::EmptyOp::create(b, collapse.getType(), dynamicSizes)
            .getResult());
    collapse.erase();
  });
}

/// Gives each use of a `tensor.empty` a buffer that lives from that use on.
static void allocateAtEachUse(ModuleOp module) {
  module.walk([](tensor::EmptyOp empty) {
    for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
      ImplicitLocOpBuilder b(use.getOwner()->getLoc(), use.getOwner());
      b.setInsertionPoint(
          empty->getBlock()->findAncestorOpInBlock(*use.getOwner())
              ?: empty.getOperation());
      use.set(bufferization::AllocTensorOp::create(b, empty.getType(),
                                                   empty.getDynamicSizes()));
    }
    empty.erase();
  });
}

/// One-Shot Bufferize takes cubic time in the length of a chain of updates,
/// such as the pieces of a concatenation. To it, a chain ends and a new one
/// starts at
///
///   %buffer = bufferization.to_buffer %tensor
///   %same = bufferization.to_tensor %buffer restrict writable
static void cutLongChains(ModuleOp module) {
  constexpr unsigned kMaxLength = 8;
  DenseMap<Value, unsigned> lengths;
  module.walk([&](DestinationStyleOpInterface update) {
    for (OpResult result : update->getResults()) {
      unsigned length =
          lengths.lookup(update.getTiedOpOperand(result)->get()) + 1;
      if (length < kMaxLength) {
        lengths[result] = length;
        continue;
      }
      ImplicitLocOpBuilder b(update.getLoc(), update->getNextNode());
      auto type = cast<RankedTensorType>(result.getType());
      auto buffer = bufferization::ToBufferOp::create(
          b, MemRefType::get(type.getShape(), type.getElementType()), result);
      result.replaceAllUsesExcept(
          bufferization::ToTensorOp::create(b, type, buffer, /*restrict=*/true,
                                            /*writable=*/true),
          buffer);
    }
  });
}

/// Uses the buffer that a loop or branch updates in place, not its result,
/// which would hide the allocation.
static void forwardUpdatedBuffers(ModuleOp module) {
  auto forward = [](Value result, Value buffer) {
    if (isa<MemRefType>(result.getType()))
      result.replaceAllUsesWith(buffer);
  };
  module.walk([&](Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      for (OpResult result : op->getResults())
        if (Value buffer =
                branch.thenYield().getOperand(result.getResultNumber());
            buffer == branch.elseYield().getOperand(result.getResultNumber()))
          forward(result, buffer);
    } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
      for (auto [init, carried, yielded, result] :
           llvm::zip_equal(loop.getInitArgs(), loop.getRegionIterArgs(),
                           loop.getYieldedValues(), loop.getResults())) {
        if (yielded != carried)
          continue;
        forward(carried, init);
        forward(result, init);
      }
    }
  });
}

/// At a return or a call, upstream casts a slice to the dense layout if only
/// dynamic strides tell the two apart.
static void copySlicesCastToDense(ModuleOp module) {
  module.walk([](memref::CastOp cast) {
    auto source = dyn_cast<MemRefType>(cast.getSource().getType());
    auto result = dyn_cast<MemRefType>(cast.getType());
    if (!source || !result || !result.getLayout().isIdentity() ||
        source.getLayout().isIdentity() ||
        source.areTrailingDimsContiguous(source.getRank()))
      return;
    ImplicitLocOpBuilder b(cast.getLoc(), cast);
    Value copy = memref::AllocOp::create(
        b, memref::getMixedSizes(b, b.getLoc(), cast.getSource()),
        source.getElementType());
    linalg::CopyOp::create(b, cast.getSource(), copy);
    cast.getSourceMutable().set(copy);
    if (copy.getType() == result) {
      cast.replaceAllUsesWith(copy);
      cast.erase();
    }
  });
}

/// Makes each result a whole allocation of its own, for which the caller's
/// buffer can then stand.
static void separateResults(func::FuncOp function) {
  Operation *terminator = function.front().getTerminator();
  ImplicitLocOpBuilder b(terminator->getLoc(), terminator);
  DenseSet<Operation *> taken;
  for (OpOperand &result : terminator->getOpOperands()) {
    auto alloc = stripReshapes(result.get()).getDefiningOp<memref::AllocOp>();
    if (alloc && taken.insert(alloc).second)
      continue;
    Value copy = memref::AllocOp::create(
        b, memref::getMixedSizes(b, b.getLoc(), result.get()),
        getElementTypeOrSelf(result.get()));
    linalg::CopyOp::create(b, result.get(), copy);
    result.set(copy);
  }
}

/// Turns the affine arithmetic of a body into ops that have a vector form.
static void expandAffineOps(linalg::LinalgOp op) {
  for (affine::AffineApplyOp apply : llvm::make_early_inc_range(
           op.getBlock()->getOps<affine::AffineApplyOp>())) {
    OpBuilder b(apply);
    if (auto results = affine::expandAffineMap(
            b, apply.getLoc(), apply.getAffineMap(), apply.getMapOperands())) {
      apply->replaceAllUsesWith(*results);
      apply.erase();
    }
  }
}

/// A slice that was computed in place is still copied onto itself.
static bool isSameView(Value lhs, Value rhs) {
  // Reshapes keep the elements and their order.
  auto left = stripReshapes(lhs).getDefiningOp<memref::SubViewOp>(),
       right = rhs.getDefiningOp<memref::SubViewOp>();
  return lhs == rhs || (left && right &&
                        OperationEquivalence::isEquivalentTo(
                            left, right, OperationEquivalence::exactValueMatch,
                            /*markEquivalent=*/nullptr,
                            OperationEquivalence::IgnoreLocations));
}

/// Upstream tells which dimensions a slice drops by comparing strides, and
/// crashes if the slice takes steps. Any dimensions of size 1 will do.
static void spellOutStrides(memref::SubViewOp slice) {
  MemRefType type = slice.getType();
  if (type.getRank() == slice.getSourceType().getRank() ||
      slice.hasUnitStride())
    return;
  ImplicitLocOpBuilder b(slice.getLoc(), slice);
  StridedView whole = StridedView::of(b, slice.getSource());
  StridedView view{whole.base, whole.offset, {}};
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (auto [dim, offset, size, step] :
       llvm::zip_equal(whole.dims, slice.getMixedOffsets(),
                       slice.getMixedSizes(), slice.getMixedStrides())) {
    view.offset = view.offset + Index(b, offset) * dim.stride;
    size_t next = view.dims.size();
    bool isKept = !isa<Attribute>(size) || !isOneInteger(size) ||
                  (next < strides.size() && type.getDimSize(next) == 1);
    if (isKept)
      view.dims.push_back({Index(b, size), ShapedType::isStatic(strides[next])
                                               ? strides[next]
                                               : dim.stride * Index(b, step)});
  }
  slice.replaceAllUsesWith(
      b.createOrFold<memref::CastOp>(type, view.materialize(b)));
  slice.erase();
}

/// Takes the offsets of slices out of the types of a kernel's operands, so that
/// kernels that differ only in them, as unrolled steps do, share their code.
static void hideOffsets(DestinationStyleOpInterface kernel) {
  if (!KernelView::isKernel(kernel))
    return;
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  for (OpOperand &operand : kernel->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    auto layout = dyn_cast_if_present<StridedLayoutAttr>(type ? type.getLayout()
                                                              : nullptr);
    if (!layout || layout.getOffset() <= 0)
      continue;
    MemRefType anywhere =
        MemRefType::Builder(type).setLayout(StridedLayoutAttr::get(
            b.getContext(), ShapedType::kDynamic, layout.getStrides()));
    operand.set(memref::CastOp::create(b, anywhere, operand.get()));
  }
}

namespace {
///   %w = arith.constant ... : tensor<8x4xf32>
///   %y = fuse.gemm ins(%x, %w) outs(%empty)
///
/// becomes
///
///   %w = memref.view (memref.get_global @constant : memref<128xi8>)
///   %y = memref.alloc
///   fuse.gemm ins(%x, %w) outs(%y)
struct BufferizePass : fuse::impl::BufferizeBase<BufferizePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<func::FuncOp> entries =
        llvm::filter_to_vector(module.getOps<func::FuncOp>(), isEntryPoint);
    for (func::FuncOp entry : entries)
      if (failed(prepareEntryPoint(entry)))
        return signalPassFailure();
    dropSignedness(module);
    llvm::for_each(entries, copyYieldedTensors);
    if (failed(moveConstantsToGlobals(module)))
      return signalPassFailure();
    replaceEmptyCollapses(module);
    module.walk(insertInPlace);
    module.walk(padInPlace);
    module.walk(concatenateInPlace);
    allocateAtEachUse(module);
    cutLongChains(module);

    bufferization::OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::IdentityLayoutMap);
    bufferization::BufferizationState state;
    if (failed(
            bufferization::runOneShotModuleBufferize(module, options, state)))
      return signalPassFailure();

    forwardUpdatedBuffers(module);
    module.walk(expandAffineOps);
    copySlicesCastToDense(module);
    llvm::for_each(entries, separateResults);
    module.walk([](linalg::CopyOp copy) {
      if (copy.getInputs()[0] == copy.getOutputs()[0])
        copy.erase();
    });
    // A strided `memref.copy` would call into MLIR's runtime.
    IRRewriter rewriter(&getContext());
    module.walk([&](memref::CopyOp copy) {
      rewriter.setInsertionPoint(copy);
      if (!isSameView(copy.getSource(), copy.getTarget()))
        linalg::CopyOp::create(rewriter, copy.getLoc(), copy.getSource(),
                               copy.getTarget());
      rewriter.eraseOp(copy);
    });
    module.walk(spellOutStrides);
    module.walk(hideOffsets);
  }
};
} // namespace
