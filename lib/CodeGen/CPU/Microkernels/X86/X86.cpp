//===- X86.cpp - x86's cores and instructions -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Vector/Registers/BrainPairs.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

static int64_t countBits(Value vector) {
  auto type = cast<VectorType>(vector.getType());
  return type.getNumElements() * type.getElementTypeBitWidth();
}

static Value callIntrinsic(ImplicitLocOpBuilder &b, const Twine &name,
                           Type result, ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(
             b, result, b.getStringAttr("llvm.x86." + name), operands)
      .getResult(0);
}

/// Calls the form of `stem` that is as wide as `sum`.
static Value accumulate(ImplicitLocOpBuilder &b, StringRef stem, Value sum,
                        Value lhs, Value rhs) {
  return callIntrinsic(b, stem + "." + Twine(countBits(sum)), sum.getType(),
                       {sum, lhs, rhs});
}

/// Adds integers, behind a fence. LLVM would regroup the chains of a tile's
/// sums, or finish one before it starts the next, and spill for either.
static Value addInOrder(ImplicitLocOpBuilder &b, Value sum, Value term) {
  Value total = arith::AddIOp::create(b, sum, term);
  return LLVM::InlineAsmOp::create(b, total.getType(), total, "", "=v,0",
                                   /*has_side_effects=*/true,
                                   /*is_align_stack=*/false,
                                   LLVM::tailcallkind::TailCallKind::None,
                                   LLVM::AsmDialectAttr(), ArrayAttr())
      .getRes();
}

/// Bytes widened to 16 bits cannot overflow it, whereas `pmaddubsw` saturates.
static Value emitPmaddwd(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands) {
  int64_t bits = countBits(operands.sum);
  StringRef name = bits == 512   ? "avx512.pmaddw.d.512"
                   : bits == 256 ? "avx2.pmadd.wd"
                                 : "sse2.pmadd.wd";
  Value pairs = callIntrinsic(b, name, operands.sum.getType(),
                              {operands.rows, operands.columns});
  return addInOrder(b, operands.sum, pairs);
}

/// Sums in 16 bits. With columns below 16, a pair of products is at most 3840,
/// so neither the instruction nor a run of eight saturates.
static Value emitPmaddubsw(ImplicitLocOpBuilder &b,
                           const MultiplyAddOperands &operands) {
  int64_t bits = countBits(operands.sum);
  StringRef name = bits == 512   ? "avx512.pmaddubs.w.512"
                   : bits == 256 ? "avx2.pmadd.ub.sw"
                                 : "ssse3.pmadd.ub.sw.128";
  auto halves = VectorType::get({bits / 16}, b.getI16Type());
  Value pairs =
      callIntrinsic(b, name, halves, {operands.columns, operands.rows});
  Value run = vector::BitCastOp::create(b, halves, operands.sum);
  return vector::BitCastOp::create(b, cast<VectorType>(operands.sum.getType()),
                                   addInOrder(b, run, pairs));
}

static Value addHalves(ImplicitLocOpBuilder &b, Value sum, Value run) {
  auto halves = VectorType::get({countBits(run) / 16}, b.getI16Type());
  return emitPmaddwd(b, {sum, vector::BitCastOp::create(b, halves, run),
                         arith::ConstantOp::create(b, b.getOneAttr(halves)),
                         false, false});
}

static bool areSmallBytes(const Products &products) {
  return areMixedBytes(products) && products.columnsUnsigned &&
         products.hasSmallColumns;
}

/// The instruction takes unsigned times signed bytes. LLVM selects AVX-VNNI's
/// encoding from the same intrinsic.
static Value emitPdpbusd(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands) {
  Value rows = operands.rows, columns = operands.columns;
  if (operands.rowsUnsigned == operands.columnsUnsigned)
    columns = flipSign(b, columns);
  return accumulate(b, "avx512.vpdpbusd", operands.sum,
                    operands.rowsUnsigned ? rows : columns,
                    operands.rowsUnsigned ? columns : rows);
}

static Value emitDpbf16ps(ImplicitLocOpBuilder &b,
                          const MultiplyAddOperands &operands) {
  return accumulate(b, "avx512bf16.dpbf16ps", operands.sum, operands.rows,
                    operands.columns);
}

static Value emitFmaOnPairs(ImplicitLocOpBuilder &b,
                            const MultiplyAddOperands &operands) {
  Value sum = operands.sum;
  for (bool isOdd : {false, true}) {
    Value rows = widenAlternateLanes(b, operands.rows, isOdd);
    sum = vector::FMAOp::create(
        b, rows, widenAlternateLanes(b, operands.columns, isOdd), sum);
  }
  return sum;
}

static constexpr Unit kVectors = {"SSE or AVX"};

// clang-format off
static constexpr Core kCores[] = {
    // name            L1    L2  multiply load
    {"znver1",         32,  512,  256,  256},
    {"znver2",         32,  512,  512,  512},
    {"znver3",         32,  512,  512,  512},
    {"znver4",         32, 1024,  512,  512},
    {"znver",          48, 1024, 1024, 1024},
    {"skylake-avx512", 32, 1024, 1024, 1024},
    {"cascadelake",    32, 1024, 1024, 1024},
    {"cooperlake",     32, 1024, 1024, 1024},
    {"icelake-server", 48, 1280, 1024, 1024},
    {"sapphirerapids", 48, 2048, 1024, 1024},
    {"emeraldrapids",  48, 2048, 1024, 1024},
    {"graniterapids",  48, 2048, 1024, 1024},
    {"alderlake",      48, 1280,  512,  768},
    {"raptorlake",     48, 2048,  512,  768},
    {"haswell",        32,  256,  512,  512},
    {"broadwell",      32,  256,  512,  512},
    {"skylake",        32,  256,  512,  512}};

void fuse::addX86(Machine &machine) {
  const Target &target = machine.target;
  if (!target.getTriple().isX86())
    return;
  bool hasAvx512 = target.has("avx512bw") && target.has("avx512vl");
  machine.vectorBits = hasAvx512 ? 512 : target.has("avx2") ? 256 : 128;
  machine.vectorRegisters = hasAvx512 ? 32 : 16;
  machine.hasCheapMasks = hasAvx512;
  machine.setCore(kCores, /*ports=*/2);
  machine.units.push_back(machine.loopUnit = &kVectors);
  // Its own prefetcher falls behind if memory is slow to answer, or if two
  // threads' streams share the core.
  if (target.getCpu() == "znver5") {
    machine.streams = 2;
    machine.prefetchesStreams = true;
  }

  // On Intel's cores, widening for fused multiply-adds is faster.
  double bf16Cost = target.getCpu().starts_with("znver") ? 1 : 4;
  // name, unit, types, bits, group, cost, temporaries, emitter
  if (target.has("fma"))
    machine.add({"fma",            &kVectors, areFloats,       0, 1, 1.0, 0, emitFma});
  if (target.has("avx512bf16") && target.has("avx512vl"))
    machine.add({"dpbf16ps",       &kVectors, areBrainHalves, 16, 2, bf16Cost, 0, emitDpbf16ps});
  if (target.has("fma"))
    machine.add({"fma_pairs",      &kVectors, areBrainHalves, 16, 2, 2.6, 4, emitFmaOnPairs});
  if (target.has("sse2"))
    machine.add({"pmaddwd",        &kVectors, areBytes,       16, 2, 1.2, 1, emitPmaddwd});
  if (target.has("ssse3"))
    machine.add({"pmaddubsw",      &kVectors, areSmallBytes,   8, 4, 1.3, 1, emitPmaddubsw,
                 /*rowsPerVector=*/1, /*offsetsColumns=*/false, addHalves});
  // AVX-VNNI has no vectors of 512 bits.
  if ((target.has("avx512vnni") && target.has("avx512vl")) || (target.has("avxvnni") && !hasAvx512)) {
    machine.add({"pdpbusd",        &kVectors, areMixedBytes,   8, 4, 1.0, 0, emitPdpbusd});
    machine.add({"offset_pdpbusd", &kVectors, areLikeBytes,    8, 4, 1.1, 1, emitPdpbusd,
                 /*rowsPerVector=*/1, /*offsetsColumns=*/true});
  }
}
// clang-format on
