//===- Sve.cpp - SVE's instructions ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Neon/Neon.h"

using namespace mlir;
using namespace mlir::fuse;

/// One instruction takes the even halves, and one the odd.
static Value emitLongFmas(ImplicitLocOpBuilder &b,
                          const MultiplyAddOperands &operands) {
  MultiplyAddOperands odd = operands;
  odd.sum = neon::call(b, "fmlalb", operands);
  return neon::call(b, "fmlalt", odd);
}

static constexpr Unit kSve = {"SVE", /*isScalable=*/true};

// clang-format off
void fuse::addSve(Machine &machine) {
  if (machine.target.getTriple().isAArch64())
    machine.units.push_back(&kSve);
  if (!machine.target.has("sve"))
    return;
  machine.loopUnit = &kSve;
  // name, unit, types, bits, group, cost, temporaries, emitter
  machine.add({"sve_fma",     &kSve, areFloats,     0, 1, 1.0, 1, emitFma});
  machine.add({"sve_mul_add", &kSve, areAny,        0, 1, 2.0, 1, emitMulAdd});
  machine.add({"sve_dot",     &kSve, areLikeBytes,  8, 4, 1.0, 1, neon::emitDot});
  if (machine.target.has("i8mm")) {
    machine.add({"sve_usdot", &kSve, areMixedBytes, 8, 4, 1.0, 1, neon::emitDot});
    machine.add({"sve_mmla",  &kSve, neon::areOrderedBytes, 8, 8, 1.0, 1, neon::emitMatrixMultiply, /*rowsPerVector=*/2});
  }
  if (machine.target.has("sve2"))
    machine.add({"sve_fmlal", &kSve, areHalves,    16, 2, 2.0, 1, emitLongFmas});
  if (machine.target.has("bf16")) {
    machine.add({"sve_bfdot",  &kSve, areBrainHalves, 16, 2, 1.0, 1, neon::emitBrainDot});
    machine.add({"sve_bfmmla", &kSve, areBrainHalves, 16, 4, 1.0, 1, neon::emitBrainMatrixMultiply, /*rowsPerVector=*/2});
  }
}
// clang-format on
