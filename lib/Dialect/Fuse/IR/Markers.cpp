//===- Markers.cpp - Verifies the dialect's attributes on other ops -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

//===----------------------------------------------------------------------===//
// Tiles and kernels in stored IR
//===----------------------------------------------------------------------===//

/// Whether `op` adds the product of its first two inputs to its init.
static bool isMarkedTile(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !op->hasAttrOfType<ScheduleAttr>(kTileAttrName) ||
      !generic.hasPureBufferSemantics() || generic.getNumDpsInits() != 1 ||
      generic.getNumDpsInputs() < 2 ||
      !generic.getBody()->mightHaveTerminator())
    return false;
  Block &body = *generic.getBody();
  auto getOperands = [](Operation *user) {
    return user ? SmallVector<Value>(user->getOperands())
                : SmallVector<Value>();
  };
  SmallVector<Value> yielded = getOperands(body.getTerminator());
  Operation *sum = yielded.size() == 1 ? yielded[0].getDefiningOp() : nullptr;
  if (!isa_and_present<arith::AddFOp, arith::AddIOp>(sum))
    return false;
  SmallVector<Value> terms = getOperands(sum);
  llvm::erase(terms, body.getArguments().back());
  Operation *product = terms.size() == 1 ? terms[0].getDefiningOp() : nullptr;
  SmallVector<Value> factors = getOperands(product);
  for (Value &factor : factors)
    if (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp,
                        arith::SIToFPOp, arith::UIToFPOp>(
            factor.getDefiningOp()))
      factor = factor.getDefiningOp()->getOperand(0);
  return isa_and_present<arith::MulFOp, arith::MulIOp>(product) &&
         std::is_permutation(factors.begin(), factors.end(), body.args_begin());
}

/// The nearest op with side effects, by steps to `getNext`.
static Operation *
findNeighbour(Operation *op, function_ref<Operation *(Operation *)> getNext) {
  do
    op = getNext(op);
  while (op && isMemoryEffectFree(op));
  return op;
}

///   linalg.fill ins(%zero) outs(%sums)
///   linalg.generic ins(%rows, %columns) outs(%sums) {fuse.tile = ...}
///   linalg.generic ins(%sums) outs(%y)
///
/// becomes
///
///   fuse.tile ins(%rows, %columns) outs(%sums) from(%zero) epilogue {
///     linalg.generic ins(%sums) outs(%y)
///   }
static void upgradeTile(linalg::GenericOp op) {
  auto isUnsigned = [&](unsigned factor) {
    return llvm::any_of(op.getBody()->getArgument(factor).getUsers(),
                        llvm::IsaPred<arith::ExtUIOp, arith::UIToFPOp>);
  };
  OpBuilder b(op);
  ValueRange inputs = op.getInputs();
  auto tile = TileOp::create(
      b, op.getLoc(), inputs[0], inputs[1], op.getOutputs()[0],
      /*first=*/nullptr, inputs.size() > 2 ? inputs[2] : nullptr,
      /*zeros=*/nullptr, op->getAttrOfType<ScheduleAttr>(kTileAttrName),
      isUnsigned(0), isUnsigned(1), /*column_bits=*/nullptr);
  op.erase();

  auto fill = dyn_cast_if_present<linalg::FillOp>(
      findNeighbour(tile, [](Operation *at) { return at->getPrevNode(); }));
  Operation *finish =
      findNeighbour(tile, [](Operation *at) { return at->getNextNode(); });
  if (!fill || !finish || !tile.startsWithSums(finish))
    return;
  tile.getFirstMutable().assign(fill.value());
  tile->moveBefore(finish);
  Block &epilogue = tile.getEpilogue().emplaceBlock();
  finish->moveBefore(&epilogue, epilogue.end());
  fill.erase();
}

void fuse::upgradeMarkedOps(Operation *root) {
  SmallVector<linalg::GenericOp> tiles;
  root->walk([&](Operation *op) {
    if (isMarkedTile(op))
      tiles.push_back(cast<linalg::GenericOp>(op));
    if (!isa<scf::ExecuteRegionOp>(op) || !op->hasAttr(kKernelAttrName) ||
        op->getNumResults() != 0 || !op->getRegion(0).hasOneBlock())
      return;
    OpBuilder b(op);
    op->getRegion(0).front().back().erase();
    KernelOp::create(b, op->getLoc()).getRegion().takeBody(op->getRegion(0));
    op->erase();
  });
  llvm::for_each(tiles, upgradeTile);
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

template <typename Kind>
static bool is(Attribute attr, Operation *) {
  return isa<Kind>(attr);
}

template <typename Kind>
static bool isListOf(Attribute attr, Operation *) {
  auto list = dyn_cast<ArrayAttr>(attr);
  return list && llvm::all_of(list, llvm::IsaPred<Kind>);
}

static bool isFlag(Attribute attr, Operation *op) {
  return isa<UnitAttr>(attr) || attr == BoolAttr::get(op->getContext(), true);
}

template <unsigned Width, int64_t Least>
static bool isInteger(Attribute attr, Operation *) {
  auto number = dyn_cast<IntegerAttr>(attr);
  return number && number.getType().isSignlessInteger(Width) &&
         number.getInt() >= Least;
}

static bool isEntry(Attribute attr, Operation *) {
  auto plan = dyn_cast<DictionaryAttr>(attr);
  TypeAttr type = plan ? plan.getAs<TypeAttr>("signature") : nullptr;
  return isa<UnitAttr>(attr) || (type && isa<FunctionType>(type.getValue()) &&
                                 plan.getAs<FlatSymbolRefAttr>("sizes"));
}

static bool isParts(Attribute attr, Operation *op) {
  return isInteger<64, 1>(attr, op) && isa<scf::ForallOp>(op) &&
         op->getRegion(0).getNumArguments() == 1;
}

namespace {
struct Rule {
  StringLiteral name;
  bool (*holds)(Attribute, Operation *);
  StringLiteral requirement;
};
} // namespace

// clang-format off
static constexpr Rule kRules[] = {
    {"fuse.any",              isListOf<StringAttr>,   "a list of strings"},
    {"fuse.any_element_type", isFlag,                 "a unit attribute"},
    {kBaselineAttrName,       isFlag,                 "a unit attribute"},
    {"fuse.bind",             isFlag,                 "a unit attribute"},
    {"fuse.constant",         isFlag,                 "a unit attribute"},
    {kEntryAttrName,          isEntry,                "a unit attribute, or a dictionary with 'signature' and 'sizes'"},
    {kGpuAttrName,            is<StringAttr>,         "a string"},
    {kKernelAttrName,         isFlag,                 "a unit attribute"},
    {kValueNameAttrName,      is<StringAttr>,         "a string"},
    {kNumOpsAttrName,         isInteger<64, 0>,       "an i64 of at least 0"},
    {"fuse.offloads",         isListOf<StringAttr>,   "a list of strings"},
    {kPartsAttrName,          isParts,                "a positive i64, on an scf.forall of one loop and no results"},
    {"fuse.pass",             isListOf<StringAttr>,   "a list of strings"},
    {kPooledAttrName,         isFlag,                 "a unit attribute"},
    {kPrefetchAttrName,       isFlag,                 "a unit attribute"},
    {"fuse.profile_kernels",  isListOf<LocationAttr>, "a list of locations"},
    {kReturnsStatusAttrName,  isFlag,                 "a unit attribute"},
    {kRowBlocksAttrName,      isFlag,                 "a unit attribute"},
    {"fuse.schedule",         is<ScheduleAttr>,       "a #fuse.schedule"},
    {kSizeHintsAttrName,      is<DenseI64ArrayAttr>,  "an array<i64>"},
    {kSizeLimitsAttrName,     is<DenseI64ArrayAttr>,  "an array<i64>"},
    {kSizeNamesAttrName,      isListOf<StringAttr>,   "a list of strings"},
    {kStatusAttrName,         isInteger<32, 1>,       "a positive i32"},
    {"fuse.symbol",           is<StringAttr>,         "a string"},
    {kTargetAttrName,         is<TargetAttr>,         "a #fuse.target"},
    {kThreadsAttrName,        is<StringAttr>,         "a string"},
    {kUnpackedShapeAttrName,  is<DenseI64ArrayAttr>,  "an array<i64>"},
    {kTileAttrName,           [](Attribute, Operation *op) { return isMarkedTile(op); },
                              "a #fuse.schedule, on a linalg.generic that only multiplies and adds"}};
// clang-format on

/// Other names pass, since stored IR may hold them.
static LogicalResult verifyMarker(Operation *op, NamedAttribute attr,
                                  const Twine &place) {
  for (const Rule &rule : kRules)
    if (rule.name == attr.getName() && !rule.holds(attr.getValue(), op))
      return emitError(op->getLoc())
             << "'" << rule.name << "'" << place << " must be "
             << rule.requirement << ", but is " << attr.getValue();
  return success();
}

LogicalResult FuseDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attr) {
  return verifyMarker(op, attr, "");
}

LogicalResult FuseDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned index,
                                                    NamedAttribute attr) {
  return verifyMarker(op, attr, " of input " + Twine(index));
}

LogicalResult FuseDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                       unsigned index,
                                                       NamedAttribute attr) {
  return verifyMarker(op, attr, " of output " + Twine(index));
}

bool fuse::isInStatefulFunction(Operation *op) {
  return keepsState(op->getParentOfType<FunctionOpInterface>());
}

bool fuse::keepsState(Operation *op) {
  auto function = dyn_cast_if_present<FunctionOpInterface>(op);
  return function &&
         llvm::any_of(llvm::seq(function.getNumArguments()),
                      [&](unsigned index) {
                        return function.getArgAttr(index, kSizesOnlyAttrName);
                      });
}
