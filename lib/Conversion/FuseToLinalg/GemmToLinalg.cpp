//===- GemmToLinalg.cpp - The plain lowering of fuse.gemm -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Decoding.h"
#include "Analysis/SizeResolver.h"
#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CONVERTGEMMTOLINALG
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Whether `linalg.contract` can express these maps, and the factors' signs.
static bool isNamedContraction(GemmOp op, ArrayRef<AffineMap> maps) {
  return op.getLhsUnsigned() == op.getRhsUnsigned() &&
         !op.getReductionLoops().empty() &&
         llvm::all_of(
             maps,
             [](AffineMap map) { return map.isProjectedPermutation(); }) &&
         llvm::all_of(llvm::seq(op.getNumLoops()), [&](unsigned loop) {
           return llvm::count_if(maps, [&](AffineMap map) {
                    return map.isFunctionOfDim(loop);
                  }) >= 2;
         });
}

/// Room for an element at each point of `loops`, and the map into it.
static std::pair<Value, AffineMap> createRoom(ImplicitLocOpBuilder &b,
                                              GemmOp op,
                                              const llvm::SmallBitVector &loops,
                                              Type type) {
  bool isOnTensors = op.hasPureTensorSemantics();
  SmallVector<OpFoldResult> loopSizes =
      isOnTensors ? SizeResolver(b).getLoopSizes(op->getOperands(),
                                                 op.getIndexingMapsArray())
                  : op.createLoopRanges(b);
  AffineMap map =
      b.getMultiDimIdentityMap(op.getNumLoops()).dropResults(~loops);
  SmallVector<OpFoldResult> sizes =
      applyPermutationMap<OpFoldResult>(map, loopSizes);
  return {isOnTensors ? Value(tensor::EmptyOp::create(b, sizes, type))
                      : Value(memref::AllocOp::create(b, sizes, type)),
          map};
}

/// A factor with all its elements decoded, and its map.
static std::pair<Value, AffineMap> createFactor(ImplicitLocOpBuilder &b,
                                                GemmOp op, unsigned factor) {
  SmallVector<Value> inputs = {op->getOperand(factor)};
  SmallVector<AffineMap> maps = {op.getIndexingMapsArray()[factor]};
  Block *decoder = op.getDecoder(factor);
  if (!decoder)
    return {inputs.front(), maps.front()};
  for (OpOperand &parameter : op.getParameters(factor)) {
    inputs.push_back(parameter.get());
    maps.push_back(op.getMatchingIndexingMap(&parameter));
  }
  llvm::SmallBitVector loops = ~getUnusedDimsBitVector(maps);
  auto [room, map] = createRoom(b, op, loops, op.getDecodedType(factor));
  maps.push_back(map);
  auto decoding = linalg::GenericOp::create(
      b,
      op.hasPureTensorSemantics() ? TypeRange(ValueRange(room)) : TypeRange(),
      inputs, room, compressUnusedDims(maps),
      SmallVector(loops.count(), utils::IteratorType::parallel),
      [&](OpBuilder &body, Location loc, ValueRange elements) {
        linalg::YieldOp::create(
            body, loc, cloneDecoder(body, *decoder, elements.drop_back()));
      });
  return {op.hasPureTensorSemantics() ? decoding.getResult(0) : room, map};
}

/// Sets `sums`, which is indexed by `map`, to the sums of products. Returns it,
/// or the tensor that takes its place.
static Value createSums(ImplicitLocOpBuilder &b, GemmOp op, Value sums,
                        AffineMap map, bool prefersNames) {
  Type type = op.getAccumulatorType();
  SmallVector<Type, 1> results;
  if (op.hasPureTensorSemantics())
    results.push_back(sums.getType());
  auto update = [&](Operation *writer) {
    return sums = results.empty() ? sums : writer->getResult(0);
  };
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(type));
  update(linalg::FillOp::create(b, zero, sums));

  SmallVector<Value> factors(2);
  SmallVector<AffineMap> maps(3, map);
  for (unsigned factor : {0, 1})
    std::tie(factors[factor], maps[factor]) = createFactor(b, op, factor);
  llvm::scope_exit freeDecoded([&] {
    for (unsigned factor : {0, 1})
      if (results.empty() && op.getDecoder(factor))
        memref::DeallocOp::create(b, factors[factor]);
  });
  if (prefersNames && isNamedContraction(op, maps)) {
    SmallVector<NamedAttribute, 1> attrs;
    if (op.getLhsUnsigned())
      attrs.emplace_back(
          "cast", b.getAttr<linalg::TypeFnAttr>(linalg::TypeFn::cast_unsigned));
    ArrayAttr mapsAttr = b.getAffineMapArrayAttr(maps);
    if (linalg::MatmulOp::isDefaultIndexingMaps(mapsAttr))
      return update(linalg::MatmulOp::create(b, results, factors, sums, attrs));
    return update(
        linalg::ContractOp::create(b, results, factors, sums, mapsAttr, attrs));
  }
  auto accumulate = [&](OpBuilder &body, Location loc, ValueRange arguments) {
    Value lhs = convertScalarToDtype(body, loc, arguments[0], type,
                                     op.getLhsUnsigned());
    Value rhs = convertScalarToDtype(body, loc, arguments[1], type,
                                     op.getRhsUnsigned());
    ArithBuilder arith(body, loc);
    linalg::YieldOp::create(body, loc,
                            arith.add(arguments[2], arith.mul(lhs, rhs)));
  };
  return update(linalg::GenericOp::create(
      b, results, factors, sums, maps, op.getIteratorTypesArray(), accumulate));
}

///   %y = fuse.gemm ins(%a, %b) outs(%empty) { exp(%sum) }
///
/// becomes
///
///   %sums = linalg.generic ins(%a, %b) outs(%zeros) { %out + %a * %b }
///   %y = linalg.generic ins(%sums) outs(%empty) { exp(%sum) }
///
/// With `prefersNames`, the first is a named op if there is one, and the second
/// is left out if it would only copy.
static SmallVector<Value> decompose(OpBuilder &builder, GemmOp op,
                                    bool prefersNames) {
  ImplicitLocOpBuilder b(op.getLoc(), builder);
  SmallVector<AffineMap> gemmMaps = op.getIndexingMapsArray();
  ValueRange yielded = op.getBody()->getTerminator()->getOperands();
  if (prefersNames && llvm::equal(yielded, op.getBody()->getArguments()) &&
      yielded.size() == 1) {
    Value sums =
        createSums(b, op, op.getInits().front(), gemmMaps.back(), prefersNames);
    return SmallVector<Value>(op.getNumResults(), sums);
  }

  llvm::SmallBitVector reductions(op.getNumLoops());
  for (int64_t loop : op.getReductionLoops())
    reductions.set(loop);
  auto [room, map] = createRoom(b, op, ~reductions, op.getAccumulatorType());
  SmallVector<Value> inputs = {createSums(b, op, room, map, prefersNames)};
  llvm::append_range(inputs,
                     op.getExtras().drop_front(op.getNumSummedOperands() - 2));
  unsigned numLoops = op.getNumLoops() - reductions.count();
  SmallVector<AffineMap> maps = {b.getMultiDimIdentityMap(numLoops)};
  for (AffineMap own : llvm::drop_begin(gemmMaps, op.getNumSummedOperands()))
    maps.push_back(compressDims(own, reductions));

  auto cloneEpilogue = [&](OpBuilder &body, Location loc,
                           ValueRange arguments) {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(),
                arguments.take_front(inputs.size()));
    for (Operation &scalarOp : op.getBody()->without_terminator())
      body.clone(scalarOp, mapping);
    linalg::YieldOp::create(body, loc,
                            llvm::map_to_vector(yielded, [&](Value value) {
                              return mapping.lookupOrDefault(value);
                            }));
  };
  SmallVector<utils::IteratorType> iterators(numLoops,
                                             utils::IteratorType::parallel);
  auto epilogue =
      linalg::GenericOp::create(b, op.getResultTypes(), inputs, op.getInits(),
                                maps, iterators, cloneEpilogue);
  if (!op.hasPureTensorSemantics())
    memref::DeallocOp::create(b, room);
  return epilogue.getResults();
}

static LogicalResult lowerGemm(GemmOp op, PatternRewriter &rewriter) {
  rewriter.replaceOp(op, decompose(rewriter, op, /*prefersNames=*/false));
  return success();
}

namespace {
struct GemmDecomposition
    : linalg::AggregatedOpInterface::ExternalModel<GemmDecomposition, GemmOp> {
  static FailureOr<SmallVector<Value>> decomposeOperation(Operation *op,
                                                          OpBuilder &builder) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    return decompose(builder, cast<GemmOp>(op), /*prefersNames=*/true);
  }
};
} // namespace

void fuse::registerAggregatedOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *context, FuseDialect *, linalg::LinalgDialect *) {
        GemmOp::attachInterface<GemmDecomposition>(*context);
      });
}

void fuse::populateGemmToLinalgPatterns(RewritePatternSet &patterns,
                                        const ControlConversionFn &control) {
  addRewrite<GemmOp>(patterns, control, lowerGemm);
}

namespace {
struct ConvertGemmToLinalgPass
    : fuse::impl::ConvertGemmToLinalgBase<ConvertGemmToLinalgPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateGemmToLinalgPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
