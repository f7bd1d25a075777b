//===- Sme.cpp - SME's instructions ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Sme.h"

#include "mlir/Dialect/ArmSME/IR/ArmSME.h"

using namespace mlir;
using namespace mlir::fuse;

/// Inactive lanes were loaded as zero, and only reach sums that are never read,
/// so no product needs a mask.
template <typename OpTy>
static Value emitOuter(ImplicitLocOpBuilder &b, const MultiplyAddOperands &x) {
  return OpTy::create(b, x.sum.getType(), x.rows, x.columns,
                      /*lhsMask=*/Value(), /*rhsMask=*/Value(), x.sum);
}

static Value emitBytes(ImplicitLocOpBuilder &b, const MultiplyAddOperands &x) {
  if (x.rowsUnsigned)
    return x.columnsUnsigned ? emitOuter<arm_sme::UMopa4WayOp>(b, x)
                             : emitOuter<arm_sme::UsMopa4WayOp>(b, x);
  return x.columnsUnsigned ? emitOuter<arm_sme::SuMopa4WayOp>(b, x)
                           : emitOuter<arm_sme::SMopa4WayOp>(b, x);
}

static bool areSingles(const Products &x) { return x.sum.isF32(); }
static bool areDoubles(const Products &x) { return x.sum.isF64(); }
static bool areLikeHalves(const Products &x) {
  return areSingles(x) && x.rows == x.columns &&
         (x.rows.isF16() || x.rows.isBF16());
}

// clang-format off
// An outer product's step is only eight instructions beside its loop's own.
static constexpr SumArray kZa = {sme::kSide, /*maxTileSide=*/4, /*minLines=*/8, /*unroll=*/16, /*rowStep=*/64,
                                 /*movesSquares=*/false, sme::emitTile};
// SME2's panels are as wide as its square at 512 bits, so that one load takes two steps.
static constexpr SumArray kZa2 = {sme::kSide, /*maxTileSide=*/2, /*minLines=*/8, /*unroll=*/16, /*rowStep=*/64,
                                  /*movesSquares=*/false, sme::emitMultiVectorTile, nullptr, nullptr,
                                  /*fewRows=*/4, /*sumsBlocks=*/true};
static constexpr Unit kSme1 = {"SME", /*isScalable=*/true, &kZa, &sme::kStreaming};
static constexpr Unit kSme2 = {"SME", /*isScalable=*/true, &kZa2, &sme::kStreaming};

void fuse::addSme(Machine &machine) {
  const Unit *unit = machine.target.has("sme2") ? &kSme2 : &kSme1;
  if (machine.target.getTriple().isAArch64())
    machine.units.push_back(unit);
  // name, unit, types, bits, group, cost, temporaries, emitter
  if (machine.target.has("sme")) {
    machine.add({"mopa_4way",  unit, areBytes,    8, 4, 1.0, 0, emitBytes});
    machine.add({"fmopa_2way", unit, areLikeHalves, 16, 2, 1.0, 0, emitOuter<arm_sme::FMopa2WayOp>});
    machine.add({"fmopa",      unit, areSingles,  0, 1, 1.0, 0, emitOuter<arm_sme::OuterProductOp>});
  }
  if (machine.target.has("sme-f64f64"))
    machine.add({"fmopa_f64",  unit, areDoubles,  0, 1, 1.0, 0, emitOuter<arm_sme::OuterProductOp>});
}
// clang-format on
