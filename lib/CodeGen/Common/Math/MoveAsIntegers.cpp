//===- MoveAsIntegers.cpp - Moving f16 and bf16 values as i16 -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// LLVM may widen a 16-bit float that is only selected, loaded under a mask or
// carried round a loop, and then narrows it again with a library call.

#include "CodeGen/Common/Math/Rewriting.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/Transforms/StructuralTypeConversions.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fuse {

static Type toIntegerIfNarrow(Type type) {
  if (!isNarrowFloat(type))
    return type;
  Type i16 = IntegerType::get(type.getContext(), 16);
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(i16) : i16;
}

static Value createBitcast(OpBuilder &builder, Type type, ValueRange inputs,
                           Location loc) {
  return arith::BitcastOp::create(builder, loc, type, inputs.front());
}

/// Whether `op` has f16 or bf16 values, and does not look at their bits.
static bool movesNarrowFloats(Operation *op) {
  if (!isa<arith::SelectOp, memref::LoadOp, memref::StoreOp, ub::PoisonOp,
           vector::BroadcastOp, vector::DeinterleaveOp, vector::ExtractOp,
           vector::ExtractStridedSliceOp, vector::FromElementsOp,
           vector::GatherOp, vector::InsertOp, vector::InsertStridedSliceOp,
           vector::InterleaveOp, vector::LoadOp, vector::MaskedLoadOp,
           vector::MaskedStoreOp, vector::ScalableExtractOp,
           vector::ScalableInsertOp, vector::ScatterOp, vector::ShapeCastOp,
           vector::ShuffleOp, vector::StoreOp, vector::ToElementsOp,
           vector::TransferReadOp, vector::TransferWriteOp,
           vector::TransposeOp>(op))
    return false;
  // A tensor cannot be viewed as another type, and vector.mask holds one op.
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return false;
  return llvm::any_of(op->getOperandTypes(), isNarrowFloat) ||
         llvm::any_of(op->getResultTypes(), isNarrowFloat);
}

/// The memref dialect has no cast between element types, but both types have
/// the same descriptor in the LLVM dialect.
static Value viewAsIntegers(OpBuilder &builder, Location loc, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Type view = MemRefType::Builder(type).setElementType(
      toIntegerIfNarrow(type.getElementType()));
  return UnrealizedConversionCastOp::create(builder, loc, view, buffer)
      .getResult(0);
}

namespace {

///   %v = vector.shuffle %a, %b : vector<8xbf16>
///
/// becomes
///
///   %bits = vector.shuffle (bitcast %a), (bitcast %b) : vector<8xi16>
///   %v = arith.bitcast %bits
struct RetypeMove : ConversionPattern {
  RetypeMove(const TypeConverter &converter, MLIRContext *context)
      : ConversionPattern(converter, MatchAnyOpTypeTag(), /*benefit=*/1,
                          context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> converted,
                  ConversionPatternRewriter &rewriter) const override {
    if (!movesNarrowFloats(op))
      return rewriter.notifyMatchFailure(op, "does not move f16 or bf16");
    SmallVector<Value> operands(converted);
    for (Value &operand : operands)
      if (isa<MemRefType>(operand.getType()))
        operand = viewAsIntegers(rewriter, op->getLoc(), operand);
    rewriter.replaceOp(
        op, rewriter.create(
                op->getLoc(), op->getName().getIdentifier(), operands,
                llvm::map_to_vector(op->getResultTypes(), toIntegerIfNarrow),
                op->getAttrs()));
    return success();
  }
};

} // namespace

LogicalResult moveNarrowFloatsAsIntegers(Operation *root) {
  WalkResult search = root->walk([](Operation *op) {
    bool found = llvm::any_of(op->getOperandTypes(), isNarrowFloat);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (!search.wasInterrupted())
    return success();

  SmallVector<Operation *> moves;
  root->walk([&](Operation *op) {
    if (movesNarrowFloats(op))
      moves.push_back(op);
  });
  IRRewriter rewriter(root->getContext());
  for (Operation *move : moves)
    generalizeParent(move, rewriter);

  TypeConverter converter;
  converter.addConversion(toIntegerIfNarrow);
  converter.addSourceMaterialization(createBitcast);
  converter.addTargetMaterialization(createBitcast);

  MLIRContext *context = root->getContext();
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !movesNarrowFloats(op); });
  RewritePatternSet patterns(context);
  patterns.add<RetypeMove>(converter, context);
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  cf::populateCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                     target);
  if (failed(applyPartialConversion(root, target, std::move(patterns))))
    return failure();
  // Folding cancels pairs of bitcasts, and turns constants into integers.
  return expandGreedily(root, RewritePatternSet(context));
}

} // namespace mlir::fuse
